"""Where a picture's time went."""

from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine3d.pipeline import threads
from engine3d.pipeline.layout.context import TILE_STAGES


class Timing(NamedTuple):
    """Seconds. The first five are on the clock, and the last three are summed over the threads."""

    elapsed: float
    serial: float
    """The part of that in which no other thread could have helped."""
    longest_task: float
    """The most that one thread needed for one task of drawing: more cores cannot bring a picture below it."""
    flatten: float
    bin: float
    rasterise: float
    shade: float
    resolve: float


class Stopwatch:
    """Takes a picture's times as it is drawn, in a few microseconds. They are added up only when asked for."""

    def __init__(self) -> None:
        self._start = self._last = perf_counter()
        self._shared = -threads.shared_seconds()
        self._laps = {"flatten": 0.0, "bin": 0.0, "draw": 0.0}
        self._drawn: list[tuple[NDArray[Any], float]] = []

    def lap(self, stage: str) -> None:
        """Put the time since the last lap down to a stage."""
        before, self._last = self._last, perf_counter()
        self._laps[stage] += self._last - before

    def drew(self, tasks: NDArray[Any], seconds: float) -> None:
        """Note some finished `TILE_TASK`s, whose ticks took the threads that long in all."""
        self._drawn.append((tasks, seconds))
        self.lap("draw")

    def stop(self) -> None:
        """Say that the picture is finished."""
        self._last = perf_counter()
        self._shared += threads.shared_seconds()

    def timing(self) -> Timing:
        """Add it all up."""
        tasks = [np.zeros((1, len(TILE_STAGES)))]
        for drawn, seconds in self._drawn:
            ticks = np.column_stack([drawn["ticks"][stage] for stage in TILE_STAGES])
            tasks.append(ticks * (seconds / max(ticks.sum(), 1)))
        each, elapsed = np.concatenate(tasks), self._last - self._start
        longest, laps = float(each.sum(axis=1).max()), self._laps
        return Timing(
            elapsed, elapsed - self._shared, longest, laps["flatten"], laps["bin"], *each.sum(axis=0).tolist()
        )
