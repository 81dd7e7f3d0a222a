"""What the keys and the mouse do, in the window and in the terminal alike."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from engine3d_tools.viewer.state import Viewer

Tool: TypeAlias = Literal["orbit", "pan", "scrub"]

_TURN_RATE = 100.0  # degrees a second
_DRAG_TURN = 180.0  # degrees for the picture's height
_WHEEL_ZOOM = 1.15
_CLICK_SLACK = 0.006  # of the picture's height


@dataclass(frozen=True)
class Control:
    """An action and its keys, with their signs. One that `repeats` gets the seconds held times the sign."""

    keys: dict[str, int]
    summary: str
    act: Callable[[Viewer, float], object]
    repeats: bool = False


def _tapped(keys: str, summary: str, act: Callable[[Viewer], object]) -> Control:
    return Control(dict.fromkeys(keys.split(), 1), summary, lambda viewer, _: act(viewer))


def _cycled(key: str, summary: str, act: Callable[[Viewer, int], object]) -> Control:
    return _tapped(key, f"{summary} (shift: back)", lambda viewer: act(viewer, -1 if "shift" in viewer.held else 1))


def _held(keys: str, summary: str, act: Callable[[Viewer, float], object]) -> Control:
    return Control(dict(zip(keys.split(), (-1, 1), strict=True)), summary, act, repeats=True)


CONTROLS = (
    _held("left right", "azimuth", lambda viewer, time: viewer.navigator.swing(_TURN_RATE * time, 0)),
    _held("down up", "elevation", lambda viewer, time: viewer.navigator.swing(0, _TURN_RATE * time)),
    _held("z x", "roll", lambda viewer, time: viewer.navigator.roll(_TURN_RATE * time)),
    _held("[ ]", "aperture", lambda viewer, time: viewer.navigator.widen(30 * time)),
    _held("- +", "zoom; in flight, speed", lambda viewer, time: viewer.navigator.zoom(4**time)),
    _held("a d", "pan; in flight, sideways", lambda viewer, time: viewer.navigator.move(right=time)),
    _held("s w", "pan; in flight, back and on", lambda viewer, time: viewer.navigator.move(forward=time)),
    _held("pagedown pageup", "sink, rise", lambda viewer, time: viewer.navigator.move(up=time)),
    _tapped("tab", "flight or orbit", lambda viewer: _flip(viewer.navigator, "flying")),
    _tapped("f", "frame all", lambda viewer: viewer.navigator.frame_all()),
    _tapped("o", "orthographic or perspective", lambda viewer: viewer.navigator.toggle_projection()),
    _cycled("c", "next camera", lambda viewer, direction: viewer.navigator.next_camera(direction)),
    _cycled("m", "next shading mode", lambda viewer, direction: viewer.modes.step(direction)),
    _tapped("v", "z-sort or z-buffer", lambda viewer: _flip(viewer, "z_sort")),
    _cycled("n", "next clip", lambda viewer, direction: viewer.next_clip(direction)),
    _tapped("space", "play or pause", lambda viewer: viewer.playback.toggle()),
    Control({",": -1, ".": 1}, "step a frame", lambda viewer, sign: viewer.playback.step(int(sign))),
    _held("j l", "scrub", lambda viewer, time: viewer.playback.wind(time / 4)),
    _tapped("home", "first frame", lambda viewer: viewer.playback.scrub(0)),
    _tapped("p", "save a screenshot", lambda viewer: viewer.screenshot()),
    _tapped("i", "hide or show the status", lambda viewer: _flip(viewer, "shows_status")),
    _tapped("h ?", "help", lambda viewer: _flip(viewer, "shows_help")),
    _tapped("q escape", "quit", lambda viewer: viewer.close()),
)
MOUSE_HELP = {"drag": "orbit", "right drag": "pan", "wheel": "zoom", "click": "name an object", "drop a file": "open"}


def _flip(owner: object, switch: str) -> None:
    setattr(owner, switch, not getattr(owner, switch))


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

    def release(self) -> None:
        """End a drag, or make a click."""
        if self._tool == "orbit" and not self._dragging:
            self._viewer.pick(*self._place)
        self._tool = None

    def wheel(self, notches: float) -> None:
        """Zoom in."""
        self._viewer.navigator.zoom(_WHEEL_ZOOM ** min(max(notches, -20), 20))
        self._viewer.touch()
