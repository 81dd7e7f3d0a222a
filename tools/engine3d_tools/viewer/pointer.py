"""What the mouse does."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from engine3d_tools.viewer.state import Viewer

Tool: TypeAlias = Literal["orbit", "pan", "scrub"]

_DRAG_TURN = 180.0  # degrees for the picture's height
_WHEEL_ZOOM = 1.15
_CLICK_SLACK = 0.006  # of the picture's height


class Pointer:
    """The mouse. Places are shares of the picture's width and height, from its top left corner."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self._tool: Tool | None = None
        self._place, self._dragging = (0.0, 0.0), False

    def press(self, x: float, y: float, tool: Tool) -> None:
        """Start a click or a drag."""
        self._tool, self._place, self._dragging = tool, (x, y), tool == "scrub"
        self.drag(x, y)

    def drag(self, x: float, y: float) -> None:
        """Move with a button down. The model follows the hand."""
        navigator = self._viewer.navigator
        right, down = (x - self._place[0]) * self._viewer.aspect, y - self._place[1]
        if self._tool is None or not (self._dragging or math.hypot(right, down) > _CLICK_SLACK):
            return
        self._place, self._dragging = (x, y), True
        if self._tool == "scrub":
            self._viewer.playback.scrub(x)
        elif self._tool == "pan":
            navigator.pan(-right, down)
        else:
            turn = -self._viewer.camera.fov if navigator.flying else _DRAG_TURN
            navigator.swing(-right * turn, down * turn)
        self._viewer.touch()

    def release(self, now: float) -> None:
        """End a drag, or make a click. `now` is in seconds, by any one clock: it tells a double click from two."""
        if self._tool == "orbit" and not self._dragging:
            self._viewer.pick(*self._place)
        self._tool = None

    def wheel(self, x: float, y: float, notches: float) -> None:
        """Zoom in on a place."""
        self._viewer.navigator.zoom(_WHEEL_ZOOM ** min(max(notches, -20), 20))
        self._viewer.touch()
