"""The one program that shades every surface in a mode."""

from functools import cache
from typing import NamedTuple

from engine3d.jit.compiler import load_own_program
from engine3d.modes import BUILT_IN
from engine3d.modes.registry import Mode


class Program(NamedTuple):
    """A compiled mode."""

    address: int
    has_alpha: bool
    """Whether the mode returns an alpha."""
    reads: frozenset[str]
    """See `FaceRows.reads`."""


@cache
def program_for(mode: Mode) -> Program:
    """Return a mode's program. All that differs between materials is data to it."""

    def load() -> tuple[int, tuple[bool, list[str]]]:
        from engine3d.pipeline.shade.mode_tracing import load_traced  # a cached built-in mode does without

        return load_traced(mode)

    address, (has_alpha, reads) = load_own_program(mode.name, load) if mode in BUILT_IN else load()
    return Program(address, has_alpha, frozenset(reads))
