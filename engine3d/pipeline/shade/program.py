"""The program that shades surfaces in a mode."""

from functools import cache
from typing import NamedTuple

from engine3d.jit.compiler import load_own_program
from engine3d.modes import BUILT_IN
from engine3d.modes.registry import Mode
from engine3d.pipeline.shade.variants import variant_name


class Program(NamedTuple):
    """A compiled mode."""

    address: int
    has_alpha: bool
    """Whether the mode returns an alpha."""
    reads: frozenset[str]
    """See `Variant.reads`."""


def program_for(mode: Mode, features: frozenset[str] = frozenset()) -> Program:
    """Return a mode's program, with those `features` that it asks about. All else that materials differ in is data."""
    used: frozenset[str] = frozenset()
    while more := (features - used) & (program := _program(mode, used)).reads:  # with one, it may ask about others
        used |= more
    return program


@cache
def _program(mode: Mode, features: frozenset[str]) -> Program:
    def load() -> tuple[int, tuple[bool, list[str]]]:
        from engine3d.pipeline.shade.mode_tracing import load_traced  # a cached built-in mode does without

        return load_traced(mode, features)

    name = variant_name(mode.name, features)
    address, (has_alpha, reads) = load_own_program(name, load) if mode in BUILT_IN else load()
    return Program(address, has_alpha, frozenset(reads))
