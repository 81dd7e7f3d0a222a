"""Sharing a kernel's work out: each thread claims the next numbered task, until none is left."""

from collections.abc import Iterator

from engine3d.jit.control import Scalar, break_if, forever, repeat_while
from engine3d.jit.functions import where
from engine3d.jit.lanes import Lanes
from engine3d.jit.memory import Span, Struct, claim


def claimed(tasks: Struct) -> Iterator[Lanes]:
    """Loop over the numbers that this thread gets of some `TASKS`."""
    for _ in forever():
        break_if((number := claim(tasks.next)) >= tasks.count)
        yield number


def row_holding(starts: Span, number: Lanes) -> Lanes:
    """Bisection: return the last of some rows, given where each starts, that starts at `number` or before it."""
    low, high = Scalar(0), Scalar(starts.length)
    for _ in repeat_while(lambda: low.value < high.value):
        middle = low.value + high.value >> 1
        low.value, high.value = where(starts[middle] <= number, (middle + 1, high.value), (low.value, middle))
    row: Lanes = low.value - 1
    return row
