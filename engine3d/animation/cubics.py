"""Hermite curves whose slopes are given with the keys, as in glTF."""

from collections.abc import Sequence

import numpy as np

from engine3d.animation.track import Track
from engine3d.maths.arrays import Bools, Floats, Ints, unit

_NO_ROTATION = 1e-12  # a quaternion this short is only rounding


def departures(tracks: Sequence[Track], changes: Floats, gaps: Floats, following: Ints) -> tuple[Floats, Floats]:
    """Return how far the given slopes depart from the straight line's, at the start and the end of each stretch."""
    width = changes.shape[1]
    slopes = np.concatenate(
        [np.zeros((len(track.frames), 2, width)) if track.slopes is None else track.slopes for track in tracks]
    )
    return slopes[:, 1] * gaps[:, None] - changes, changes - slopes[following, 0] * gaps[:, None]


class CubicRotations:
    """The `cubic` stretches among rotations. Each of the four numbers has its own curve, so signs matter."""

    def __init__(self, cubic: Bools, starts: Floats, changes: Floats, leaving: Floats, arriving: Floats) -> None:
        self._cubic, self._tables = cubic, (starts, changes, leaving, arriving)

    def fill_in(self, rotations: Floats, keys: Ints, progress: Floats) -> None:
        """Replace those `rotations` that lie in cubic stretches. Each is a share `progress` of the way from its key."""
        rows = np.flatnonzero(self._cubic[keys])
        start, change, leaving, arriving = (table.take(keys[rows], axis=0) for table in self._tables)
        u = progress[rows]
        values = start + u * (change + (1 - u) * ((1 - u) * leaving + u * arriving))
        # Half way from q to -q there can be nothing left to normalise.
        rotations[rows] = unit(np.where(np.abs(values).max(axis=1, keepdims=True) > _NO_ROTATION, values, start))
