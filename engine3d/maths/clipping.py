"""Splitting and clipping many triangles, segments or points by a plane, given the heights of their corners over it.

A height of 0 counts as above, so the pieces join up as they would for a plane just below.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from engine3d.maths.arrays import Bools, Floats, Ints

CUT, DIAGONAL = 3, 4
"""Sides of a piece that are no part of its triangle's sides 0, 1 and 2."""

# A primitive is turned so that corner 0 is alone on its side of the plane. Its crossings count as further corners.
_EDGES = {2: np.array([(0, 0), (1, 1), (0, 1)]), 3: np.array([(0, 0), (1, 1), (2, 2), (0, 1), (0, 2)])}
_PIECES = {2: np.array([(0, 2), (2, 1)]), 3: np.array([(0, 3, 4), (3, 1, 2), (3, 2, 4)])}
_SIDES = np.array([(0, CUT, 2), (0, 1, DIAGONAL), (DIAGONAL, 2, CUT)])


class Pieces(NamedTuple):
    """Primitives whose corners lie on the edges of others. All but `rows` have a column for each corner."""

    rows: Ints
    """The primitive that each comes from."""
    starts: Ints
    ends: Ints
    shares: Floats
    """How far each corner is from the point `starts`, which is below the plane, to the point `ends`."""
    sides: Ints
    """Of a triangle: the side of its source that each of its own lies on, or `CUT` or `DIAGONAL`."""

    def picked(self, rows: Ints) -> "Pieces":
        """Return some of them."""
        return Pieces._make(column.take(rows, axis=0) for column in self)

    def values(self, by_point: Floats, dtype: DTypeLike = np.float64) -> Floats:
        """Interpolate a point array at the corners. Faces that share an edge get the very same values there."""
        values, between = by_point.take(self.starts.ravel(), axis=0), np.flatnonzero(self.shares)
        start, end = values[between], by_point.take(self.ends.take(between), axis=0)
        shares = self.shares.take(between).reshape(-1, *[1] * (by_point.ndim - 1))
        values = values.astype(dtype, copy=False)
        values[between] = np.where(shares == 1, end, start + shares * np.subtract(end, start, dtype=np.float64))
        return values.reshape(self.starts.shape + by_point.shape[1:])

    def hidden_edges(self, of_sources: Bools, hides_cut: bool) -> Bools:
        """Return (n, 3) flags for triangles, given those of their sources. Diagonals are hidden."""
        flags = np.column_stack([of_sources[self.rows], np.tile([hides_cut, True], (len(self.rows), 1))])
        return np.take_along_axis(flags, self.sides, axis=1)


def split(cells: Ints, heights: Floats) -> tuple[Pieces, Bools]:
    """Return the pieces of (n, 2 or 3) primitives that all reach both sides, and whether each piece is below."""
    (count, width), (corners, is_lone_below) = cells.shape, _with_crossings(cells, heights)
    starts, ends = (column[:, _PIECES[width]].reshape(-1, width) for column in (corners.starts, corners.ends))
    shares = corners.shares[:, _PIECES[width]].reshape(-1, width)
    sides = corners.sides[:, _SIDES[:width, :width]].reshape(-1, width)
    is_below = (np.arange(width) == 0) == is_lone_below[:, None]
    return Pieces(np.arange(count).repeat(width), starts, ends, shares, sides), is_below.ravel()


def clip(cells: Ints, heights: Floats, keeps_plane: Bools | bool) -> Pieces:
    """Return what is below of (n, 1, 2 or 3) primitives, in order. Those in the plane stay if `keeps_plane`."""
    has_below, has_above = _any(heights < 0), _any(heights > 0)
    whole = cells.take(rows := np.flatnonzero(~has_above & (has_below | keeps_plane)), axis=0)
    kept = Pieces(rows, whole, whole, np.zeros(whole.shape), np.broadcast_to(np.arange(cells.shape[1]), whole.shape))
    if not len(crossed := np.flatnonzero(has_below & has_above)):
        return kept
    pieces, is_below = split(cells[crossed], heights[crossed])
    pieces = pieces._replace(rows=crossed[pieces.rows]).picked(np.flatnonzero(is_below))
    both = Pieces._make(map(np.concatenate, zip(kept, pieces, strict=True)))
    return both.picked(both.rows.argsort(kind="stable"))


def crossings(cells: Ints, heights: Floats) -> Pieces:
    """Return the segments in which triangles cross the plane, or the points at which segments do.

    Seen from above, a segment has the inside of its triangle's solid on its left.
    """
    rows, width = np.flatnonzero(_any(heights < 0) & _any(heights >= 0)), cells.shape[1]
    corners, is_lone_below = _with_crossings(cells[rows], heights[rows])
    found = (column[:, width : 2 * width - 1] for column in corners[1:])
    return Pieces(rows, *(np.where(is_lone_below[:, None], column[:, ::-1], column) for column in found))


def _with_crossings(cells: Ints, heights: Floats) -> tuple[Pieces, Bools]:
    """Return each primitive's turned corners followed by its crossings, and whether the first corner is below."""
    (count, width), is_below = cells.shape, heights < 0
    is_lone_below = is_below.sum(axis=1) == 1
    turned = ((is_below == is_lone_below[:, None]).argmax(axis=1)[:, None] + np.arange(width)) % width
    rows = np.arange(count)
    lone, other = (width * rows[:, None] + turned[:, each] for each in _EDGES[width].T)
    starts, ends = np.where(is_lone_below[:, None], (lone, other), (other, lone))
    low, high = heights.take(starts), heights.take(ends)
    shares = np.divide(low, low - high, out=np.zeros(low.shape), where=starts != ends)
    sides = np.column_stack([turned, np.tile([CUT, DIAGONAL], (count, 1))])
    return Pieces(rows, cells.take(starts), cells.take(ends), shares, sides), is_lone_below


def _any(flags: Bools) -> Bools:
    """numpy is slow to reduce along a short last axis."""
    found: Bools = np.logical_or.reduce(np.ascontiguousarray(flags.T))
    return found
