"""The kernel that draws each id alone, tile by tile, and keeps only which pixels it covers.

It takes the picture's ids. Where an id is seen it is known to cover, so only the clusters that are hidden or on an
outline are drawn: plain faces straight into bits, and all else by the rasteriser, as for a picture.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from engine3d.jit.control import Scalar, break_if, continue_if, loop, repeat_while, when
from engine3d.jit.functions import lowest_bit, maximum, minimum, where
from engine3d.jit.lanes import BOOL, INT, LONG, Lanes, intrinsic, lane_constants, lanes
from engine3d.jit.memory import Span, Struct, claim, copy, fill, local_array
from engine3d.jit.trace import WIDTH, widened
from engine3d.pipeline.blocks import clear
from engine3d.pipeline.cancelling import cancelled
from engine3d.pipeline.layout import OPAQUE, TILE_AREA, TILE_SIDE
from engine3d.pipeline.layout.masks import MASK_PIECE
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.probes import probes_in
from engine3d.pipeline.raster.coverage import cover_faces, is_covered
from engine3d.pipeline.raster.face_ids import cluster_at
from engine3d.pipeline.tiles import claimed_tiles, rasterise_and_blend

_AT_ONCE = 2 * WIDTH
_FAR_OFF = 1 << 30


class _Box(NamedTuple):
    """Some samples of the tile."""

    left: Lanes
    top: Lanes
    right: Lanes
    bottom: Lanes

    @classmethod
    def of(cls, tile: Struct, cluster: Struct) -> "_Box":
        low = maximum((cluster.left - tile.left, cluster.top - tile.top), (0, 0))
        high = minimum((cluster.right - tile.left, cluster.bottom - tile.top), (tile.width - 1, tile.height - 1))
        return cls(*low, *high)

    def runs(self) -> Iterator[tuple[Lanes, Lanes]]:
        """Loop over rows of lanes that cover it: x and y."""
        with widened(_AT_ONCE):
            for x in loop(self.left & -_AT_ONCE, self.right + 1, _AT_ONCE):
                for y in loop(self.top, self.bottom + 1):
                    yield x, y


def draw_masks(context: Struct, tile: Struct) -> None:
    """List a `MASK_PIECE` for each id in each tile. A tile's entries must be in the order of their ids."""
    masks, piece, is_probed = context.masks, local_array(MASK_PIECE, 1)[0], context.probes.starts.length > 0
    covered = local_array("i8", TILE_SIDE)
    for task in claimed_tiles(context, tile):
        with when(~is_probed):
            _fetch_ids(context, tile)
        for piece.id, box in _each_id(context, tile):
            for rows in (covered, piece.visible.rows, piece.whole.rows):
                for start in range(0, TILE_SIDE, WIDTH):
                    rows.store(start, 0)
            with when(~is_probed):
                for x, y in box.runs():
                    covered[y] |= (tile.samples.load(y * TILE_SIDE + x) == piece.id).as_bits() << x
                _take_rows(tile, covered, piece.visible.rows)
            _cover_plain_faces(context, tile, covered)
            with when(tile.first_entry < tile.end_entry):
                _rasterise(context, tile, task, box, covered)
            with when(~is_probed):
                fill(piece, left=tile.left, top=tile.top)
                _take_rows(tile, covered, piece.whole.rows)
            with when(is_probed):
                _take_probes(context, tile, covered, piece)
            for stencil in (piece.visible, piece.whole):
                _measure(piece, stencil)
            continue_if(piece.whole.area == 0)
            copy(masks.pieces[claim(masks.piece_count)], piece)


def _each_id(context: Struct, tile: Struct) -> Iterator[tuple[Lanes, _Box]]:
    """Make each id's entries the tile's, in turn. Yield the id, and the samples that they may touch."""
    entry, end = Scalar(tile.first_entry), tile.end_entry
    for _ in repeat_while(lambda: (entry.value < end) & ~cancelled(context, tile)):
        tile.first_entry, id = entry.value, context.draws[cluster_at(context, entry.value).draw].id
        low, high = Scalar((TILE_SIDE, TILE_SIDE)), Scalar((-1, -1))
        for _ in repeat_while(lambda: entry.value < end):
            cluster = cluster_at(context, entry.value)
            break_if(context.draws[cluster.draw].id != id)
            box = _Box.of(tile, cluster)
            low.value, high.value = minimum(low.value, box[:2]), maximum(high.value, box[2:])
            entry.value += 1
        fill(tile, end_entry=entry.value, work=tile.work + TILE_AREA)
        yield id, _Box(*low.value, *high.value)


