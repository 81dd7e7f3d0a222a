"""What `show` returns."""

from typing import NamedTuple

from engine3d import T3DObject, TCamera
from engine3d.maths.arrays import Floats
from engine3d_formats.frames import Z_UP_FROM
from engine3d_tools.viewer.state import Viewer


class _Seen(NamedTuple):
    camera: TCamera
    frame: float
    picked: T3DObject | None
    points: Floats


class Viewing:
    """What the user has looked at and clicked. Once closed, it keeps the last of that, and lets go of the world."""

    def __init__(self, viewer: Viewer, originals: dict[T3DObject, T3DObject]) -> None:
        self._viewer: Viewer | None = viewer
        self._originals, self._title = originals, viewer.exhibit.title

    @property
    def camera(self) -> TCamera:
        """A still copy of the camera looked through, of the picture's size."""
        return self._seen().camera

    @property
    def frame(self) -> float:
        """The frame shown."""
        return self._seen().frame

    @property
    def picked(self) -> T3DObject | None:
        """The object last clicked: the user's own, though a copy is shown."""
        return self._seen().picked

    @property
    def points(self) -> Floats:
        """The point that was clicked, or the two that are measured between, as (n, 3)."""
        return self._seen().points

    def close(self) -> None:
        """Stop showing. In a notebook, a still takes the picture's place."""
        if self._viewer is not None:
            self._seen()
            self._viewer.close()
            self._viewer, self._originals = None, {}

    def _seen(self) -> _Seen:
        """Return it all by the world's own axes, whichever the viewer has turned up."""
        if (viewer := self._viewer) is not None:
            inspection, camera = viewer.inspection, viewer.drawing.camera_for(viewer.size)
            if inspection.switches.up != "z":
                camera.matrix = Z_UP_FROM[inspection.switches.up].T @ camera.matrix
            picked = viewer.picked and self._originals.get(viewer.picked, viewer.picked)
            points = inspection.upright.in_model(inspection.ruler.points(viewer.frame))
            self._last = _Seen(camera, viewer.frame, picked, points)
        return self._last

    def __repr__(self) -> str:
        return f"Viewing({self._title!r})"
