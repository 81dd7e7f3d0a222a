"""Many paths evaluated at once."""

from collections.abc import Sequence

import numpy as np

from engine3d.animation.curves import Curves
from engine3d.animation.path import CHANNELS, TPath
from engine3d.maths.arrays import Floats, Ints


class PathBank:
    """The paths of a list of nodes, as they are now, each delayed by its offset. A node without one has None."""

    def __init__(self, paths: Sequence[TPath | None], offsets: Sequence[float]) -> None:
        tracks_of = {path: path.tracks for path in dict.fromkeys(paths) if path is not None}
        self._channels: dict[str, tuple[Curves, Ints, Ints, Floats]] = {}
        for channel in {channel for tracks in tracks_of.values() for channel in tracks}:
            keyed = [path for path, tracks in tracks_of.items() if channel in tracks]
            index_of: dict[TPath | None, int] = {path: index for index, path in enumerate(keyed)}
            indices = np.array([index_of.get(path, -1) for path in paths])
            rows = np.flatnonzero(indices >= 0)
            curves = Curves([tracks_of[path][channel] for path in keyed])
            self._channels[channel] = curves, rows, indices[rows], np.array(offsets, np.float64)[rows]

    def sample(self, channel: str, frame: float) -> tuple[Ints, Floats]:
        """Return which nodes' paths key `channel`, and a row of values at `frame` for each of them."""
        if channel not in self._channels:
            return np.empty(0, np.intp), np.empty((0, CHANNELS[channel][0]))
        curves, rows, indices, offsets = self._channels[channel]
        return rows, curves.sample(frame - offsets, indices)
