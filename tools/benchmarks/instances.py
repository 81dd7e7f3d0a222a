"""What boxes and visible shares cost for 20 objects on a table, in frames. Exits 1 on a missed target.

The objects overlap, and the camera moves in every frame. The cost of lens distortion is printed too, with no target.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numpy as np
from timing import holds, turn_about

from engine3d import DirectionalLight, Material, TCamera, TWorld, primitives

SIZES = ((640, 480), (1280, 720))
SEGMENTS = (24, 72, 160)
LOOKS: dict[str, dict[str, Any]] = {"plain": {}, "antialias and shadows": {"antialias": True, "shadows": True}}
BARREL = (-0.28, 0.09, 0.001, -0.001, -0.01)


def cluttered_table(segments: int) -> TWorld:
    world, random = TWorld(lights=[DirectionalLight((1, 2, -3))]), np.random.default_rng(0)
    world.add(primitives.plane(12), material=Material("tan"))
    ball = primitives.sphere(0.5, segments=segments, rings=segments // 2)
    meshes = ball, primitives.torus(0.45, 0.2, segments=segments, sides=segments // 2)
    for index in range(20):
        place = *random.uniform(-1.6, 1.6, 2), random.uniform(0.4, 0.8)
        material = Material(random.uniform(0.2, 1, 3), specular=0.3)
        world.add(meshes[index % 2], position=place, rotation=random.uniform(0, 360, 3), material=material)
    return world


def frames_of(world: TWorld, camera: TCamera, look: dict[str, Any], *, annotated: bool) -> Callable[[int], object]:
    def draw(frame: int) -> object:
        picture = camera.orbit(azimuth=7 * frame, elevation=30, distance=6).render(world, **look)
        return annotated and [(each.box, each.whole_box, each.visible_share) for each in picture.instances.values()]

    return draw


def by_turns(*draws: Callable[[int], object], frames: int) -> list[float]:
    """Each has runs of its own, since a picture is drawn along with what was read of the last three."""
    return list(np.min([[turn_about(draw, frames=frames)[0] for draw in draws] for _ in range(3)], axis=0))


def results(frames: int) -> Iterator[bool]:
    for segments in SEGMENTS:
        world = cluttered_table(segments)
        faces = sum(len(obj.mesh.faces) for obj in world.objects if obj.mesh) // 20
        for size in SIZES:
            for name, look in LOOKS.items():
                draws = (frames_of(world, TCamera(size=size), look, annotated=each) for each in (True, False))
                what = f"{faces:,} faces each, {size[0]} × {size[1]}, {name}"
                yield holds(what, *by_turns(*draws, frames=frames), most=2)
    world = cluttered_table(SEGMENTS[1])
    for name, look in LOOKS.items():
        cameras = (TCamera(size=SIZES[0], distortion=each) for each in (BARREL, None))
        bent, straight = by_turns(*(frames_of(world, each, look, annotated=False) for each in cameras), frames=frames)
        print(f"  distortion, {name}: {bent * 1e3:.2f} / {straight * 1e3:.2f} ms = {bent / straight:.2f}")
    lenses = (TCamera(size=SIZES[0], distortion=np.multiply(BARREL, 1 + step / 1e4)) for step in count())
    (seconds,) = turn_about(lambda frame: frames_of(world, next(lenses), {}, annotated=False)(frame), frames=frames)
    print(f"  distortion, plain, with a new lens for each frame: {seconds * 1e3:.2f} ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=15)
    return int(not all(list(results(parser.parse_args().frames))))


if __name__ == "__main__":
    sys.exit(main())