def _fetch_ids(context: Struct, tile: Struct) -> None:
    """Copy the tile's part of the picture's ids into `tile.samples`."""
    whole_runs = tile.width & -_AT_ONCE
    for y in loop(0, tile.height):
        ids = context.masks.ids.after((tile.top + y) * context.lens.width + tile.left)
        ids.prefetch(8 * context.lens.width)
        with widened(_AT_ONCE):
            for x in loop(0, whole_runs, _AT_ONCE):
                tile.samples.store(y * TILE_SIDE + x, ids.load(x))
        for x in loop(whole_runs, tile.width):
            tile.samples[y * TILE_SIDE + x] = ids[x]


def _cover_plain_faces(context: Struct, tile: Struct, covered: Span) -> None:
    """Draw what `cover_faces` can. Narrow the tile's entries to those from the first to the last that it cannot."""
    first, end = Scalar(tile.end_entry), Scalar(0)
    for entry in loop(tile.first_entry, tile.end_entry):
        break_if(cancelled(context, tile))
        continue_if(is_covered(covered, *_Box.of(tile, cluster := cluster_at(context, entry))))
        tile.work += TILE_AREA
        with when((cluster.queue == OPAQUE) & (cluster.unclipped != 0)):
            continue_if(cover_faces(context, tile, cluster, covered))
        first.value, end.value = minimum(first.value, entry), entry + 1
    fill(tile, first_entry=first.value, end_entry=end.value)


def _rasterise(context: Struct, tile: Struct, task: Struct, box: _Box, covered: Span) -> None:
    """Cover where an opaque face is drawn, or a see-through one counts for the G-buffer. Early-Z skips the covered."""
    layer, far = tile.layers[OPAQUE_LAYER], context.lens.least_inverse_depth
    fill(tile, has_faces=0, has_blended=0)
    clear(tile, layer.face_ids, 0)
    with when(context.transparency != 0):
        clear(tile, tile.geometry_settled, 0)
    for x, y in box.runs():
        is_closed = (covered[y] >> x).to(INT) & lane_constants([1 << lane for lane in range(_AT_ONCE)]) != 0
        layer.inverse_depth.store(y * TILE_SIDE + x, where(is_closed, math.inf, far))
    rasterise_and_blend(context, tile, task)

    def cover(face_ids: Span) -> None:
        for x, y in box.runs():
            covered[y] |= (face_ids.load(y * TILE_SIDE + x) != 0).as_bits() << x

    cover(layer.face_ids)
    with when(tile.has_blended != 0):
        cover(tile.geometry_settled)


def _take_rows(tile: Struct, covered: Span, rows: Span) -> None:
    for y in loop(0, tile.height):
        rows[y] = covered[y] & (lanes(2, LONG) << tile.width - 1) - 1


def _take_probes(context: Struct, tile: Struct, covered: Span, piece: Struct) -> None:
    """The pinhole's picture is so much finer that the pixels of a tile's probes fit in a piece."""
    corner = Scalar((_FAR_OFF, _FAR_OFF))
    for probe, _, _ in probes_in(context, tile):
        corner.value = minimum(corner.value, (probe.column, probe.row))
    piece.left, piece.top = corner.value
    for probe, x, y in probes_in(context, tile):
        is_seen = context.masks.ids[probe.row * context.probes.width + probe.column] == piece.id
        column, row = probe.column - piece.left & TILE_SIDE - 1, probe.row - piece.top & TILE_SIDE - 1
        piece.visible.rows[row] |= is_seen.to(LONG) << column
        piece.whole.rows[row] |= (covered[y] >> x & 1 | is_seen.to(LONG)) << column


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
