"""Which points, edges and faces of a mesh belong together, going by position rather than by index."""

import numpy as np

from engine3d.maths.arrays import Ints
from engine3d.maths.welding import first_alike, sort_numbered

MOST_FACES_ON_AN_EDGE = 8


def unique_edges(places: Ints, faces: Ints) -> tuple[Ints, Ints]:
    """Return (e, 2) point indices, each edge between welded `places` once, and the (e,) first face that has it.

    The indices are that face's own, so its UVs and colours apply. Edges of no length are left out.
    """
    place = places[faces]
    start, end = place.ravel(), np.roll(place, -1, axis=1).ravel()
    first = first_alike(np.minimum(start, end), np.maximum(start, end))
    sides = np.flatnonzero((first == np.arange(len(first))) & (start != end))
    return np.column_stack([faces.ravel()[sides], faces.ravel()[next_corner(sides)]]), sides // 3


def next_corner(corners: Ints) -> Ints:
    """Return the corner that follows each in its face. Corner 3f + k is the k-th of face f, and starts side 3f + k."""
    return np.where(corners % 3 == 2, corners - 2, corners + 1)


def sides_that_meet(place: Ints, most: int = MOST_FACES_ON_AN_EDGE) -> tuple[Ints, Ints]:
    """Return the pairs of face sides that lie on one edge, given (f, 3) welded faces.

    Where more than `most` faces share an edge, each is paired with only that many of the others.
    """
    start, end = place.ravel(), np.roll(place, -1, axis=1).ravel()
    edges, sides = sort_numbered(first_alike(np.minimum(start, end), np.maximum(start, end)))
    ones, others, rows = [], [], np.flatnonzero(edges[1:] == edges[:-1])
    for step in range(1, most):
        ones.append(sides[rows])
        others.append(sides[rows + step])
        rows = rows[rows + step + 1 < len(edges)]
        rows = rows[edges[rows + step + 1] == edges[rows]]
    return np.concatenate(ones), np.concatenate(others)


def connect(count: int, ones: Ints, others: Ints, opposed: Ints | int = 0) -> Ints:
    """Union-find with parity: join `count` items along links, of which the `opposed` (1) ones flip the parity.

    Returns `root << 1 | parity` for each item. The root is its group's lowest index; parity 1 faces the other way.
    """
    roots: Ints = np.arange(0, 2 * count, 2)
    # From here on, each end of a link is in the form of the result.
    ones, others = 2 * ones, 2 * others + opposed
    while len(ones):
        high, low = np.maximum(ones, others), np.minimum(ones, others)
        np.minimum.at(roots, high >> 1, low ^ (high & 1))
        while not np.array_equal(roots, above := _follow(roots, roots)):  # pointer jumping halves each path
            roots = above
        ones, others = _follow(roots, ones), _follow(roots, others)
        apart = np.flatnonzero((ones ^ others) > 1)
        ones, others = ones[apart], others[apart]
    return roots


def _follow(roots: Ints, entries: Ints) -> Ints:
    found = roots.take(entries >> 1)
    found ^= entries & 1
    return found
