"""Indices that a text file gives, and that may be anything."""

import numpy as np

from engine3d.maths.arrays import Floats, Ints


def as_indices(values: Floats) -> Ints:
    """Return numbers as indices, with -1 for those that are none."""
    indices = values.astype(np.int32)
    indices[indices != values] = -1
    return indices


def rows_at(rows: Floats, indices: Ints, dtype: type = np.float32) -> Floats:
    """Return the rows at these indices, with NaN for an index that is out of range."""
    picked: Floats = np.full((*indices.shape, rows.shape[1]), np.nan, dtype)
    valid = (indices >= 0) & (indices < len(rows))
    picked[valid] = rows[indices[valid]]
    return picked
