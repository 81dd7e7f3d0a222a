"""Sharing a kernel's work out: each thread claims the next numbered task, until none is left."""

from collections.abc import Iterator

from engine3d.jit.control import break_if, forever
from engine3d.jit.lanes import Lanes
from engine3d.jit.memory import Struct, claim


def claimed(tasks: Struct) -> Iterator[Lanes]:
    """Loop over the numbers that this thread gets of some `TASKS`."""
    for _ in forever():
        break_if((number := claim(tasks.next)) >= tasks.count)
        yield number
