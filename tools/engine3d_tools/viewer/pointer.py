"""What the mouse does."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

import numpy as np

from engine3d import TCamera
from engine3d.maths.arrays import Floats
from engine3d_tools.viewer.inspection.cutter import Grip
from engine3d_tools.viewer.inspection.outline import Zone
from engine3d_tools.viewer.inspection.ruler import Pin
from engine3d_tools.viewer.inspection.sight import Sight

if TYPE_CHECKING:
    from engine3d_tools.viewer.state import Viewer

Tool: TypeAlias = Literal["orbit", "pan", "scrub"]
Place: TypeAlias = tuple[float, float]

_DRAG_TURN = 180.0  # degrees for the picture's height
_WHEEL_ZOOM, _MOST_NOTCHES = 1.15, 20
_CLICK_SLACK, _WHEEL_SLACK = 0.006, 0.02  # of the picture's height
_DOUBLE_CLICK = 0.4  # seconds


class _Click(NamedTuple):
    """A click that may turn out to be the first of two."""

    place: Place
    time: float
    point: Floats | None
    pins: tuple[Pin, ...]
    """Those before it."""


class _Zoom(NamedTuple):
    """A turn of the wheel. The next is likely to be about the same point, which takes a picture to find."""

    place: Place
    point: Floats
    camera: TCamera
    """The one that it led to."""


class Pointer:
    """The mouse. Places are shares of the picture's width and height, from its top left corner."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self._tool: Tool | None = None
        self._place, self._dragging = (0.0, 0.0), False
        self._grip: Grip | None = None
        self._click: _Click | None = None
        self._zoom: _Zoom | None = None

    def press(self, x: float, y: float, tool: Tool) -> None:
        """Start a click or a drag. One that would orbit slides the section, if it starts on that one's handle."""
        viewer = self._viewer
        self._tool, self._place, self._dragging = tool, (x, y), tool == "scrub"
        may_grip = tool == "orbit" and viewer.shows_status
        self._grip = viewer.inspection.cutter.grip(self._camera.projection(), x, y) if may_grip else None
        self.drag(x, y)

    def drag(self, x: float, y: float) -> None:
        """Move with a button down. The model follows the hand."""
        viewer, navigator = self._viewer, self._viewer.navigator
        right, down = (x - self._place[0]) * viewer.aspect, y - self._place[1]
        if self._tool is None or not (self._dragging or math.hypot(right, down) > _CLICK_SLACK):
            return
        self._place, self._dragging = (x, y), True
        if self._tool == "scrub":
            viewer.playback.scrub(x)
        elif self._tool == "pan":
            navigator.pan(-right, down)
        elif self._grip is not None:
            viewer.message = viewer.inspection.cutter.drag(self._camera.projection(), self._grip, x, y)
        else:
            turn = -viewer.camera.fov if navigator.flying else _DRAG_TURN
            navigator.swing(-right * turn, down * turn)
        viewer.touch()

    def release(self, now: float) -> None:
        """End a drag, or make a click. `now` is in seconds, by any one clock: it tells a double click from two."""
        viewer, first, is_click = self._viewer, self._click, self._tool == "orbit" and not self._dragging
        self._tool = self._click = None
        if not is_click:
            return
        ruler = viewer.inspection.ruler
        if (
            first
            and first.point is not None
            and now - first.time < _DOUBLE_CLICK
            and self._is_near(first.place, self._place, 2 * _CLICK_SLACK)
        ):
            viewer.navigator.pivot_on(first.point)
            ruler.pins, viewer.message = first.pins, "the view turns about this point"
            viewer.touch()
        else:
            pins = ruler.pins
            self._click = _Click(self._place, now, viewer.pick(*self._place), pins)

    def click_row(self, row: int, zone: Zone, is_left: bool) -> None:
        """Click in the list of objects."""
        self._viewer.outline.click(row, zone, is_left)
        self._viewer.touch(only_marks=is_left and zone != "box")

    def wheel(self, x: float, y: float, notches: float) -> None:
        """Zoom in on what is at a place, which stays there."""
        viewer, last, camera = self._viewer, self._zoom, self._camera
        if last and last.camera is viewer.camera and self._is_near(last.place, (x, y), _WHEEL_SLACK):
            place, point = last.place, last.point
        else:
            hit = None if viewer.navigator.flying else Sight(viewer.world, camera, viewer.frame).hit(x, y)
            place, point = (x, y), np.array(camera.target) if hit is None else hit.point
        point = camera.unproject(x * camera.size[0], y * camera.size[1], camera.project(point)[2])
        viewer.navigator.zoom(_WHEEL_ZOOM ** min(max(notches, -_MOST_NOTCHES), _MOST_NOTCHES), point)
        self._zoom = _Zoom(place, point, viewer.camera)
        viewer.touch()

    @property
    def _camera(self) -> TCamera:
        return self._viewer.drawing.camera_for(self._viewer.size)

    def _is_near(self, one: Place, other: Place, slack: float) -> bool:
        return math.hypot((one[0] - other[0]) * self._viewer.aspect, one[1] - other[1]) <= slack
