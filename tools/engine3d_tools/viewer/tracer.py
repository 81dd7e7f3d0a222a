"""Path-tracing the still view."""

from __future__ import annotations

import time
import warnings
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from engine3d import Picture, TCamera
from engine3d.maths.arrays import Bytes
from engine3d.pipeline.steps import Steps
from engine3d.views.tracing import USUAL_SAMPLES, Tracing
from engine3d_tools.failures import cause_of
from engine3d_tools.viewer.background import in_background

if TYPE_CHECKING:
    from engine3d.views.photograph import Photograph
    from engine3d_tools.viewer.state import Viewer

MOST_SAMPLES = 1024
_FIRST_SHOWN = 8  # samples: with fewer, the drawn picture looks better
_BETWEEN_STATUSES = 16  # samples, at the most
_BETWEEN_PICTURES, _STEP = 0.3, 1 / 60  # seconds
_LEAST_SAVED_HEIGHT = 360  # a terminal's picture is no screenshot


class Tracer:
    """One exhibit's path tracer, while that is switched on. The trees of the meshes are kept for as long as it is."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer, self._owes_screenshot = viewer, False
        self.forget()

    def forget(self) -> None:
        """Let go of a view that has changed."""
        self.picture: Picture | None = None
        """The one that shows, without marks."""
        self.status = "traced when paused" if self._viewer.playback.playing else "traced when still"

    def save(self) -> str:
        """Save the traced picture, or start on one if there is none fit for that. Return what to tell the user."""
        viewer = self._viewer
        if self.picture is not None and self.picture.size[1] >= _LEAST_SAVED_HEIGHT:
            return viewer.drawing.write(self.picture, viewer.drawing.camera_for(viewer.size))
        self._owes_screenshot = True
        viewer.touch()
        return "tracing the screenshot: keep the view still"

    def steps(self) -> Iterator[Bytes | None]:
        """Yield None after each short step, and now and then a better view."""
        try:
            if self._owes_screenshot:
                self._owes_screenshot = False
                yield from self._screenshot()
            yield from self._views()
        except Exception as error:  # the drawn picture still serves
            self.status, self._viewer.message = "not traced", f"cannot trace: {cause_of(error)}"

    def _views(self) -> Iterator[Bytes | None]:
        """A picture is shown when the samples have doubled, since less makes little difference."""
        drawing, due, shown_at = self._viewer.drawing, _FIRST_SHOWN, -_BETWEEN_PICTURES
        photograph = yield from self._photograph(camera := drawing.camera_for(self._viewer.size))
        while (samples := photograph.exposure.samples) < MOST_SAMPLES:
            yield from self._expose(photograph, min(due, MOST_SAMPLES), "tracing", MOST_SAMPLES)
            if (due := 2 * due) > MOST_SAMPLES or not samples or time.perf_counter() > shown_at + _BETWEEN_PICTURES:
                self.picture = yield from _picture_of(photograph)
                yield drawing.shown(self.picture, camera)
                shown_at = time.perf_counter()
        self.status = f"traced: {samples:,} samples"

    def _screenshot(self) -> Steps[None]:
        drawing = self._viewer.drawing
        photograph = yield from self._photograph(camera := drawing.screenshot_camera())
        yield from self._expose(photograph, USUAL_SAMPLES, "tracing the screenshot", USUAL_SAMPLES)
        self._viewer.message = drawing.write((yield from _picture_of(photograph)), camera)

    def _photograph(self, camera: TCamera) -> Steps[Photograph]:
        self.status = "preparing to trace"
        yield  # so that it is said first
        from engine3d.views.photograph import Photograph  # most viewers do without

        viewer = self._viewer
        with warnings.catch_warnings(record=True, action="always") as notes:
            shadows = viewer.inspection.styling.traced_shadows
            photograph = Photograph(camera, viewer.world, viewer.frame, Tracing(), shadows, owner=self)
        if notes:
            viewer.message = "; ".join(dict.fromkeys(str(note.message) for note in notes))
        yield from in_background(lambda: photograph.exposure, _STEP)
        return photograph

    def _expose(self, photograph: Photograph, samples: int, doing: str, goal: int) -> Steps[None]:
        exposure = photograph.exposure
        while True:
            self.status = f"{doing}: {exposure.samples:,}/{goal:,} samples"
            if not (left := samples - exposure.samples):
                return
            yield from exposure.add(min(max(exposure.samples, 2), _BETWEEN_STATUSES, left), _STEP)


def _picture_of(photograph: Photograph) -> Steps[Picture]:
    return photograph.picture_of((yield from in_background(partial(photograph.exposure.developed, True), _STEP)))
