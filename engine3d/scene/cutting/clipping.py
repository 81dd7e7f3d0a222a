"""Sutherland-Hodgman clipping of many triangles, segments or points by one plane."""

from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints

CUT, DIAGONAL = 3, 4
"""Sides of a clipped triangle that are no part of its source's sides 0, 1 and 2."""

# Corner 0 is alone on its side of the plane. A new corner is a pair of old ones: the first kept, the second not.
_TIP = np.array([[(0, 0), (0, 1), (0, 2)]]), np.array([(0, CUT, 2)])
_STUMP = (
    np.array([[(1, 0), (1, 1), (2, 2)], [(1, 0), (2, 2), (2, 0)]]),
    np.array([(0, 1, DIAGONAL), (DIAGONAL, 2, CUT)]),
)
_RIM_OF_TIP, _RIM_OF_STUMP = np.array([[(0, 2), (0, 1)]]), np.array([[(1, 0), (2, 0)]])


class Clipped(NamedTuple):
    """Primitives whose corners lie on the edges of others. All but `rows` have a column for each corner."""

    rows: Ints
    """The primitive that each comes from."""
    starts: Ints
    ends: Ints
    shares: Floats
    """How far each corner is from the point `starts` to the point `ends`."""

    def only(self, wanted: Ints) -> "Clipped":
        """Return some of them."""
        return Clipped(self.rows[wanted], self.starts[wanted], self.ends[wanted], self.shares[wanted])

    def values(self, by_point: Floats) -> Floats:
        """Return a point array's values at the corners. Faces that share an edge get the very same ones there."""
        shares = self.shares if by_point.ndim == 1 else self.shares[..., None]
        start, end = by_point.take(self.starts, axis=0), by_point.take(self.ends, axis=0)
        return np.where(shares == 1, end, start + shares * np.subtract(end, start, dtype=np.float64))


def clip(cells: Ints, heights: Floats, keeps_plane: bool) -> tuple[Clipped, Ints]:
    """Return what is left of (n, 1, 2 or 3) primitives, given their corners' heights, and where their sides come from.

    Primitives that lie in the plane stay only if it `keeps_plane`.
    """
    below, above, width = heights < 0, _any(heights > 0), cells.shape[1]
    has_below = _any(below)
    rows: Ints = np.flatnonzero(~above & (has_below | keeps_plane))
    parts = [Clipped(rows, whole := cells[rows], whole, np.zeros(whole.shape))]
    sides = [np.broadcast_to(np.arange(width), whole.shape)]
    if width == 2:
        rows = np.flatnonzero(has_below & above)
        parts.append(_made(cells, heights, rows, below[rows].argmax(axis=1), _TIP[0][:, :2]))
        sides.append(np.broadcast_to(np.arange(2), (len(rows), 2)))
    elif width == 3:
        for (rows, lone), (pattern, own) in zip(_by_case(below, has_below & above), (_TIP, _STUMP), strict=True):
            parts.append(_made(cells, heights, rows, lone, pattern))
            sides.append(np.where(own < CUT, (own + lone[:, None, None]) % 3, own).reshape(-1, 3))
    return Clipped(*map(np.concatenate, zip(*parts, strict=True))), np.concatenate(sides)


def rims(faces: Ints, heights: Floats) -> Clipped:
    """Return the segments in which faces from below end at the plane, each in the direction that its cap's side has.

    So a point on the plane counts as cut away, and the segments join up as those of a plane just below it would.
    """
    below = heights < 0
    cases = zip(_by_case(below, _any(below) & _any(~below)), (_RIM_OF_TIP, _RIM_OF_STUMP), strict=True)
    parts = [_made(faces, heights, rows, lone, pattern) for (rows, lone), pattern in cases]
    return Clipped(*map(np.concatenate, zip(*parts, strict=True)))


def _any(flags: Bools) -> Bools:
    """numpy is slow to reduce along a short last axis."""
    found: Bools = np.logical_or.reduce(np.ascontiguousarray(flags.T))
    return found


def _by_case(below: Bools, wanted: Bools) -> list[tuple[Ints, Ints]]:
    """Return the wanted triangles with one corner below, and that corner; then those with two, and the third."""
    own = below[rows := np.flatnonzero(wanted)]
    is_tip = own.sum(axis=1) == 1
    return [(rows[is_tip], own[is_tip].argmax(axis=1)), (rows[~is_tip], own[~is_tip].argmin(axis=1))]


def _made(cells: Ints, heights: Floats, rows: Ints, lone: Ints, pattern: Ints) -> Clipped:
    """Return what a pattern makes of each of some primitives, turned so that its `lone` corner comes first."""
    width = cells.shape[1]
    corners = ((pattern + lone[:, None, None, None]) % width + width * rows[:, None, None, None]).T
    starts, ends = (each.T.reshape(-1, pattern.shape[1]) for each in corners)
    low, high = heights.take(starts), heights.take(ends)
    shares = np.divide(low, low - high, out=np.zeros(low.shape), where=starts != ends)
    return Clipped(rows.repeat(len(pattern)), cells.take(starts), cells.take(ends), shares)
