"""How much a moving picture must do without, to be drawn in time."""

import math
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Floats
from engine3d.pipeline.draft import Draft


class Level(NamedTuple):
    """One way to draw a moving picture."""

    usual_cost: float
    shrink: float = 1.0
    """How many times coarser than the screen it is, along each side."""
    occlusion: bool = False
    draft: Draft | None = None


_ROUGH = Draft(sparse_shading=True, rough=True)
LEVELS = (
    Level(100, occlusion=True),
    Level(65),
    Level(45, draft=Draft()),
    Level(27, draft=Draft(sparse_shading=True)),
    Level(20, draft=_ROUGH),
    *(Level(cost, shrink, draft=_ROUGH) for shrink, cost in ((1.25, 15), (1.5, 12), (2, 8), (3, 5), (4, 4))),
)

_PERIOD = 1 / 30
# The share of a frame's time that each level may take. The finer ones keep a margin, since leaving them loses little.
_ALLOWED = np.array([1.0 if level.draft == _ROUGH else 0.9 for level in LEVELS])
_FAR_TOO_SLOW, _ENOUGH, _AMPLE, _TRIFLING = 1.15, 0.95, 0.85, 0.5  # loads: a level's cost over the time allowed
_LAGGING = 5  # frames that are a little too slow, before a level is left
_STEADY = 60  # frames with ample time for a finer level, before it is taken
_WORTH_IT = 1.2  # how many times quicker a coarser level must be, if none is quick enough
_ANOTHER_SCENE = 1.5  # a change in cost after which the other levels must be measured anew


class Quality:
    """Chooses the finest level that holds 30 frames a second.

    It judges a level by the quicker of two frames, so one stall, as when a mode compiles, changes nothing. What the
    other levels would cost follows from how they compared when it last went between them.
    """

    def __init__(self) -> None:
        self.rank = 0
        """The place in `LEVELS` of the one in use."""
        self._seconds = deque[float](maxlen=_STEADY)  # of the last frames at that level
        self._measured: dict[int, float] = {}  # seconds by rank, all for much the same view
        self._is_on_trial = False
        self._chores = deque([0.0] * 3, maxlen=3)  # the seconds spent besides drawing, before each frame
        self._time_for_drawing = _PERIOD

    @property
    def level(self) -> Level:
        """How to draw the next moving picture."""
        return LEVELS[self.rank]

    @property
    def is_in_doubt(self) -> bool:
        """Whether one more frame may well change the level."""
        *_, before, last = 0.0, 0.0, *self._seconds
        return self._is_on_trial or before <= _ALLOWED[self.rank] * self._time_for_drawing < last

    @contextmanager
    def chore(self) -> Iterator[None]:
        """Count a block towards the next frame. It goes by processor time: a wait for the display is no work."""
        clock, processor = time.perf_counter(), time.process_time()
        yield
        self._chores[-1] += min(time.perf_counter() - clock, time.process_time() - processor)

    def begin_frame(self) -> None:
        """See what time the chores leave. Where they take most of a frame, it is no use to skimp on the drawing."""
        chores = median(self._chores)
        self._time_for_drawing = max(_PERIOD - chores, chores)
        self._chores.append(0.0)

    def record(self, seconds: float) -> None:
        """Note how long a moving picture took to draw, and choose the level of the next."""
        self._seconds.append(seconds)
        if len(self._seconds) < 2:
            return
        cost = min(seconds, self._seconds[-2])
        rank = self._choice(cost, self._ratios(cost))
        self._is_on_trial = rank != self.rank
        if self._is_on_trial:
            change = cost / self._measured[self.rank]
            self._measured = {each: known * change for each, known in self._measured.items()}
            self.rank = rank
            self._seconds.clear()

    def _ratios(self, cost: float) -> Floats:
        """Return what each level should cost, over the one in use. Those not measured go by their neighbours."""
        if self._is_on_trial:
            self._measured[self.rank] = cost
        elif not cost / _ANOTHER_SCENE < self._measured.get(self.rank, math.inf) < cost * _ANOTHER_SCENE:
            self._measured = {self.rank: cost}
        usual, ranks = np.array([level.usual_cost for level in LEVELS]), sorted(self._measured)
        surprises = np.log([self._measured[rank] / usual[rank] for rank in ranks])
        costs: Floats = usual * np.exp(np.interp(range(len(LEVELS)), ranks, surprises))
        return costs / float(costs[self.rank])

    def _choice(self, cost: float, ratios: Floats) -> int:
        """Go coarser as far as need be; and finer only with room to spare, so that levels do not flicker."""
        loads = ratios * cost / (_ALLOWED * self._time_for_drawing)

        def finest_within(most: float) -> int:
            return next((rank for rank, load in enumerate(loads) if load <= most), self.rank)

        if (load := loads[self.rank]) > 1:
            is_lagging = min(list(self._seconds)[-_LAGGING:]) * load / cost > 1
            if not (is_lagging or load > _FAR_TOO_SLOW):
                return self.rank
            return finest_within(_ENOUGH if loads.min() <= _ENOUGH else _WORTH_IT * loads.min())
        most = _AMPLE if self._is_on_trial else _TRIFLING
        if len(self._seconds) == _STEADY:
            most = max(most, _AMPLE * cost / float(np.quantile(self._seconds, 0.9)))
        return min(finest_within(most), self.rank)
