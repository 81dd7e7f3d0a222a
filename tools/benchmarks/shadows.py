"""What shadows, occlusion and a ground cost, against the same frame without them. Exits 1 on a missed target.

The camera moves in every frame. A moving light does too, so its shadow maps cannot be kept. Only the moving sun has a
target. The hall has no ceiling here, so that the sun shines in.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import scenes
from ours import Ours
from timing import holds, turn_about

from engine3d import DirectionalLight, Environment, Ground, Material, PointLight, SpotLight, primitives
from engine3d.scene.lights import Light

Draw = Callable[[int], object]
Lighting = Callable[[int], Light]

NAMES = ("model", "crowd", "dense", "hall")
MODES = ("phong", "pbr")
MOST_FRAMES = 2.5


def towards_light(frame: int) -> np.ndarray:
    """It circles faster than the camera, and off to its side, so that the shadows are in view."""
    x, y, z = scenes.TO_LIGHT
    turned = complex(x, y) * np.exp(1j * (1 + 0.05 * frame))
    return np.array([turned.real, turned.imag, z])


def sun(frame: int, softness: float = 0.0) -> Light:
    return DirectionalLight(tuple(-towards_light(frame)), intensity=scenes.DIFFUSE, softness=softness)


def lightings(scene: scenes.Scene) -> dict[str, Lighting]:
    """Return the lights without a target. The local ones are as far from the middle as the camera is."""

    def place(frame: int) -> tuple[float, ...]:
        return tuple(towards_light(frame) * np.linalg.norm(scene.start))

    return {
        "a still sun": lambda _: sun(0),
        "a moving soft sun": lambda frame: sun(frame, softness=5),
        "a moving spot": lambda frame: SpotLight(place(frame), hotspot=60, falloff=80, intensity=scenes.DIFFUSE),
        "a moving point light": lambda frame: PointLight(place(frame), intensity=scenes.DIFFUSE),
    }


def staged(name: str, mode: str, *, floor: bool) -> tuple[Ours, float]:
    """Return a scene in a mode, and the height of its lowest point. A `floor` is three times as wide as the scene."""
    scene = scenes.SCENES[name]()
    if name == "hall":
        scene = replace(scene, parts=scene.parts[:1] + scene.parts[2:])
    ours = Ours(replace(scene, mode="phong_mapping_3d" if (name, mode) == ("hall", "phong") else mode))
    ours.world.background = "white"
    if mode == "pbr":
        ours.world.ambient, ours.world.environment = 0, Environment(intensity=0.4)
    low = np.min([part.points.min(axis=0) + part.positions.min(axis=0) for part in scene.parts], axis=0)
    if floor:
        ours.world.add(primitives.plane(-6 * low[0]), position=(0, 0, low[2]), material=Material("gray"), mode=mode)
    return ours, low[2]


def frames_of(
    ours: Ours, lighting: Lighting, *, shadows: bool = False, occlusion: bool = False, ground: Ground | None = None
) -> Draw:
    def draw(frame: int) -> np.ndarray:
        ours.world.lights, ours.world.ground = [lighting(frame)], ground
        return ours.camera(frame).render(ours.world, shadows=shadows, occlusion=occlusion).color

    return draw


def pairs(name: str, mode: str) -> Iterator[tuple[str, Draw, Draw]]:
    """Yield frames with and without each thing, the moving sun first. Each side has its own world and caches."""
    floor = name in ("model", "crowd")
    rich, plain = (staged(name, mode, floor=floor)[0] for _ in range(2))
    for what, lighting in ({"a moving sun": sun} | lightings(rich.scene)).items():
        yield what, frames_of(rich, lighting, shadows=True), frames_of(plain, lighting)
    yield "occlusion", frames_of(rich, sun, occlusion=True), frames_of(plain, sun)
    if name != "hall":
        (rich, height), (plain, _) = (staged(name, mode, floor=False) for _ in range(2))
        grounded = frames_of(rich, sun, shadows=True, ground=Ground(height))
        yield "a moving sun, with a ground and no floor", grounded, frames_of(plain, sun)


def results(names: list[str], frames: int, targets_only: bool) -> Iterator[bool]:
    for name in names:
        for mode in MODES:
            cases = pairs(name, mode)
            what, *draws = next(cases)
            yield holds(f"{name}, {mode}, {what}", *turn_about(*draws, frames=frames), most=MOST_FRAMES)
            for what, *draws in () if targets_only else cases:
                rich, plain = turn_about(*draws, frames=frames)
                print(f"  {what}: {rich * 1e3:.2f} / {plain * 1e3:.2f} ms = {rich / plain:.2f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(NAMES))
    parser.add_argument("--frames", type=int, default=15)
    parser.add_argument("--targets-only", action="store_true", help="time only the moving sun")
    args = parser.parse_args()
    return int(not all(list(results(args.names, args.frames, args.targets_only))))


if __name__ == "__main__":
    sys.exit(main())
