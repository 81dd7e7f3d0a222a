"""Tracing an effect into the program that draws it into a tile, after the background and before the meshes."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from engine3d.jit.compiler import load_kernel
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH, widened
from engine3d.pipeline.backdrop.casting import Caster
from engine3d.pipeline.backdrop.grid import draw_grid
from engine3d.pipeline.backdrop.table import Form, all_forms, effect_struct, form_of
from engine3d.pipeline.blocks import all_blocks, blocks
from engine3d.pipeline.layout.context import CONTEXT, EFFECT
from engine3d.pipeline.layout.tile import OPAQUE_LAYER, TILE
from engine3d.pipeline.shade.geometry import write_geometry
from engine3d.scene.effect import Effect
from engine3d.scene.projection import Projection


def backdrop_fields(effect: Effect, lens: Projection, wants_color: bool, wants_geometry: bool) -> dict[str, Any]:
    """Return the fields that a `BACKGROUND` has for an effect. Depth and normals always come from exact rays."""
    form, way = form_of(effect), "grid" if effect.grid else "rays"
    programs = _program(form, "geometry") if wants_geometry else 0, _program(form, way) if wants_color else 0
    struct = effect_struct(effect, lens)
    struct.fill(exact_program=_program(form, "rays") if wants_color else 0)
    return {"effect": struct, "programs": programs}


def compile_steps() -> list[Callable[[], object]]:
    """Return a step that compiles each program that an effect can need."""
    return [partial(_program, form, way) for form in all_forms() for way in _WAYS]


def _draw_rays(caster: Caster) -> None:
    """Draw the tile's region, with a ray for each sample."""
    region = caster.tile.region
    with widened(2 * WIDTH):
        for block in blocks(region.left, region.top, region.right, region.bottom):
            hit = caster.cast(block)
            caster.paint(block, hit.appearance(hit.ramps()), hit.seen)


def _draw_geometry(caster: Caster) -> None:
    tile = caster.tile
    for block in all_blocks(tile):
        hit = caster.cast(block)
        block.store(tile.layers[OPAQUE_LAYER].inverse_depth, hit.inverse_depth, mask=hit.solid)
        write_geometry(tile, block, hit.solid, depth=hit.depth, ids=-1, normals=hit.normal())


_WAYS = {"rays": _draw_rays, "grid": draw_grid, "geometry": _draw_geometry}


@cache
def _program(form: Form, way: str) -> int:
    def trace(context: Struct, tile: Struct, effect: Struct) -> None:
        _WAYS[way](Caster(context, tile, effect, form))

    return load_kernel(f"the {way} of {form}", lambda: (trace, (CONTEXT, TILE, EFFECT)))
