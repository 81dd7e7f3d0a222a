"""What the keys and the mouse do, in the window and in the terminal alike."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine3d_tools.viewer.state import Viewer

_TURN_RATE = 100.0  # degrees a second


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
    _tapped("p", "save a screenshot", lambda viewer: setattr(viewer, "message", viewer.drawing.save())),
    _tapped("i", "hide or show the status", lambda viewer: _flip(viewer, "shows_status")),
    _tapped("h ?", "help", lambda viewer: _flip(viewer, "shows_help")),
    _tapped("q escape", "quit", lambda viewer: viewer.close()),
)
MOUSE_HELP = {"drag": "orbit", "right drag": "pan", "wheel": "zoom", "click": "name an object", "drop a file": "open"}


def _flip(owner: object, switch: str) -> None:
    setattr(owner, switch, not getattr(owner, switch))
