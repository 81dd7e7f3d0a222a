"""The binning kernel: from draws to a list of patches for each tile, in the order to draw them."""

from engine3d.jit.marks import Ref, kernel
from engine3d.pipeline.binning.culling import in_view, list_clusters, list_faces
from engine3d.pipeline.binning.placing import place
from engine3d.pipeline.layout import BLENDED, INDEX_BITS, OPAQUE, TILE_BITS

DIGIT_BITS = 9
DIGITS = 1 << DIGIT_BITS
_INDEX_MASK = (1 << INDEX_BITS) - 1


def bin_frame(frame: Ref) -> None:
    """Fill `frame.bins`. If `entry_count` comes out above the room in `entries`, it must be run again with more."""
    bins = frame.bins
    bins.patch_count = 0
    for index in range(len(frame.scene.draws)):
        draw = frame.scene.draws[index]
        if in_view(frame, draw):
            place(frame, draw, bins.placements[index])
            blends = frame.scene.surfaces[draw.surface].blends
            if frame.scene.z_sort and not draw.z_buffer and not blends:
                list_faces(frame, index)
            else:
                list_clusters(frame, index, BLENDED if blends else OPAQUE)

    # A radix sort: stable, and linear in time. Four digits cover the layer and the 32 bits of rank.
    keys, spare = bins.keys, bins.spare_keys
    for digit in range(4):
        _sort_by_digit(keys, spare, bins.patch_count, INDEX_BITS + digit * DIGIT_BITS, bins.starts)
        keys, spare = spare, keys
    _fill_bins(frame, bins)


@kernel
def _sort_by_digit(keys: Ref, result: Ref, count: int, shift: int, places: Ref) -> None:
    for digit in range(DIGITS):
        places[digit] = 0
    for index in range(count):
        places[keys[index] >> shift & DIGITS - 1] += 1
    total = 0
    for digit in range(DIGITS):
        total, places[digit] = total + places[digit], total
    for index in range(count):
        key = keys[index]
        digit = key >> shift & DIGITS - 1
        result[places[digit]] = key
        places[digit] += 1


@kernel
def _fill_bins(frame: Ref, bins: Ref) -> None:
    starts, entries, columns = bins.starts, bins.entries, frame.tiling.columns
    for tile in range(frame.tiling.count + 1):
        starts[tile] = 0
    for index in range(bins.patch_count):
        patch = bins.patches[index]
        for row in range(patch.top >> TILE_BITS, (patch.bottom >> TILE_BITS) + 1):
            for column in range(patch.left >> TILE_BITS, (patch.right >> TILE_BITS) + 1):
                starts[row * columns + column] += 1

    total = fullest = 0
    for tile in range(frame.tiling.count + 1):
        fullest = max(fullest, starts[tile])
        total += starts[tile]
        starts[tile] = total
    bins.entry_count, bins.fullest = total, fullest
    if total > len(entries):
        return

    # Filled from the back, which leaves each tile's mark at its start.
    for rank in range(bins.patch_count - 1, -1, -1):
        index = bins.keys[rank] & _INDEX_MASK
        patch = bins.patches[index]
        for row in range(patch.top >> TILE_BITS, (patch.bottom >> TILE_BITS) + 1):
            for column in range(patch.left >> TILE_BITS, (patch.right >> TILE_BITS) + 1):
                tile = row * columns + column
                starts[tile] -= 1
                entries[starts[tile]] = index
