"""The binning kernel: from draws to a list of visible clusters for each tile, in the order to draw them."""

from collections.abc import Iterator

from engine3d.jit.control import Scalar, continue_if, loop, when
from engine3d.jit.functions import maximum
from engine3d.jit.lanes import Lanes
from engine3d.jit.memory import Span, Struct
from engine3d.pipeline.binning.culling import in_view, list_clusters, list_faces
from engine3d.pipeline.binning.placing import exact_clip_matrix, place
from engine3d.pipeline.layout import TILE_BITS, Z_SORTED
from engine3d.pipeline.layout.context import INDEX_BITS

_DIGIT_BITS = 9
DIGITS = 1 << _DIGIT_BITS


def bin_draws(context: Struct, z_sort: bool) -> None:
    """Fill `context.bins`. If `entry_count` comes out above the room in `entries`, it must be run again with more."""
    bins = context.bins
    bins.cluster_count = 0
    for index in loop(0, context.draws.length):
        draw = context.draws[index]
        matrix = exact_clip_matrix(context, draw)
        continue_if(~in_view(context, draw, matrix))
        place(context, draw, matrix, bins.placements[index])
        if z_sort:
            with when(draw.queue == Z_SORTED):
                list_faces(context, index)
            continue_if(draw.queue == Z_SORTED)
        list_clusters(context, index)

    # LSD radix sort: stable, and linear in time. Four digits cover the queue and the 32 bits of depth.
    for shift in loop(INDEX_BITS, INDEX_BITS + 4 * _DIGIT_BITS, 2 * _DIGIT_BITS):
        _counting_sort(bins, bins.keys, bins.spare_keys, shift)
        _counting_sort(bins, bins.spare_keys, bins.keys, shift + _DIGIT_BITS)
    _fill_bins(context.tiling, bins)


def _counting_sort(bins: Struct, keys: Span, result: Span, shift: Lanes) -> None:
    places, count = bins.starts, bins.cluster_count
    for digit in loop(0, DIGITS):
        places[digit] = 0
    for index in loop(0, count):
        places[keys[index] >> shift & DIGITS - 1] += 1
    total = Scalar(0)
    for digit in loop(0, DIGITS):
        places[digit], total.value = total.value, total.value + places[digit]
    for index in loop(0, count):
        key = keys[index]
        place = places[digit := key >> shift & DIGITS - 1]
        result[place], places[digit] = key, place + 1


def _fill_bins(tiling: Struct, bins: Struct) -> None:
    """Count each tile's entries, take the prefix sum, and fill them in."""
    starts, entries, clusters = bins.starts, bins.entries, bins.clusters
    for tile in loop(0, tiling.count + 1):
        starts[tile] = 0
    for index in loop(0, bins.cluster_count):
        for tile in _tiles_under(tiling, clusters[index]):
            starts[tile] += 1

    total, fullest = Scalar(0), Scalar(0)
    for tile in loop(0, tiling.count + 1):
        fullest.value = maximum(fullest.value, starts[tile])
        total.value += starts[tile]
        starts[tile] = total.value
    bins.entry_count, bins.fullest = total.value, fullest.value

    with when(total.value <= entries.length):
        for rank in loop(bins.cluster_count - 1, -1, -1):  # from the back, which leaves each tile's mark at its start
            index = bins.keys[rank] & (1 << INDEX_BITS) - 1
            for tile in _tiles_under(tiling, clusters[index]):
                starts[tile] = place = starts[tile] - 1
                entries[place] = index


def _tiles_under(tiling: Struct, cluster: Struct) -> Iterator[Lanes]:
    columns, left, right = tiling.columns, cluster.left >> TILE_BITS, cluster.right >> TILE_BITS
    for row in loop(cluster.top >> TILE_BITS, (cluster.bottom >> TILE_BITS) + 1):
        yield from loop(row * columns + left, row * columns + right + 1)
