"""The binning kernel: from visible clusters to a list of them for each tile, in the order to draw them.

A task is a band of tile rows. Bands share nothing but the pool from which they take room for their entries.
"""

from collections.abc import Iterator
from typing import NamedTuple

from engine3d.jit.control import Scalar, continue_if, loop, when
from engine3d.jit.functions import maximum, minimum
from engine3d.jit.lanes import Lanes
from engine3d.jit.memory import Span, Struct, claim, local_array
from engine3d.pipeline.counting_sort import sorted_places
from engine3d.pipeline.layout import TILE_BITS
from engine3d.pipeline.layout.context import CULLED_AT_ONCE, INDEX_BITS
from engine3d.pipeline.tasks import claimed

_DIGIT_BITS = 9


class _Band(NamedTuple):
    first_row: Lanes
    end_row: Lanes
    columns: Lanes

    def tiles(self) -> Iterator[Lanes]:
        return loop(self.first_row * self.columns, self.end_row * self.columns)

    def tiles_under(self, cluster: Struct) -> Iterator[Lanes]:
        left, right = cluster.left >> TILE_BITS, cluster.right >> TILE_BITS
        top, bottom = cluster.top >> TILE_BITS, cluster.bottom >> TILE_BITS
        for row in loop(maximum(top, self.first_row), minimum(bottom + 1, self.end_row)):
            yield from loop(row * self.columns + left, row * self.columns + right + 1)

    def clusters(self, bins: Struct) -> Iterator[Lanes]:
        """Loop over the indices of the visible clusters that reach into the band."""
        top, end = self.first_row << TILE_BITS, self.end_row << TILE_BITS
        for task in loop(0, bins.visible_counts.length):
            for index in loop(task * CULLED_AT_ONCE, task * CULLED_AT_ONCE + bins.visible_counts[task]):
                continue_if((bins.clusters[index].bottom < top) | (bins.clusters[index].top >= end))
                yield index


def bin_clusters(context: Struct) -> None:
    """Fill `context.bins`. If `entry_count` comes out above the room in `entries`, it must be run again with more."""
    bins, rows, tasks = context.bins, context.tiling.rows, context.tasks
    for task in claimed(tasks):
        band = _Band(task * rows // tasks.count, (task + 1) * rows // tasks.count, context.tiling.columns)
        start, end = _make_room(bins, band)
        continue_if(end > bins.entries.length)

        keys, count = bins.band_keys.after(start), Scalar(0)
        for index in band.clusters(bins):
            keys[count.value] = bins.keys[index]
            count.value += 1
        with when(context.wants_masks == 0):
            _radix_sort(keys, bins.spare_keys.after(start), count.value)
        for rank in loop(0, count.value):
            index = keys[rank] & (1 << INDEX_BITS) - 1
            for tile in band.tiles_under(bins.clusters[index]):
                place = bins.ends[tile]
                bins.entries[place], bins.ends[tile] = index, place + 1


def _make_room(bins: Struct, band: _Band) -> tuple[Lanes, Lanes]:
    """Count each tile's entries, give it an empty list with room for them, and return where the band's lists lie."""
    starts, ends, total = bins.starts, bins.ends, Scalar(0)
    for tile in band.tiles():
        ends[tile] = 0
    for index in band.clusters(bins):
        for tile in band.tiles_under(bins.clusters[index]):
            ends[tile] += 1
            total.value += 1
    start = claim(bins.entry_count, total.value)
    end = Scalar(start)
    for tile in band.tiles():
        count = ends[tile]
        starts[tile] = ends[tile] = end.value
        end.value += count
    return start, end.value


def _radix_sort(keys: Span, spare: Span, count: Lanes) -> None:
    """Least significant digit first. Four digits cover the queue and the 32 bits of depth."""
    places = local_array("i4", 1 << _DIGIT_BITS)

    def by_digit(source: Span, target: Span, shift: Lanes) -> None:
        for index, place in sorted_places(count, lambda each: source[each] >> shift & (1 << _DIGIT_BITS) - 1, places):
            target[place] = source[index]

    for shift in loop(INDEX_BITS, INDEX_BITS + 4 * _DIGIT_BITS, 2 * _DIGIT_BITS):
        by_digit(keys, spare, shift)
        by_digit(spare, keys, shift + _DIGIT_BITS)
