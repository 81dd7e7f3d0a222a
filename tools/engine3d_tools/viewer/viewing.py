"""What `show` returns."""

from engine3d import T3DObject, TCamera
from engine3d_tools.viewer.state import Viewer


class Viewing:
    """What the user has looked at and clicked. Once closed, it keeps the last of that, and lets go of the world."""

    def __init__(self, viewer: Viewer, originals: dict[T3DObject, T3DObject]) -> None:
        self._viewer: Viewer | None = viewer
        self._originals, self._title = originals, viewer.exhibit.title

    @property
    def camera(self) -> TCamera:
        """A still copy of the camera looked through, of the picture's size."""
        return self._seen()[0]

    @property
    def frame(self) -> float:
        """The frame shown."""
        return self._seen()[1]

    @property
    def picked(self) -> T3DObject | None:
        """The object last clicked: the user's own, though a copy is shown."""
        return self._seen()[2]

    def close(self) -> None:
        """Stop showing. In a notebook, a still takes the picture's place."""
        if self._viewer is not None:
            self._seen()
            self._viewer.close()
            self._viewer, self._originals = None, {}

    def _seen(self) -> tuple[TCamera, float, T3DObject | None]:
        if (viewer := self._viewer) is not None:
            picked = viewer.picked and self._originals.get(viewer.picked, viewer.picked)
            self._last = viewer.drawing.camera_for(viewer.size), viewer.frame, picked
        return self._last

    def __repr__(self) -> str:
        return f"Viewing({self._title!r})"
