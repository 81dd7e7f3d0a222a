"""Which points, edges and faces of a mesh belong together, going by position rather than by index."""

import math

import numpy as np

from engine3d.maths.arrays import Floats, Ints

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
_SAMPLE = 4096


def weld(points: Floats) -> Ints:
    """Return, for each of (n, 3) points, the index of the first point at the same place, give or take rounding."""
    if not len(points):
        return np.empty(0, np.intp)
    cell = _cell_size(points)
    # Adding 0 turns -0 into 0, so that equal numbers have equal bits.
    return first_alike(*((np.rint(axis.astype(np.float64) / cell) + 0.0).view(np.int64) for axis in points.T))


def _cell_size(points: Floats) -> float:
    """Return a length just above the points' rounding errors. It goes by the bulk of them, so strays do no harm."""
    ordered = np.sort(points[:: 1 + len(points) // _SAMPLE].astype(np.float64), axis=0)
    strays = len(ordered) // 8
    extent = float((ordered[-1 - strays] - ordered[strays]).max())
    return math.ldexp(1.0, math.frexp(max(extent, 1e-100))[1] - (21 if points.dtype == np.float32 else 36))


def unique_edges(points: Floats, faces: Ints) -> tuple[Ints, Ints]:
    """Return (e, 2) point indices, each edge once after welding, and the (e,) first face that has it.

    The indices are that face's own, so its UVs and colours apply. Edges of no length are left out.
    """
    place = weld(points)[faces]
    start, end = place.ravel(), np.roll(place, -1, axis=1).ravel()
    first = first_alike(np.minimum(start, end), np.maximum(start, end))
    sides = np.flatnonzero((first == np.arange(len(first))) & (start != end))
    return np.column_stack([faces.ravel()[sides], faces.ravel()[next_corner(sides)]]), sides // 3


def next_corner(corners: Ints) -> Ints:
    """Return the corner that follows each in its face. Corner 3f + k is the k-th of face f, and starts side 3f + k."""
    return np.where(corners % 3 == 2, corners - 2, corners + 1)


def sides_that_meet(place: Ints, most: int = 8) -> tuple[Ints, Ints]:
    """Return the pairs of face sides that lie on one edge, given (f, 3) welded faces.

    Where more than `most` faces share an edge, each is paired with only that many of the others.
    """
    start, end = place.ravel(), np.roll(place, -1, axis=1).ravel()
    edges, sides = _sort_numbered(first_alike(np.minimum(start, end), np.maximum(start, end)))
    ones, others, rows = [], [], np.flatnonzero(edges[1:] == edges[:-1])
    for step in range(1, most):
        ones.append(sides[rows])
        others.append(sides[rows + step])
        rows = rows[rows + step + 1 < len(edges)]
        rows = rows[edges[rows + step + 1] == edges[rows]]
    return np.concatenate(ones), np.concatenate(others)


def first_alike(*columns: Ints) -> Ints:
    """Return, for each row of some equally long int64 columns, the index of the first row equal to it."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes ^= column.astype(np.int64, copy=False).view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= _SCRAMBLE
    hashes >>= np.uint64(len(hashes).bit_length() + 1)
    ordered, rows = _sort_numbered(hashes.view(np.int64))
    starts = np.flatnonzero(np.diff(ordered, prepend=-1))
    first = np.empty(len(rows), np.intp)
    first[rows] = rows[starts].repeat(np.diff(starts, append=len(rows)))
    # The few rows that share no more than a hash with an earlier one are settled the slow way.
    clashes = np.flatnonzero(np.logical_or.reduce([column != column[first] for column in columns]))
    table = np.column_stack([column[clashes] for column in columns])
    _, heads, groups = np.unique(table, axis=0, return_index=True, return_inverse=True)
    first[clashes] = clashes[heads][groups.ravel()]
    return first


def _sort_numbered(keys: Ints) -> tuple[Ints, Ints]:
    """Return the keys in order, and the row of each. With the row in a key's low bits, this far outruns `argsort`."""
    bits = len(keys).bit_length()
    packed = keys << bits | np.arange(len(keys))
    packed.sort()
    return packed >> bits, packed & ((1 << bits) - 1)


def connect(count: int, ones: Ints, others: Ints, opposed: Ints | int = 0) -> Ints:
    """Join `count` items along links, and return for each 2 × the first item of its group, + 1 if opposed to that.

    Links that are `opposed` (1) join items that face opposite ways.
    """
    heads: Ints = np.arange(0, 2 * count, 2)
    # From here on a link is two entries of `heads`: the heads of its ends, the low bits saying how they are turned.
    ones, others = 2 * ones, 2 * others + opposed
    while len(ones):
        high, low = np.maximum(ones, others), np.minimum(ones, others)
        np.minimum.at(heads, high >> 1, low ^ (high & 1))
        while not np.array_equal(heads, above := _follow(heads, heads)):  # each round halves the way to the head
            heads = above
        ones, others = _follow(heads, ones), _follow(heads, others)
        apart = np.flatnonzero((ones ^ others) > 1)
        ones, others = ones[apart], others[apart]
    return heads


def _follow(heads: Ints, entries: Ints) -> Ints:
    found = heads.take(entries >> 1)
    found ^= entries & 1
    return found
