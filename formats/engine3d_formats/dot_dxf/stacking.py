"""Draw orders for what a block draws. Each order is another material, so one rises only where a fill is in the way."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d_formats.dot_dxf.parts import Primitives
from engine3d_formats.dot_dxf.sketch import Properties, Role

_MOST_CELLS = 512  # along each axis


class Items(NamedTuple):
    """Things that are drawn one over the other: lines, texts, fills and inserts."""

    turns: Ints
    boxes: Floats
    """(n, 2, 3)."""
    covers: Bools
    """Whether each is a fill, or has one in it."""
    pens: Ints
    """Fills of one pen that follow each other need no order among themselves."""
    heights: Ints
    """How many orders each takes up."""


def items_of(primitives: Primitives, pens: Sequence[Properties]) -> Items:
    """Return an item for each turn, but for the faces of bodies."""
    roles, corners = np.array([pen.role for pen in pens]), primitives.corners
    if corners.shape[1] == 3:
        corners = (primitives := primitives.picked((roles != Role.SURFACE)[primitives.pens])).corners
    starts = np.flatnonzero(np.diff(primitives.turns, prepend=-1))
    boxes = np.stack([ufunc.reduceat(ufunc.reduce(corners, axis=1), starts) for ufunc in (np.minimum, np.maximum)], 1)
    used = primitives.pens[starts]
    return Items(primitives.turns[starts], boxes, (roles == Role.FILL)[used], used, np.ones(len(starts), int))


def stacked(items: Items) -> Ints:
    """Return each item's order, from 1: a fill is above all earlier items that it meets, and those above earlier fills.

    Boxes are piled up from above on a grid whose lines are the fills' sides. A coarser grid only costs more orders.
    """
    orders = np.ones(len(items.turns), int)
    if not items.covers.any():
        return orders
    (left, right, width), (bottom, top, depth) = (_cells(items.boxes[..., axis], items.covers) for axis in (0, 1))
    of_fills, of_all = np.zeros((2, width, depth), np.int32)
    spans = list(zip(left.tolist(), right.tolist(), bottom.tolist(), top.tolist(), items.heights.tolist(), strict=True))
    kinds = [pen if covers else None for pen, covers in zip(items.pens.tolist(), items.covers.tolist(), strict=True)]
    for kind, run in groupby(np.argsort(items.turns).tolist(), kinds.__getitem__):
        rows, below = list(run), of_fills if kind is None else of_all
        floors = {span: int(below[span[0] : span[1], span[2] : span[3]].max()) for span in {spans[row] for row in rows}}
        orders[rows] = [floors[spans[row]] + 1 for row in rows]
        for (x0, x1, y0, y1, height), floor in floors.items():
            for pile in (of_all,) if kind is None else (of_all, of_fills):
                np.maximum(pile[x0:x1, y0:y1], floor + height, out=pile[x0:x1, y0:y1])
    return orders


def _cells(ranges: Floats, covers: Bools) -> tuple[Ints, Ints, int]:
    """Return where each of (n, 2) ranges starts and ends, and the number of cells.

    Fills that only touch share no cell. Lines have a width, so they reach into the cells on both sides of a grid line.
    """
    lines = np.unique(ranges[covers])
    lines = lines[:: len(lines) // _MOST_CELLS + 1]
    before, after = (np.searchsorted(lines, ranges, side) for side in ("left", "right"))
    starts = np.where(covers, after[:, 0], before[:, 0])
    return starts, np.maximum(np.where(covers, before[:, 1], after[:, 1]), starts) + 1, len(lines) + 1
