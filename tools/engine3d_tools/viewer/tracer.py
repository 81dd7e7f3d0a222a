"""Path-tracing the still view."""

from __future__ import annotations

import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from engine3d import Picture, TCamera, TWorld
from engine3d.maths.arrays import Bytes
from engine3d.pipeline.steps import Steps
from engine3d.views.tracing import USUAL_SAMPLES, Tracing
from engine3d_tools.failures import cause_of
from engine3d_tools.staging.setting import let_light_in, unseen_shells
from engine3d_tools.viewer.background import in_background
from engine3d_tools.viewer.exhibit import Exhibit
from engine3d_tools.viewer.inspection.overrides import Overrides

if TYPE_CHECKING:
    from engine3d.views.photograph import Photograph
    from engine3d_tools.viewer.state import Viewer

_MOST_SAMPLES = 1024
_FIRST_SHOWN = 8  # samples: with fewer, the drawn picture looks better
_BETWEEN_STATUSES = 16  # samples, at the most
_BETWEEN_PICTURES, _STEP = 0.3, 1 / 60  # seconds
_LEAST_SAVED_HEIGHT = 360  # a terminal's picture is no screenshot


class Tracer:
    """One exhibit's path tracer, while that is switched on. The trees of the meshes are kept for as long as it is."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer, self._tracing = viewer, viewer.exhibit.look.tracing or Tracing()
        self._owes_screenshot = False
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
        drawing, most = self._viewer.drawing, self._tracing.samples or _MOST_SAMPLES
        photograph = yield from self._photograph(camera := drawing.camera_for(self._viewer.size))
        end = time.perf_counter() + (self._tracing.seconds or math.inf)
        due, earliest, is_done = _FIRST_SHOWN, -math.inf, False  # the next picture's samples, and its time
        while not is_done:
            samples = yield from self._pass(photograph, "tracing", most)
            is_done = samples == most or time.perf_counter() > end
            if is_done or (samples >= due and time.perf_counter() >= earliest):
                self.picture = yield from self._developed(photograph)
                self.status = f"traced: {samples:,} samples" if is_done else self.status
                yield drawing.shown(self.picture, camera)
                due, earliest = 2 * samples, time.perf_counter() + _BETWEEN_PICTURES

    def _screenshot(self) -> Steps[None]:
        drawing, most = self._viewer.drawing, self._tracing.samples or USUAL_SAMPLES
        try:
            photograph = yield from self._photograph(camera := drawing.screenshot_camera())
            while photograph.exposure.samples < most:
                yield from self._pass(photograph, "tracing the screenshot", most)
            self._viewer.message = drawing.write((yield from self._developed(photograph)), camera)
        except GeneratorExit:
            self._viewer.message = "the screenshot was interrupted, and is not saved"
            raise

    def _photograph(self, camera: TCamera) -> Steps[Photograph]:
        self.status = "preparing to trace"
        yield  # so that it is said first
        from engine3d.views.photograph import Photograph  # most viewers do without

        viewer, shadows = self._viewer, self._viewer.inspection.styling.shadows
        if shadows is None and viewer.exhibit.look.classic:  # outside the studio all lights cast, as in `camera.trace`
            shadows = True
        with (
            _relit(viewer.exhibit, camera, viewer.frame) as world,
            warnings.catch_warnings(record=True, action="always") as notes,
        ):
            photograph = Photograph(camera, world, viewer.frame, self._tracing, shadows, owner=self)
        if notes:
            viewer.message = "; ".join(dict.fromkeys(str(note.message) for note in notes))
        yield from in_background(lambda: photograph.exposure, _STEP)
        return photograph

    def _pass(self, photograph: Photograph, doing: str, most: int) -> Steps[int]:
        """Add some samples, and return how many there are."""
        exposure = photograph.exposure
        self.status = f"{doing}: {exposure.samples:,}/{most:,} samples"
        yield from exposure.add(min(max(exposure.samples, 2), _BETWEEN_STATUSES, most - exposure.samples), _STEP)
        return exposure.samples

    def _developed(self, photograph: Photograph) -> Steps[Picture]:
        images = yield from in_background(partial(photograph.exposure.developed, self._tracing.denoise), _STEP)
        return photograph.picture_of(images)


@contextmanager
def _relit(exhibit: Exhibit, camera: TCamera, frame: float) -> Iterator[TWorld]:
    """Within the block, a copy of the world is lit for the path tracer. It shares its objects with the world."""
    lights, changes = [light for light in exhibit.world.lights if light not in exhibit.fills], Overrides()
    world = exhibit.world.replace(lights=lights, **exhibit.when_traced)
    try:
        if exhibit.fills:  # so the studio's environment lights it
            let_light_in(world, unseen_shells(world, camera, frame), changes.lay)
        yield world
    finally:
        changes.lift_all()
