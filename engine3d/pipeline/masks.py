"""The kernel that draws each id alone, tile by tile, and keeps only which pixels it covers.

It takes the picture's ids. Where an id is seen it is known to cover, so the depth buffer starts out closed there, and
early-Z leaves only the clusters that are hidden or on an outline to rasterise.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from engine3d.jit.control import Scalar, break_if, continue_if, loop, repeat_while, when
from engine3d.jit.functions import lowest_bit, maximum, minimum, where
from engine3d.jit.lanes import BOOL, LONG, Lanes, intrinsic, lanes
from engine3d.jit.memory import Span, Struct, claim, copy, fill, local_array
from engine3d.jit.trace import WIDTH, widened
from engine3d.pipeline.blocks import clear
from engine3d.pipeline.layout import BLENDED, CUT_OUT, TILE_SIDE
from engine3d.pipeline.layout.masks import MASK_PIECE
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.probes import probes_in
from engine3d.pipeline.raster.face_ids import cluster_at
from engine3d.pipeline.tiles import claimed_tiles, rasterise_and_blend

_AT_ONCE = 2 * WIDTH
_FAR_OFF = 1 << 30


class _Group(NamedTuple):
    """The entries of one id in a tile, and the samples that they may touch."""

    id: Lanes
    see_through: Lanes
    left: Lanes
    top: Lanes
    right: Lanes
    bottom: Lanes

    def runs(self) -> Iterator[tuple[Lanes, Lanes]]:
        """Loop over rows of lanes that cover those samples: x and y."""
        for y in loop(self.top, self.bottom + 1):
            for x in loop(self.left & -_AT_ONCE, self.right + 1, _AT_ONCE):
                yield x, y


def draw_masks(context: Struct, tile: Struct, probed: bool) -> None:
    """List a `MASK_PIECE` for each id in each tile. A tile's entries must be in the order of their ids."""
    masks, piece = context.masks, local_array(MASK_PIECE, 1)[0]
    for task in claimed_tiles(context, tile):
        if probed:
            _place_at_probes(context, tile, piece)
        else:
            fill(piece, left=tile.left, top=tile.top)
            _fetch_ids(context, tile)
        for group in _groups(context, tile):
            _begin(context, tile, group, piece)
            if not probed:
                _close_where_seen(context, tile, group, piece)
            rasterise_and_blend(context, tile, task)
            (_take_probes if probed else _take_samples)(context, tile, group, piece)
            for stencil in (piece.visible, piece.whole):
                _measure(piece, stencil)
            continue_if(piece.whole.area == 0)
            copy(masks.pieces[claim(masks.piece_count)], piece)


def _groups(context: Struct, tile: Struct) -> Iterator[_Group]:
    """Make each id's entries the tile's, in turn."""
    entry, end = Scalar(tile.first_entry), tile.end_entry
    for _ in repeat_while(lambda: entry.value < end):
        tile.first_entry, id = entry.value, context.draws[cluster_at(context, entry.value).draw].id
        low, high, see_through = Scalar((TILE_SIDE, TILE_SIDE)), Scalar((-1, -1)), Scalar(False)
        for _ in repeat_while(lambda: entry.value < end):
            cluster = cluster_at(context, entry.value)
            break_if(context.draws[cluster.draw].id != id)
            low.value = minimum(low.value, (cluster.left - tile.left, cluster.top - tile.top))
            high.value = maximum(high.value, (cluster.right - tile.left, cluster.bottom - tile.top))
            see_through.value |= (cluster.queue == CUT_OUT) | (cluster.queue == BLENDED)
            entry.value += 1
        tile.end_entry = entry.value
        box = *maximum(low.value, (0, 0)), *minimum(high.value, (tile.width - 1, tile.height - 1))
        yield _Group(id, see_through.value, *box)


def _begin(context: Struct, tile: Struct, group: _Group, piece: Struct) -> None:
    layer = tile.layers[OPAQUE_LAYER]
    fill(tile, has_faces=0, has_blended=0)
    clear(tile, layer.face_ids, 0)
    with when(context.probes.starts.length > 0):
        clear(tile, layer.inverse_depth, context.lens.least_inverse_depth)
    with when(group.see_through):
        clear(tile, tile.geometry_settled, 0)
    piece.id = group.id
    for y in range(0, TILE_SIDE, WIDTH):
        for stencil in (piece.visible, piece.whole):
            stencil.rows.store(y, 0)


