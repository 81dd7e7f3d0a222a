"""How time grows with threads, triangles, objects and pixels, and shrinks out of view. Exits 1 on a missed target."""

import sys
from collections.abc import Callable, Iterator

import numpy as np
import scenes
from growth import GROWTH
from ours import Ours
from timing import holds, turn_about

import engine3d


def with_threads(ours: Ours, count: int) -> Callable[[int], None]:
    def render(frame: int) -> None:
        engine3d.set_threads(count)
        ours.render(frame)
        engine3d.set_threads(None)

    return render


def mostly_out_of_view() -> Ours:
    """Return the crowd with nine objects in ten moved behind the camera, or far to one side."""
    ours = Ours(scenes.crowd())
    for index, obj in enumerate(ours.world.objects):
        if index % 10:
            obj.position = np.add(obj.position, (0, 0, 200 if index % 2 else -200))
    return ours


def results() -> Iterator[bool]:
    for name in ("dense", "hall"):
        ours = Ours(scenes.SCENES[name]())
        yield holds(
            f"{name}, one thread against two", *turn_about(with_threads(ours, 1), with_threads(ours, 2)), least=1.7
        )
    for what, (larger, smaller, factor) in GROWTH.items():
        yield holds(what, *turn_about(Ours(larger()).render, Ours(smaller()).render, frames=10), most=factor)
    times = turn_about(Ours(scenes.crowd()).render, mostly_out_of_view().render)
    yield holds("crowd, all in view against a tenth", *times, least=4)


if __name__ == "__main__":
    sys.exit(int(not all(list(results()))))
