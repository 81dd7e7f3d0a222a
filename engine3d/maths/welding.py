"""Finding equal things: points that coincide within rounding, and rows that are exactly the same."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Floats, Ints

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
SAMPLE = 4096  # about so many points decide the size of a cell
STRAYS = 8  # one in so many, at each end of an axis, is left out of the extent
LEAST_EXTENT = 1e-100
SINGLE_BITS, DOUBLE_BITS = 21, 36  # a cell is so many halvings of the extent, for float32 and for float64


def weld(points: Floats) -> Ints:
    """Return, for each of (n, 3) points, the index of the first point at the same place, give or take rounding."""
    if not len(points):
        return np.empty(0, np.intp)
    cell = _cell_size(points)
    # Adding 0 turns -0 into 0, so that equal numbers have equal bits.
    return first_alike(*((np.rint(axis.astype(np.float64) / cell) + 0.0).view(np.int64) for axis in points.T))


def _cell_size(points: Floats) -> float:
    """Return a length just above the points' rounding errors. It goes by the bulk of them, so strays do no harm."""
    ordered = np.sort(points[:: 1 + len(points) // SAMPLE].astype(np.float64), axis=0)
    strays = len(ordered) // STRAYS
    extent = float((ordered[-1 - strays] - ordered[strays]).max())
    bits = SINGLE_BITS if points.dtype == np.float32 else DOUBLE_BITS
    return math.ldexp(1.0, math.frexp(max(extent, LEAST_EXTENT))[1] - bits)


def distinct_rows(rows: NDArray[Any]) -> tuple[Ints, Ints]:
    """Return where each distinct row first appears, in that order, and for every row its place in that list."""
    # Adding 0 turns -0 into 0, so that equal numbers have equal bits.
    first_of = first_alike(*((column + 0).view(f"i{rows.itemsize}") for column in rows.T))
    is_first = first_of == np.arange(len(rows))
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[first_of]


def first_alike(*columns: Ints) -> Ints:
    """Return, for each row of some equally long int64 columns, the index of the first row equal to it."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes ^= column.astype(np.int64, copy=False).view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= _SCRAMBLE
    hashes >>= np.uint64(len(hashes).bit_length() + 1)
    ordered, rows = sort_numbered(hashes.view(np.int64))
    starts = np.flatnonzero(np.diff(ordered, prepend=-1))
    first = np.empty(len(rows), np.intp)
    first[rows] = rows[starts].repeat(np.diff(starts, append=len(rows)))
    # The few rows that share no more than a hash with an earlier one are settled the slow way.
    clashes = np.flatnonzero(np.logical_or.reduce([column != column[first] for column in columns]))
    if not len(clashes):
        return first
    table = np.column_stack([column[clashes] for column in columns])
    _, heads, groups = np.unique(table, axis=0, return_index=True, return_inverse=True)
    first[clashes] = clashes[heads][groups.ravel()]
    return first


def sort_numbered(keys: Ints) -> tuple[Ints, Ints]:
    """Return the keys in order, and the row of each. With the row in a key's low bits, this far outruns `argsort`."""
    bits = len(keys).bit_length()
    packed = keys << bits | np.arange(len(keys))
    packed.sort()
    return packed >> bits, packed & ((1 << bits) - 1)
