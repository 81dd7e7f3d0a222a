"""The kernel that each thread runs: it takes tiles until none is left, and carries each through stages 3 to 6."""

from collections.abc import Iterator

from engine3d.jit.calls import call, clock
from engine3d.jit.control import break_if, continue_if, forever, loop, when
from engine3d.jit.functions import minimum
from engine3d.jit.lanes import Lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.signals import gil_released
from engine3d.pipeline.blocks import clear
from engine3d.pipeline.cancelling import cancelled
from engine3d.pipeline.layout import TILE_AREA, TILE_SIDE
from engine3d.pipeline.layout.context import TILE_STAGES
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.projecting import oversampling_at
from engine3d.pipeline.raster import rounding
from engine3d.pipeline.resolve import clear_outputs, has_backdrop, resolve
from engine3d.pipeline.shade.dispatch import shade_layer
from engine3d.pipeline.tasks import claimed


def draw_tiles(context: Struct, tile: Struct) -> None:
    """Draw tiles. Each depends on nothing but its own entries, so the pixels do not depend on who draws which."""
    for task in claimed_tiles(context, tile):
        _draw_tile(context, tile, task)


def claimed_tiles(context: Struct, tile: Struct) -> Iterator[Struct]:
    """Make each tile that this thread gets the one in hand, and yield its task."""
    tiling, tile.lookup.is_sparse = context.tiling, context.is_sparse
    with gil_released(tile.interpreter):
        for number in claimed(context.tasks):
            task, tile.clock = tiling.tasks[tiling.order[number]], clock()
            fill(task.ticks, **dict.fromkeys(TILE_STAGES, 0))
            for index in loop(task.first, task.end):
                break_if(cancelled(context, tile))
                _begin(context, tile, task, index)
                continue_if(minimum(tile.width, tile.height) <= 0)
                yield task


def _begin(context: Struct, tile: Struct, task: Struct, index: Lanes) -> None:
    """Make a tile, or the task's square of it, the one in hand."""
    lens, columns = context.lens, context.tiling.columns
    left, top = index % columns * TILE_SIDE + task.left, index // columns * TILE_SIDE + task.top
    fill(
        tile,
        left=left,
        top=top,
        width=minimum(lens.width - left, task.side),
        height=minimum(lens.height - top, task.side),
        first_entry=context.bins.starts[index],
        end_entry=context.bins.ends[index],
        has_faces=0,
        has_blended=0,
        has_sample_colors=0,
        work=tile.work + TILE_AREA,
        pixel_size=lens.pixel_size,
        gap=0.0,
    )
    with when(lens.zooms.length > 0):
        tile.pixel_size, tile.gap = oversampling_at(lens, left, top)


def _lap(tile: Struct, task: Struct, stage: str) -> None:
    before, tile.clock = tile.clock, clock()
    setattr(task.ticks, stage, getattr(task.ticks, stage) + tile.clock - before)


def _draw_tile(context: Struct, tile: Struct, task: Struct) -> None:
    background, has_entries = context.background, tile.first_entry < tile.end_entry
    clear_outputs(context, tile)
    with when(has_entries | has_backdrop(context) | (context.depth_map.length > 0)):
        clear(tile, tile.layers[OPAQUE_LAYER].inverse_depth, context.lens.least_inverse_depth)
        clear(tile, tile.layers[OPAQUE_LAYER].face_ids, 0)
    for program in (background.programs[0], background.programs[1]):
        with when(program != 0):
            fill(tile.region, left=0, top=0, right=tile.width - 1, bottom=tile.height - 1)
            call(program, context, tile, background.effect)
            _lap(tile, task, "shade")
    with when(has_entries):
        rasterise_and_blend(context, tile, task)
        with when(context.depth_map.length == 0):
            shade_layer(context, tile, OPAQUE_LAYER)
        _lap(tile, task, "shade")
    resolve(context, tile)
    _lap(tile, task, "resolve")


def rasterise_and_blend(context: Struct, tile: Struct, task: Struct) -> None:
    """One round does it, unless a sample has more layers than the A-buffer holds."""
    buffer = tile.a_buffer
    rounding.begin_tile(context.lens, tile)
    tile.last_tie.rival_id = tile.stacking.last.rival_id = tile.stacking.kernel = 0
    fill(buffer, round=0, has_bounds=0)
    for _ in forever():
        fill(buffer, in_use=0, again=0)
        call(context.rasteriser, context, tile)
        _lap(tile, task, "rasterise")
        with when(buffer.in_use != 0):
            call(context.transparency, context, tile)
            _lap(tile, task, "shade")
        break_if((buffer.again == 0) | cancelled(context, tile))
        buffer.round += 1
