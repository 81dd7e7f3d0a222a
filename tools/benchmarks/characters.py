"""100 characters, each at its own time in a clip, against 100 still ones. Exits 1 if they cost over twice as much.

The still ones are as cheap as can be: copies of one posed mesh, with no joints and no paths. The target
is held at 720p, the size of the other benchmarks.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

import numpy as np
from timing import holds, turn_about

from engine3d import DirectionalLight, Environment, Ground, TCamera, TWorld, load
from engine3d.maths.transforms import transform_points

SIDE = 10
MOST_FRAMES = 2
OTHER_CASES: dict[str, tuple[tuple[int, int], dict[str, bool]]] = {
    "antialiased, with shadows": ((1280, 720), {"antialias": True, "shadows": True}),
    "at 640 × 480": ((640, 480), {}),
}


def crowd_of(model: TWorld, spacing: np.ndarray) -> TWorld:
    world = TWorld(
        background="white", environment=Environment(), ground=Ground(), lights=[DirectionalLight((1, 1, -2))]
    )
    first, last = model.frame_range()
    for number in range(SIDE * SIDE):
        character = world.add(model, position=spacing * (*divmod(number, SIDE), 0))
        if model.playing:
            world.play(model.playing, character, loop="repeat", delay=(last - first) * number / SIDE**2)
    return world


def statue_of(model: TWorld) -> TWorld:
    statue = TWorld()
    for obj, mesh, matrix in model.placed():
        statue.add(mesh.replace(points=transform_points(matrix, mesh.points)), materials=obj.materials)
    return statue


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a rigged file, such as Khronos's sample Fox.glb")
    parser.add_argument("--animation", help="the name of a clip")
    parser.add_argument("--frames", type=int, default=40)
    args = parser.parse_args()
    model = load(args.model, animation=args.animation)
    spacing = np.full(3, np.ptp(np.asarray(model.bounds()), axis=0).max() * 0.8)
    moving, still = crowd_of(model, spacing), crowd_of(statue_of(model), spacing)

    def timed(size: tuple[int, int], options: dict[str, bool]) -> list[float]:
        camera = TCamera.framing(still, size=size)
        return turn_about(*(partial(camera.render, world, **options) for world in (moving, still)), frames=args.frames)

    met = holds("720p", *timed((1280, 720), {}), most=MOST_FRAMES)
    for name, case in OTHER_CASES.items():
        first, second = timed(*case)
        print(f"  {name}: {first * 1e3:.2f} / {second * 1e3:.2f} ms = {first / second:.2f}")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
