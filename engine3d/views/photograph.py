"""From a view's settings to a path-traced `Picture`."""

import math
from functools import cached_property
from time import perf_counter
from typing import TYPE_CHECKING

from engine3d import checks
from engine3d.pipeline.exposure.film import Exposure
from engine3d.pipeline.geometry import draw_geometry
from engine3d.pipeline.render import Images
from engine3d.pipeline.snapshot import Request, take_snapshot
from engine3d.pipeline.steps import Steps
from engine3d.pipeline.timing import Stopwatch
from engine3d.progress import progress_bar
from engine3d.scene.world import TWorld
from engine3d.views.picture import Picture
from engine3d.views.rendering import finished_picture
from engine3d.views.tracing import Tracing, lens_of

if TYPE_CHECKING:
    from engine3d.views.camera import TCamera

_MARKS = 100  # of the progress bar


class Photograph:
    """A traced picture in the making. It shows the world as it is now, but for the overlays."""

    def __init__(
        self,
        camera: "TCamera",
        world: TWorld,
        frame: float,
        tracing: Tracing,
        shadows: bool | None,
        owner: object = None,
    ) -> None:
        """The trees of the meshes are kept for as long as their `owner` lives, which by default is the world."""
        self._world, self._tracing = checks.named("world", checks.instance_of(TWorld), world), tracing
        request = Request(False, checks.named("shadows", checks.optional(checks.flag), shadows), traced=True)
        self._watch = watch = Stopwatch()
        self._snapshot = take_snapshot(world, frame, camera.projection(frame), request)
        watch.lap("flatten")
        lens = lens_of(tracing, camera.at(frame).distance, lambda: draw_geometry(self._snapshot, ["depth"])["depth"])
        self._owner, self._lens = world if owner is None else owner, lens

    @cached_property
    def exposure(self) -> Exposure:
        """Making it builds trees, and may compile. It never reads the world, so any thread can make and develop it."""
        seed, bounces = self._tracing.seed, self._tracing.bounces
        return Exposure(self._snapshot, self._owner, self._watch, seed=seed, bounces=bounces, **self._lens)

    def taken(self, progress: bool) -> Picture:
        """Add samples until the settings say to stop, and return the picture."""
        exposure = self.exposure  # before the clock starts
        most, seconds, start = self._tracing.most_samples, self._tracing.seconds or math.inf, perf_counter()
        with progress_bar("tracing", _MARKS, checks.named("progress", checks.flag, progress)) as advance:
            marks = 0
            for _ in exposure.add(most) if seconds == math.inf else self._until(start + seconds):
                share = min(max(exposure.progress / most, (perf_counter() - start) / seconds), 1)
                while marks + 1 <= share * _MARKS:
                    marks += 1
                    advance()
        return self.picture_of(exposure.developed(self._tracing.denoise))

    def _until(self, deadline: float) -> Steps[None]:
        """Every pixel gets as many samples as every other, so a pass is begun only if there is time to finish it."""
        exposure, start, count = self.exposure, perf_counter(), 1
        while count > 0:
            yield from exposure.add(count)
            in_time = (deadline - (now := perf_counter())) * exposure.samples / (now - start)
            count = min(self._tracing.most_samples - exposure.samples, exposure.samples, math.floor((in_time + 1) / 2))

    def picture_of(self, images: Images) -> Picture:
        """Return the picture of the exposure's developed images."""
        return finished_picture(self._world, self._snapshot, images, self._watch, self.exposure.samples)
