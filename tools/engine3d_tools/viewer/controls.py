"""What the keys do, on every screen alike."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from engine3d_tools.staging.angles import SIDES
from engine3d_tools.viewer.inspection.outline import Outline

if TYPE_CHECKING:
    from engine3d_tools.viewer.state import Viewer

_TURN_RATE = 100.0  # degrees a second


@dataclass(frozen=True)
class Control:
    """An action and its keys, with their signs. One that `repeats` gets the seconds held times the sign."""

    keys: dict[str, int]
    summary: str
    act: Callable[[Viewer, float], object]
    shifted: Callable[[Viewer, float], object] | None = None
    repeats: bool = False
    applies: Callable[[Viewer], bool] = lambda viewer: True
    only_marks: bool = False
    """Whether it changes no more than the marks and the words, so that a traced picture holds."""

    def obey(self, viewer: Viewer, amount: float, is_shifted: bool) -> None:
        """Act. If the action returns text, that is shown."""
        act = self.shifted if is_shifted and self.shifted else self.act
        if isinstance(said := act(viewer, amount), str):
            viewer.message = said


def _tapped(
    keys: str, summary: str, act: Callable[[Viewer], object], shifted: Callable[[Viewer], object] | None = None
) -> Control:
    signs = dict.fromkeys(keys.split(), 1)
    return Control(signs, summary, lambda viewer, _: act(viewer), lambda viewer, _: (shifted or act)(viewer))


def _only_marks(control: Control) -> Control:
    return replace(control, only_marks=True)


def _cycled(key: str, summary: str, act: Callable[[Viewer, int], object]) -> Control:
    return _tapped(key, f"{summary} (shift: back)", lambda viewer: act(viewer, 1), lambda viewer: act(viewer, -1))


def _stepped(keys: str, summary: str, act: Callable[[Viewer, int], object], **fields: Any) -> Control:
    signs = dict(zip(keys.split(), (-1, 1), strict=True))
    return Control(signs, summary, lambda viewer, sign: act(viewer, int(sign)), **fields)


def _in_the_list(keys: str, summary: str, act: Callable[[Outline, int], object]) -> Control:
    def is_open(viewer: Viewer) -> bool:
        return viewer.outline.is_open

    control = _stepped(keys, f"in the list: {summary}", lambda viewer, sign: act(viewer.outline, sign), applies=is_open)
    return _only_marks(control)


def _look_from(viewer: Viewer, side: float) -> str:
    name = [*SIDES][int(side)]
    viewer.navigator.look_from(*SIDES[name])
    return name


def _turn_light(viewer: Viewer, seconds: float) -> str:
    return viewer.inspection.styling.turn_light(_TURN_RATE * seconds)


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
    Control({str(1 + side): side for side in range(6)}, ", ".join(SIDES), _look_from),
    _cycled("u", "next up axis", lambda viewer, direction: viewer.next_up_axis(direction)),
    _tapped("o", "orthographic or perspective", lambda viewer: viewer.navigator.toggle_projection()),
    _cycled("c", "next camera", lambda viewer, direction: viewer.navigator.next_camera(direction)),
    _cycled("m", "next shading mode", lambda viewer, direction: viewer.inspection.next_mode(direction)),
    _tapped("v", "z-sort or z-buffer", lambda viewer: _flip(viewer, "z_sort")),
    _tapped("shift+t", "trace the still view", lambda viewer: viewer.toggle_tracing()),
    _cycled("n", "next clip", lambda viewer, direction: viewer.next_clip(direction)),
    _tapped("space", "play or pause", lambda viewer: viewer.playback.toggle()),
    _stepped(", .", "step a frame", lambda viewer, sign: viewer.playback.step(sign)),
    _held("j l", "scrub", lambda viewer, time: viewer.playback.wind(time / 4)),
    _tapped("home", "first frame", lambda viewer: viewer.playback.scrub(0)),
    _only_marks(_tapped("t", "the list of objects", lambda viewer: viewer.outline.open_or_close())),
    _in_the_list("up down", "select", Outline.move),
    _in_the_list("pageup pagedown", "a page", Outline.turn_page),
    _in_the_list("left right", "fold, unfold", lambda outline, sign: outline.unfold(sign > 0)),
    _tapped(
        "delete", "hide or show the selected", lambda viewer: (parts := viewer.inspection.parts).toggle(parts.selected)
    ),
    _tapped(
        "y",
        "only the selected (shift: all)",
        lambda viewer: (parts := viewer.inspection.parts).isolate(parts.selected),
        lambda viewer: viewer.inspection.parts.show_all(),
    ),
    _tapped(
        "k",
        "next section (shift: flip)",
        lambda viewer: viewer.inspection.cutter.step(viewer.navigator.posed()),
        lambda viewer: viewer.inspection.cutter.flip(),
    ),
    _held("7 8", "slide the section", lambda viewer, time: viewer.inspection.cutter.deepen(time / 4)),
    _only_marks(
        _tapped(
            "g",
            "grid (shift: axes)",
            lambda viewer: _flip(viewer.inspection.switches, "grid"),
            lambda viewer: _flip(viewer.inspection.switches, "gizmo"),
        )
    ),
    _tapped("e", "edges", lambda viewer: viewer.inspection.styling.toggle_edges()),
    _tapped("b", "shadows", lambda viewer: viewer.inspection.styling.toggle_shadows()),
    Control(
        {"r": 1},
        "turn the light (shift: back)",
        _turn_light,
        lambda viewer, time: _turn_light(viewer, -time),
        repeats=True,
    ),
    _stepped("9 0", "point size", lambda viewer, sign: viewer.inspection.styling.resize_points(sign)),
    _stepped(
        "backspace enter",
        "previous, next file",
        lambda viewer, sign: viewer.files.step(sign),
        applies=lambda viewer: len(viewer.files.playlist.files) > 1,
    ),
    _only_marks(_tapped("p", "save a screenshot", lambda viewer: viewer.drawing.save())),
    _only_marks(_tapped("i", "hide or show the status", lambda viewer: _flip(viewer, "shows_status"))),
    _only_marks(_tapped("h ?", "help", lambda viewer: viewer.help.turn())),
    Control({"q": 1, "escape": 1}, "quit", lambda viewer, _: viewer.close(), applies=lambda viewer: viewer.can_quit),
)
"""Of two that apply and share a key, the later has it. With Shift down, "shift+t" comes before "t"."""

MOUSE_HELP = {
    "drag": "orbit, or slide the section",
    "right drag": "pan",
    "wheel": "zoom",
    "click": "select; a second measures",
    "double click": "set the pivot",
    "drop files": "open",
}


def _flip(owner: object, switch: str) -> None:
    setattr(owner, switch, not getattr(owner, switch))
