"""Many paths evaluated at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from operator import attrgetter

import numpy as np
from numpy.typing import ArrayLike

from engine3d.animation.curves import Curves
from engine3d.animation.path import TPath
from engine3d.animation.track import Track
from engine3d.maths.arrays import Floats, Ints


class _PathCurves:
    """The curves of some paths as they are now, by channel and width, with each path's track by its revision."""

    def __init__(self, paths: Iterable[TPath]) -> None:
        tracks_of = {path.revision: path.tracks for path in paths}
        self.revisions = set(tracks_of)
        alike: dict[tuple[str, int], dict[object, Track]] = defaultdict(dict)
        for revision, tracks in tracks_of.items():
            for channel, track in tracks.items():
                alike[channel, track.values.shape[1]][revision] = track
        self.channels = [
            (channel, Curves(list(keyed.values())), {each: index for index, each in enumerate(keyed)})
            for (channel, _), keyed in alike.items()
        ]


class PathBank:
    """The paths of a list of nodes, as they are now, each delayed by its offset. A node without one has None.

    Most curves are taken from the `earlier` bank. Those of the few paths that it lacks are kept beside them.
    """

    def __init__(self, paths: Sequence[TPath | None], offsets: ArrayLike, earlier: "PathBank | None" = None) -> None:
        tokens, delays = [path and path.revision for path in paths], np.asarray(offsets, np.float64)
        distinct = {path.revision: path for path in paths if path is not None}
        self._paths, self._revisions = list(distinct.values()), list(distinct)
        main = earlier._main if earlier else _PathCurves(())
        added = [distinct[token] for token in distinct.keys() - main.revisions]
        if 8 * len(added) > len(main.revisions) or 2 * len(distinct) < len(main.revisions):
            main, added = _PathCurves(self._paths), []
        self._main: _PathCurves = main
        self._channels: dict[str, list[tuple[Curves, Ints, Ints, Floats]]] = {}
        for part in (main, _PathCurves(added)):
            for channel, curves, track_of in part.channels:
                tracks = np.fromiter(map(track_of.get, tokens, repeat(-1)), np.intp, len(tokens))
                if len(rows := np.flatnonzero(tracks >= 0)):
                    self._channels.setdefault(channel, []).append((curves, rows, tracks[rows], delays[rows]))

    def is_current(self) -> bool:
        """Tell whether no path has been edited since."""
        return list(map(attrgetter("revision"), self._paths)) == self._revisions

    def samples(self, channel: str, frame: float) -> Iterator[tuple[Ints, Floats]]:
        """Yield, some at a time, the nodes whose paths key `channel`, and a row of values at `frame` for each."""
        for curves, rows, tracks, offsets in self._channels.get(channel, ()):
            yield rows, curves.sample(frame - offsets, tracks)