def _fetch_ids(context: Struct, tile: Struct) -> None:
    """Copy the tile's part of the picture's ids into `tile.samples`."""
    whole_runs = tile.width & -_AT_ONCE
    for y in loop(0, tile.height):
        ids = context.masks.ids.after((tile.top + y) * context.lens.width + tile.left)
        with widened(_AT_ONCE):
            for x in loop(0, whole_runs, _AT_ONCE):
                tile.samples.store(y * TILE_SIDE + x, ids.load(x))
        for x in loop(whole_runs, tile.width):
            tile.samples[y * TILE_SIDE + x] = ids[x]


def _close_where_seen(context: Struct, tile: Struct, group: _Group, piece: Struct) -> None:
    """Note where the id is seen. Let nothing pass the depth test there, and anything elsewhere."""
    depths, far = tile.layers[OPAQUE_LAYER].inverse_depth, context.lens.least_inverse_depth
    with widened(_AT_ONCE):
        for x, y in group.runs():
            is_seen = tile.samples.load(y * TILE_SIDE + x) == group.id
            depths.store(y * TILE_SIDE + x, where(is_seen, math.inf, far))
            piece.visible.rows[y] |= is_seen.as_bits() << x


def _take_samples(context: Struct, tile: Struct, group: _Group, piece: Struct) -> None:
    """Note where an opaque face was drawn, or where a see-through one counts for the G-buffer."""

    def take(face_ids: Span) -> None:
        with widened(_AT_ONCE):
            for x, y in group.runs():
                piece.whole.rows[y] |= (face_ids.load(y * TILE_SIDE + x) != 0).as_bits() << x

    take(tile.layers[OPAQUE_LAYER].face_ids)
    with when(group.see_through):
        take(tile.geometry_settled)
    within = (lanes(2, LONG) << tile.width - 1) - 1
    for y in loop(group.top, group.bottom + 1):
        piece.visible.rows[y] &= within
        piece.whole.rows[y] = piece.whole.rows[y] & within | piece.visible.rows[y]


def _place_at_probes(context: Struct, tile: Struct, piece: Struct) -> None:
    fill(piece, left=_FAR_OFF, top=_FAR_OFF)
    for probe, _, _ in probes_in(context, tile):
        fill(piece, left=minimum(piece.left, probe.column), top=minimum(piece.top, probe.row))


def _take_probes(context: Struct, tile: Struct, group: _Group, piece: Struct) -> None:
    """The pinhole's picture is so much finer that the pixels of a tile's probes fit in a piece."""
    for probe, x, y in probes_in(context, tile):
        is_drawn = tile.layers[OPAQUE_LAYER].face_ids[y * TILE_SIDE + x] != 0
        is_drawn |= group.see_through & (tile.geometry_settled[y * TILE_SIDE + x] != 0)
        is_seen = context.masks.ids[probe.row * context.probes.width + probe.column] == group.id
        column, row = probe.column - piece.left & TILE_SIDE - 1, probe.row - piece.top & TILE_SIDE - 1
        piece.visible.rows[row] |= is_seen.to(LONG) << column
        piece.whole.rows[row] |= (is_seen | is_drawn).to(LONG) << column


def _measure(piece: Struct, stencil: Struct) -> None:
    """Fill in a stencil's area and box, from its rows."""
    area, columns, rows = Scalar(0), Scalar(0), Scalar(0)
    for y in loop(0, TILE_SIDE):
        area.value += intrinsic("ctpop", bits := stencil.rows[y])
        columns.value |= bits
        rows.value |= (bits != 0).to(LONG) << y
    fill(stencil, area=area.value, box=(_FAR_OFF, _FAR_OFF, 0, 0))
    with when(area.value > 0):
        for axis, (start, bits) in enumerate(((piece.left, columns.value), (piece.top, rows.value))):
            stencil.box[axis] = start + lowest_bit(bits)
            stencil.box[2 + axis] = start + TILE_SIDE - intrinsic("ctlz", bits, extra=[BOOL(1)])
