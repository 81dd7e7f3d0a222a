"""The counting sort: stable, and linear in time."""

from collections.abc import Callable, Iterator

from engine3d.jit.control import Scalar, loop
from engine3d.jit.lanes import Lanes
from engine3d.jit.memory import Span


def sorted_places(count: Lanes, digit_of: Callable[[Lanes], Lanes], places: Span) -> Iterator[tuple[Lanes, Lanes]]:
    """Loop over `count` items, giving each one's index and its place by its digit. `places` has room for each digit."""
    for digit in loop(0, places.length):
        places[digit] = 0
    for index in loop(0, count):
        places[digit_of(index)] += 1
    total = Scalar(0)
    for digit in loop(0, places.length):
        places[digit], total.value = total.value, total.value + places[digit]
    for index in loop(0, count):
        place = places[digit := digit_of(index)]
        places[digit] = place + 1
        yield index, place.as_index()
