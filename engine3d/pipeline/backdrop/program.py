"""Tracing an effect into the program that draws it into a tile, after the background and before the meshes."""

import itertools
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from numpy.typing import NDArray

from engine3d.jit.compiler import load_program
from engine3d.jit.functions import where
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH, widened
from engine3d.pipeline.backdrop.casting import Caster
from engine3d.pipeline.backdrop.grid import draw_grid
from engine3d.pipeline.backdrop.table import Form, effect_table, form_of
from engine3d.pipeline.blocks import blocks
from engine3d.pipeline.layout import EFFECT, FRAME, TILE
from engine3d.pipeline.shade.program import write_measures
from engine3d.scene.effect import SHAPES, Effect
from engine3d.scene.projection import Projection


def backdrop_fields(effect: Effect, lens: Projection, measuring: bool) -> tuple[NDArray[Any], int]:
    """Return a `BACKGROUND`'s effect and program. Depth and normals always come from exact rays."""
    way = "grid" if effect.grid else "rays"
    return effect_table(effect, lens), _program(form_of(effect), "measures" if measuring else way)


def compile_steps() -> list[Callable[[], object]]:
    """Return a step that compiles each program that an effect can need."""
    effects = itertools.product(SHAPES, SHAPES, (0.0, 0.5))
    forms = {form_of(Effect(shape, blend_shape=other, ripple=ripple)): None for shape, other, ripple in effects}
    return [partial(_program, form, way) for form in forms for way in _WAYS]


def _draw_rays(caster: Caster) -> None:
    with widened(2 * WIDTH):
        for block in blocks(0, 0, caster.tile.width - 1, caster.tile.height - 1):
            caster.draw_exactly(block)


def _measure(caster: Caster) -> None:
    tile = caster.tile
    for block in blocks(0, 0, tile.width - 1, tile.height - 1):
        hit = caster.cast(block)
        block.store(tile.nearness, where(hit.solid, hit.nearness, block.load(tile.nearness)))
        write_measures(caster.frame.measures, tile, block, hit.solid, hit.depth, -1, hit.normal())


_WAYS = {"rays": _draw_rays, "grid": draw_grid, "measures": _measure}


@cache
def _program(form: Form, way: str) -> int:
    def trace(frame: Struct, tile: Struct, effect: Struct) -> None:
        _WAYS[way](Caster(frame, tile, effect, form))

    return load_program(f"the {way} of the {' and '.join(form.shapes)} effect", trace, (FRAME, TILE, EFFECT))[0]
