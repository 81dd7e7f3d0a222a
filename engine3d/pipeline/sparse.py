"""Sparse shading, a kind of variable-rate shading: faces are rasterised at every pixel, but not shaded at all of them.

A sample in an odd column is the mean of those to its left and right. One in an even column and an odd row is the mean
of those above and below it. That holds only where the three lie on one draw and nearly in line, so outlines, creases
and lines stay sharp. All other samples are listed, in place of centroids, and shaded.
"""

from collections.abc import Iterator

from engine3d.jit.control import Scalar, continue_if, loop, set_bits, when
from engine3d.jit.functions import maximum, where
from engine3d.jit.lanes import FLOAT, INT, LONG, Lanes, from_lanes, lane_numbers, lanes
from engine3d.jit.memory import Span, Struct, each_lane
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.layout import CLUSTER_BITS, TILE_SIDE
from engine3d.pipeline.layout.tile import BLENDED_LAYER, ID_MASK, PLANE
from engine3d.pipeline.probes import list_sample, spread_probes
from engine3d.pipeline.raster.face_ids import cluster_at
from engine3d.pipeline.shade.centroids import end_list

_MOST_BEND = 0.5  # the second difference of depth, over a sample's width
_EVEN_COLUMNS, _RUN = 0x5555555555555555, (1 << WIDTH) - 1


def list_sparsely(context: Struct, tile: Struct) -> None:
    """The kernel that lists the samples to shade of the layer in hand, and marks the others."""
    sparse, count = tile.sparse, Scalar(0)
    _find_draws(context, tile)
    for y in loop(0, tile.height):
        row, down = y * TILE_SIDE, Scalar(0)
        with when((y & 1 != 0) & (y + 1 < tile.height)):
            down.value = _smooth_from(context, tile, row - TILE_SIDE, TILE_SIDE)
        with_room = (lanes(1, LONG) << maximum(tile.width - 2, 0)) - 1
        sparse.filled[y] = down.value | (_smooth_from(context, tile, row, 1) & with_room) << 1
    for left in loop(0, tile.width, WIDTH):  # in narrow columns, so that the lanes of a block lie together
        for y in loop(0, tile.height):
            for lane in set_bits((sparse.covered[y] & ~sparse.filled[y]) >> left & _RUN):
                list_sample(tile, left + lane, y, count)
    end_list(tile, count.value, (tile.centroids.x, tile.centroids.y))
    tile.has_sample_colors = 1


def spread_sparsely(context: Struct, tile: Struct) -> None:
    """The kernel that gives the listed samples their colours and alpha, and then fills in the others."""
    layer = tile.layers[tile.layer]
    spread_probes(context, tile)
    for y in loop(1, tile.height - 1, 2):
        _fill(tile, layer, (y - 1) * TILE_SIDE, TILE_SIDE, tile.sparse.filled[y])
    for y in loop(0, tile.height):
        _fill(tile, layer, y * TILE_SIDE, 1, tile.sparse.filled[y] >> 1)


def _find_draws(context: Struct, tile: Struct) -> None:
    face_ids, sparse = tile.layers[tile.layer].face_ids, tile.sparse
    for y in loop(0, tile.height):
        covered = Scalar(0)
        for x in loop(0, tile.width, WIDTH):
            entries = (face_ids.load(y * TILE_SIDE + x) & ID_MASK) >> CLUSTER_BITS
            entries = where(lane_numbers() < tile.width - x, entries, 0)
            sparse.draws.store(y * TILE_SIDE + x, -1)
            continue_if((bits := (entries != 0).as_bits()) == 0)
            draws = [cluster_at(context, tile.first_entry + each).draw for each in each_lane(maximum(entries - 1, 0))]
            sparse.draws.store(y * TILE_SIDE + x, where(entries != 0, from_lanes(draws), -1))
            covered.value |= bits << x
        sparse.covered[y] = covered.value


def _smooth_from(context: Struct, tile: Struct, row: Lanes, step: int) -> Lanes:
    """Return a bit for each even column of a row, if the surface runs on smoothly from there for two steps."""
    lens, smooth = context.lens, Scalar(0)
    most_bend = (_MOST_BEND / lens.focal[1]).to(FLOAT)
    for x in loop(0, tile.width, WIDTH):
        before, draw, after = _threes(tile.sparse.draws, row + x, step)
        first, middle, last = _threes(tile.layers[tile.layer].inverse_depth, row + x, step)
        in_line = abs(first + last - 2 * middle) < most_bend * where(lens.orthographic != 0, 1.0, middle)
        smooth.value |= (in_line & (before == draw) & (after == draw) & (draw >= 0)).as_bits() << x
    bits: Lanes = smooth.value & _EVEN_COLUMNS
    return bits


def _threes(plane: Span, start: Lanes, step: int) -> Iterator[Lanes]:
    return (plane.load(start + count * step) for count in range(3))


def _fill(tile: Struct, layer: Struct, row: Lanes, step: int, starts: Lanes) -> None:
    """Fill in the samples that lie a step on from some even columns of a row."""

    def fill_plane(plane: Span) -> None:
        first, own, last = _threes(plane, row + x, step)
        plane.store(row + x + step, where(wanted, (first + last) * 0.5, own))

    for x in loop(0, tile.width, WIDTH):
        continue_if((bits := (starts & _EVEN_COLUMNS) >> x & _RUN) == 0)
        wanted = bits.to(INT) >> lane_numbers() & 1 != 0
        for channel in range(3):
            fill_plane(layer.color.after(channel * PLANE))
        with when(tile.layer == BLENDED_LAYER):
            fill_plane(layer.alpha)
