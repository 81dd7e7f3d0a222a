"""The kernel that each thread runs: it takes tiles until none is left, and carries each through stages 3 to 6."""

from engine3d.jit.calls import call
from engine3d.jit.control import break_if, continue_if, forever, when
from engine3d.jit.functions import minimum
from engine3d.jit.memory import Struct, claim, fill
from engine3d.jit.signals import gil_released
from engine3d.pipeline.blocks import clear
from engine3d.pipeline.cancelling import cancelled
from engine3d.pipeline.layout import TILE_AREA, TILE_SIDE
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.raster import rounding
from engine3d.pipeline.raster.clusters import rasterise
from engine3d.pipeline.resolve import clear_outputs, resolve
from engine3d.pipeline.shade.dispatch import shade_layer


def draw_tiles(context: Struct, tile: Struct) -> None:
    """Draw tiles. Each depends on nothing but its own entries, so the pixels do not depend on who draws which."""
    tiling, lens, starts = context.tiling, context.lens, context.bins.starts
    with gil_released(tile.interpreter):
        for _ in forever():
            index = claim(tiling.next)
            break_if((index >= tiling.count) | cancelled(context, tile))
            with when(tiling.chosen.length > 0):
                continue_if(tiling.chosen[index] == 0)
            left, top = index % tiling.columns * TILE_SIDE, index // tiling.columns * TILE_SIDE
            fill(
                tile,
                left=left,
                top=top,
                width=minimum(lens.width - left, TILE_SIDE),
                height=minimum(lens.height - top, TILE_SIDE),
                first_entry=starts[index],
                end_entry=starts[index + 1],
                has_faces=0,
                has_blended=0,
                work=tile.work + TILE_AREA,
            )
            _draw_tile(context, tile)


def _draw_tile(context: Struct, tile: Struct) -> None:
    background, has_entries = context.background, tile.first_entry < tile.end_entry
    clear_outputs(context, tile)
    with when(has_entries | (background.programs[0] | background.programs[1] != 0)):
        clear(tile, tile.layers[OPAQUE_LAYER].inverse_depth, context.lens.least_inverse_depth)
        clear(tile, tile.layers[OPAQUE_LAYER].face_ids, 0)
    for program in (background.programs[0], background.programs[1]):
        with when(program != 0):
            fill(tile.region, left=0, top=0, right=tile.width - 1, bottom=tile.height - 1)
            call(program, context, tile, background.effect)
    with when(has_entries):
        _rasterise_and_blend(context, tile)
        shade_layer(context, tile, OPAQUE_LAYER)
    resolve(context, tile)


def _rasterise_and_blend(context: Struct, tile: Struct) -> None:
    """One round does it, unless a sample has more layers than the A-buffer holds."""
    buffer = tile.a_buffer
    rounding.begin_tile(context.lens, tile)
    tile.last_tie.rival_id = 0
    fill(buffer, round=0, has_bounds=0)
    for _ in forever():
        fill(buffer, in_use=0, again=0)
        rasterise(context, tile)
        with when(buffer.in_use != 0):
            call(context.transparency, context, tile)
        break_if((buffer.again == 0) | cancelled(context, tile))
        buffer.round += 1
