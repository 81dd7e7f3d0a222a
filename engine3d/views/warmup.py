"""Compiling ahead of time."""

import itertools
from collections.abc import Callable
from functools import partial

from engine3d.modes.registry import Mode, modes
from engine3d.pipeline.backdrop.program import compile_steps
from engine3d.pipeline.flatten.surfaces import Variant
from engine3d.pipeline.job import kernels
from engine3d.pipeline.layout import DOTS, FACES, SEGMENTS
from engine3d.pipeline.shade.program import program_for

_PRIMITIVES = {"faces": FACES, "edges": SEGMENTS, "points": DOTS}


def warmup_steps() -> list[Callable[[], object]]:
    """Return the steps that fill the cache with all that any picture of a registered mode or an effect can need."""
    variants = [variant for mode in modes().values() if mode.draws in _PRIMITIVES for variant in _variants(mode)]
    programs = [partial(program_for, variant, measuring) for variant in variants for measuring in (False, True)]
    return [kernels, *programs, *compile_steps()]


def _variants(mode: Mode) -> list[Variant]:
    return [
        Variant(mode, _PRIMITIVES[mode.draws], textured, point_colors, see_through, cut_out)
        for textured, point_colors, see_through, cut_out in itertools.product((False, True), repeat=4)
        if textured or not cut_out
    ]
