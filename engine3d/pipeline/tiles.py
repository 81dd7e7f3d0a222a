"""The kernel that each thread runs: it takes tiles until none is left, and rasterises and shades each in turn."""

import math

from engine3d.jit.control import Variable, when
from engine3d.jit.functions import where
from engine3d.jit.lanes import Lanes
from engine3d.jit.marks import Ref, inline, kernel
from engine3d.jit.memory import Struct, call, claim
from engine3d.jit.pixels import pack, unpack
from engine3d.jit.vectors import Vector
from engine3d.pipeline.blocks import whole_tile
from engine3d.pipeline.layout import BLENDED, KEEPING, REUSING, TILE_AREA, TILE_SIDE
from engine3d.pipeline.raster.patches import draw_patches
from engine3d.pipeline.shade.dispatch import shade_tile
from engine3d.pipeline.shade.output import draw_background, fill, write_picture

_TOO_FAINT = 1 / 1024  # so little gets through that further layers could not change a pixel


def draw_tiles(frame: Ref, tile: Ref) -> None:
    """Draw tiles. Each depends on nothing but its own list, so the pixels do not depend on who draws which."""
    index = claim(frame.tiling.next)
    while index < frame.tiling.count:
        row = index // frame.tiling.columns
        tile.left, tile.top = (index - row * frame.tiling.columns) * TILE_SIDE, row * TILE_SIDE
        tile.width = min(frame.lens.width - tile.left, TILE_SIDE)
        tile.height = min(frame.lens.height - tile.top, TILE_SIDE)
        tile.first_entry, tile.least_nearness = frame.bins.starts[index], frame.lens.least_nearness
        _draw_tile(frame, tile, index)
        index = claim(frame.tiling.next)


@kernel
def _draw_tile(frame: Ref, tile: Ref, index: int) -> None:
    start, stop = tile.first_entry, frame.bins.starts[index + 1]
    first_blended, changed = start, frame.scenery.use != REUSING
    for entry in range(start, stop):
        patch = frame.bins.patches[frame.bins.entries[entry]]
        first_blended += patch.layer != BLENDED
        changed |= frame.scene.draws[patch.draw].moves != 0
    if not changed:
        return

    background = frame.background
    if start < stop or frame.scenery.use or background.program:
        fill(tile.nearness, tile.least_nearness)
        fill(tile.labels, 0)
    if frame.scenery.use != REUSING:
        draw_background(frame, tile)
        if background.program:
            call(background.program, frame, tile, background.effect[0])
    draw_patches(frame, tile, start, first_blended)
    if frame.scenery.use == REUSING:
        _merge_scenery(frame.scenery, tile, index * TILE_AREA)
    if start < first_blended:
        shade_tile(frame, tile, start, first_blended)
    if frame.scenery.use == KEEPING:
        _keep_scenery(frame.scenery, tile, index * TILE_AREA)

    if first_blended < stop:
        _begin_peeling(tile)
        while True:
            draw_patches(frame, tile, first_blended, stop)
            if not shade_tile(frame, tile, first_blended, stop) or not _peel(tile):
                break
        _lay_glass(tile)
    if len(frame.picture.alpha):
        write_picture(frame, tile)


@inline
def _keep_scenery(scenery: Struct, tile: Struct, start: Lanes) -> None:
    for index in whole_tile():
        scenery.colors.store(start + index, tile.colors.load(index))
        scenery.nearness.store(start + index, tile.nearness.load(index))


@inline
def _merge_scenery(scenery: Struct, tile: Struct, start: Lanes) -> None:
    """Put the kept scenery in front of what moves, wherever it is nearer. Only a full render can settle a tie."""
    tied = Variable(False)
    for index in whole_tile():
        kept, moving, labels = scenery.nearness.load(start + index), tile.nearness.load(index), tile.labels.load(index)
        tied.value |= (labels != 0) & (kept == moving)
        tile.labels.store(index, where(moving > kept, labels, 0))
        tile.nearness.store(index, where(moving > kept, moving, kept))
        tile.colors.store(index, scenery.colors.load(start + index))
    with when(tied.value.any()):
        scenery.tied = 1


@inline
def _begin_peeling(tile: Struct) -> None:
    for index in whole_tile():
        nearness = tile.nearness.load(index)
        nearness -= abs(nearness) * 1e-6  # a decal that lies on a face shows
        for image, value in (
            (tile.opaque_nearness, nearness),
            (tile.nearness, nearness),
            (tile.labels, 0),
            (tile.peeled_nearness, math.inf),
            (tile.clearness, 1.0),
        ):
            image.store(index, value)
        for plane in range(3):
            tile.glass.store(plane * TILE_AREA + index, 0.0)


@inline
def _peel(tile: Struct) -> Lanes:
    """Set aside the layer just shaded, and tell whether anything behind it could still show."""
    any_open = Variable(False)
    for index in whole_tile():
        labels = tile.labels.load(index)
        is_open = (labels != 0) & (tile.clearness.load(index) > _TOO_FAINT)
        tile.peeled_nearness.store(index, tile.nearness.load(index))
        tile.peeled_labels.store(index, labels)
        tile.nearness.store(index, where(is_open, tile.opaque_nearness.load(index), math.inf))
        tile.labels.store(index, 0)
        any_open.value |= is_open
    result: Lanes = any_open.value.any()
    return result


@inline
def _lay_glass(tile: Struct) -> None:
    """Put all the peeled layers over the opaque colours."""
    for index in whole_tile():
        (color, alpha), clearness = unpack(tile.colors.load(index)), tile.clearness.load(index)
        glass = Vector(*(tile.glass.load(plane * TILE_AREA + index) for plane in range(3)))
        tile.colors.store(index, pack(glass + color * clearness, 1 - clearness * (1 - alpha)))
