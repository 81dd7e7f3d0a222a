"""A costly, smooth function at every pixel, by cubic interpolation on a coarse lattice."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine3d.maths.arrays import Floats

_CELL = 8  # pixels from node to node
_WEIGHTS = np.vander(np.arange(_CELL) / _CELL, 4) @ np.linalg.inv(np.vander(np.arange(-1, 3), 4))
"""Lagrange's: those of the four nodes round each pixel of a cell."""


def tabulated(function: Callable[[Floats], Floats], first: Floats, size: tuple[int, int], tolerance: float) -> Floats:
    """Return the (2, h, w) values of a map of (..., 2) positions, at steps of 1 from the position `first`.

    A cell whose middle is off by more than `tolerance`, or that has NaN near it, is worked out pixel by pixel.
    """
    width, height = size
    lattice = np.dstack(np.meshgrid(*(np.arange(-_CELL, side + 2 * _CELL, _CELL) for side in size))) + first
    nodes, middles = (np.moveaxis(function(each), -1, 0) for each in (lattice, lattice[1:-2, 1:-2] + _CELL // 2))
    with np.errstate(all="ignore"):
        rows = (sliding_window_view(nodes, 4, axis=2) @ _WEIGHTS.T).reshape(2, len(lattice), -1)
        values: Floats = (_WEIGHTS @ sliding_window_view(rows, 4, axis=1).swapaxes(2, 3)).reshape(2, -1, rows.shape[2])
        is_close = np.abs(values[:, _CELL // 2 :: _CELL, _CELL // 2 :: _CELL] - middles) <= tolerance
    if not is_close.all():
        y, x = np.nonzero(~is_close.all(axis=0).repeat(_CELL, axis=0).repeat(_CELL, axis=1)[:height, :width])
        values[:, y, x] = function(np.column_stack([x, y]) + first).T
    return values[:, :height, :width]
