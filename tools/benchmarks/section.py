"""What it costs to move a section's plane, against a picture with no section. Exits 1 on a missed target."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import product

from timing import holds, processor_seconds, turn_about

from engine3d import Material, Section, TCamera, TWorld, primitives


def ring() -> TWorld:
    (world := TWorld()).add(primitives.torus(segments=1000, sides=500))
    return world


def assembly() -> TWorld:
    world, part = TWorld(), primitives.torus(0.07, segments=32, sides=16)
    for number, position in enumerate(product([step / 5 - 0.9 for step in range(10)], repeat=3)):
        world.add(part, position=position, rotation=(number, 2 * number, 0), material=Material((number / 999, 0.5, 1)))
    return world


def swept(camera: TCamera, world: TWorld, frame: int) -> None:
    world.section = Section((0, frame / 100 - 0.15, 0), (0.2, -1, 0.3))
    camera.render(world)


def results() -> Iterator[bool]:
    for name, make, most in (("one mesh of 1M faces", ring, 2), ("1,000 parts of 1,000 faces", assembly, 5)):
        whole, still, moving = make(), make(), make()
        camera = TCamera.framing(whole, size=(1280, 720))
        camera.render(moving)
        print(f"{name}, the first cut: {processor_seconds(partial(swept, camera, moving, 1)) * 1e3:.0f} ms")
        swept(camera, still, 15)
        renderers = partial(camera.render, whole), partial(camera.render, still), partial(swept, camera, moving)
        uncut, kept, moved = turn_about(*renderers)
        yield holds(f"{name}, a still plane against none", kept, uncut, most=1.1)
        yield holds(f"{name}, a moving plane against none", moved, uncut, most=most)


if __name__ == "__main__":
    sys.exit(int(not all(list(results()))))
