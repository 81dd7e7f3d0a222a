"""What the viewer does with its time once the view is still."""

from __future__ import annotations

import time
from collections.abc import Generator
from typing import TYPE_CHECKING

from engine3d.maths.arrays import Bytes
from engine3d_tools.viewer.drawing import FINE_SAMPLES
from engine3d_tools.viewer.quality import LEVELS

if TYPE_CHECKING:
    from engine3d_tools.viewer.state import Viewer

_TURN = 1 / 60  # seconds after which input gets its turn


def draw_moving(viewer: Viewer) -> tuple[Bytes, float]:
    """Return the view at the level for motion, and the seconds that it took, from which the quality learns."""
    started, level = time.perf_counter(), viewer.quality.level
    colors = viewer.drawing.draw(level.shrink, viewer.moving_samples, level.occlusion, level.draft)
    viewer.quality.record(seconds := time.perf_counter() - started)
    return colors, seconds


class Refinement:
    """The work towards one fine picture, and then traced ones. It is done in short turns, until the view changes."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer, self._steps, self.is_done = viewer, self._work(viewer), False
        self._is_tracing = False

    def advance(self) -> Bytes | None:
        """Work for a turn, and return a better picture if that has made one. A light scene is finished at once."""
        end = time.perf_counter() + _TURN
        for colors in self._steps:
            if colors is not None or self._is_tracing or (self._viewer.quality.rank and time.perf_counter() > end):
                return colors
        self.is_done = True
        return None

    def drop(self) -> None:
        """Stop, and give the memory back now."""
        self._steps.close()

    def _work(self, viewer: Viewer) -> Generator[Bytes | None, None, None]:
        is_coarse = viewer.quality.level.shrink > 1
        for _ in LEVELS:  # find the level now, unseen, so that the next drag need not
            if viewer.quality.is_in_doubt:
                draw_moving(viewer)
                yield None
        if is_coarse:  # the fine picture is still far off
            yield from viewer.drawing.steps(1, 1, occlusion=False)
        for colors in viewer.drawing.steps(1, max(FINE_SAMPLES, viewer.moving_samples), occlusion=True):
            self.is_done = colors is not None and viewer.tracer is None
            yield colors
        if viewer.tracer is not None:
            self._is_tracing = True
            yield from viewer.tracer.steps()
