"""The pictures of one exhibit."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine3d import ModeError, Picture, TCamera
from engine3d.maths.arrays import Bytes
from engine3d.pipeline.draft import Draft
from engine3d.pipeline.steps import Steps, finished
from engine3d.views.stepwise import render_in_steps
from engine3d_tools.failures import cause_of
from engine3d_tools.staging.finishes import has_classic_surfaces
from engine3d_tools.staging.proofs import best_background
from engine3d_tools.viewer.marks import draw_marks
from engine3d_tools.viewer.navigator import drawable

if TYPE_CHECKING:
    from engine3d_tools.viewer.state import Viewer

FINE_SAMPLES = 4
_LEAST_SCREENSHOT_HEIGHT = 720


class Drawing:
    """Draws what a viewer shows, at any size and quality."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer, self._own_background = viewer, viewer.world.background
        self._suited_mode: str | None = None
        self._picture: Picture | None = None

    @property
    def coverage(self) -> Bytes:
        """The last picture's alpha: 0 where only the background shows."""
        return np.zeros(self._viewer.size[::-1], np.uint8) if self._picture is None else self._picture.alpha

    def camera_for(self, size: tuple[int, int]) -> TCamera:
        """Return the camera that draws the view in so many pixels."""
        viewer = self._viewer
        visibility = "z_sort" if viewer.z_sort else "z_buffer"
        pixel_aspect = viewer.aspect * size[1] / size[0]
        return drawable(viewer.navigator.posed().replace(size=size, pixel_aspect=pixel_aspect, visibility=visibility))

    def draw(self, shrink: float, samples: int, occlusion: bool, draft: Draft | None = None) -> Bytes:
        """Return the view, `shrink` times coarser than the screen."""
        return next(colors for colors in self.steps(shrink, samples, occlusion, draft) if colors is not None)

    def steps(self, shrink: float, samples: int, occlusion: bool, draft: Draft | None = None) -> Iterator[Bytes | None]:
        """Yield None after each short step of drawing that, and then the view."""
        viewer = self._viewer
        width, height = (max(round(side / shrink), 1) for side in viewer.size)
        camera = self.camera_for((width, height))
        try:
            self._suit_mode(camera)
            picture = yield from self._render(camera, samples, occlusion, draft)
            self._picture = self._marked(picture, camera, antialias=samples > 1)
        except ModeError as error:
            if viewer.modes.name is None:
                raise
            viewer.modes.step(1)  # a plug-in's broken mode must not end the viewer, nor bar the way to the next
            viewer.message = str(error)
            yield from self.steps(shrink, samples, occlusion, draft)
        else:
            yield self._with_inset(self._picture.color, camera)

    def shown(self, picture: Picture, camera: TCamera) -> Bytes:
        """Return the view that a traced picture makes. The picture stays as it is."""
        self._picture = self._marked(_copy_of(picture), camera)
        return self._with_inset(self._picture.color, camera)

    def screenshot_camera(self) -> TCamera:
        """Return the camera that draws the view in enough pixels, and square ones."""
        height = max(self._viewer.size[1], _LEAST_SCREENSHOT_HEIGHT)
        return self.camera_for((max(round(height * self._viewer.aspect), 1), height)).replace(pixel_aspect=1)

    def save(self) -> str:
        """Save the view, antialiased or traced. Return what to tell the user."""
        if self._viewer.tracer is not None and not self._viewer.playback.playing:
            return self._viewer.tracer.save()
        return self.write(finished(self._render(camera := self.screenshot_camera(), FINE_SAMPLES, True)), camera)

    def write(self, picture: Picture, camera: TCamera) -> str:
        """Save a picture with its marks, under a new name in the current folder. Return what to tell the user."""
        stem = "".join(letter if letter.isalnum() else "_" for letter in Path(self._viewer.exhibit.title).stem)
        path = next(path for count in itertools.count(1) if not (path := Path(f"{stem}-{count:03}.png")).exists())
        try:
            self._marked(_copy_of(picture), camera).save(path)
        except OSError as error:
            return cause_of(error)
        return f"saved {path}"

    def _render(self, camera: TCamera, samples: int, occlusion: bool, draft: Draft | None = None) -> Steps[Picture]:
        viewer, styling = self._viewer, self._viewer.inspection.styling
        return render_in_steps(
            camera,
            viewer.world,
            viewer.frame,
            samples=samples,
            shadows=styling.shadows,
            occlusion=occlusion and styling.occludes,
            draft=draft,
        )

    def _marked(self, picture: Picture, camera: TCamera, antialias: bool = True) -> Picture:
        viewer = self._viewer
        draw_marks(picture, viewer.world, camera, viewer.frame, viewer.inspection, viewer.shows_status, antialias)
        return picture

    def _with_inset(self, colors: Bytes, camera: TCamera) -> Bytes:
        if self._viewer.inset is not None:
            inset = self._viewer.inset(camera)
            height, width = np.minimum(colors.shape[:2], inset.shape[:2])
            colors[:height, -width:] = inset[:height, :width]
        return colors

    def _suit_mode(self, camera: TCamera) -> None:
        """Keep the model in sight as modes change: only `pbr` sees the environment, and white wire is lost on white."""
        exhibit, mode, frames = self._viewer.exhibit, self._viewer.modes.name, [self._viewer.frame]
        if self._suited_mode == mode:
            return
        world, fills, is_own = exhibit.world, exhibit.fills, mode in (None, "pbr")
        if fills:
            needed = fills if not is_own or has_classic_surfaces(world) else ()
            world.lights = [*(each for each in world.lights if each not in fills), *needed]
        if exhibit.free_background and mode == "hidden_line":
            world.background = "white"
        elif exhibit.free_background:
            world.background = self._own_background if is_own else best_background(world, camera, frames, framed=True)
        self._suited_mode = mode


def _copy_of(picture: Picture) -> Picture:
    twin = copy.copy(picture)
    twin.color, twin.alpha = picture.color.copy(), picture.alpha.copy()
    return twin
