"""What it costs to edit a large world. Exits 1 on a missed target."""

import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import scenes
from ours import Ours
from timing import holds, processor_seconds, turn_about

from engine3d import TPath, TWorld, primitives


def crowd(grouped: bool) -> Ours:
    """Return the crowd, with a material for each object; if `grouped`, under one parent as a loaded model is."""
    ours = Ours(scenes.crowd())
    objects, parent = list(ours.world.objects), ours.world.add() if grouped else None
    for obj, color in zip(objects, np.random.default_rng(0).random((len(objects), 3)), strict=True):
        obj.material, obj.parent = obj.material.replace(color=color), parent
    return ours


def recolour(world: TWorld, frame: int) -> None:
    world.objects[50 * frame].material.color = (frame / 99, 0, 1)


def add(world: TWorld, frame: int) -> None:
    first = world.objects[0]
    world.add(first.mesh, material=first.material.replace(color=frame / 99), mode=first.mode, parent=first.parent)


def remove(world: TWorld, frame: int) -> None:
    world.remove(world.objects[50 * frame])


def edited_frame(ours: Ours, edit: Callable[[TWorld, int], None], frame: int) -> None:
    edit(ours.world, frame)
    ours.render(frame)


def duplicate_and_remove(count: int) -> None:
    world = TWorld()
    world.add(primitives.cube(), parent=world.add(name="car"))
    for twin in [world.duplicate_obj("car") for _ in range(count)]:
        world.remove(twin)


def parent_by_name(count: int) -> None:
    world = TWorld()
    world.add(name="link0")
    for index in range(count):
        world.add(name=f"link{index + 1}", parent=f"link{index}")


def key_and_ask(count: int) -> None:
    path = TPath()
    for frame in range(count):
        path.key(frame, position=(frame, 0, 0)).at(frame - 0.5)


def results() -> Iterator[bool]:
    for grouped in (False, True):
        for edit in (recolour, add, remove):
            times = turn_about(partial(edited_frame, crowd(grouped), edit), crowd(grouped).render)
            yield holds(f"{edit.__name__} one of 2,000{' in a group' * grouped}, against still", *times, most=1.3)
    for work in (duplicate_and_remove, parent_by_name, key_and_ask):
        seconds = [processor_seconds(partial(work, count)) for count in (10_000, 1_000)]
        yield holds(f"{work.__name__}, ten times as often", *seconds, most=15)


if __name__ == "__main__":
    sys.exit(int(not all(list(results()))))
