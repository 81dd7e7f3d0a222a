"""The kernel's side of the page: its input goes to a viewer, whose picture and words go back."""

import io
import time
import traceback
from typing import Any

from PIL import Image

from engine3d.maths.arrays import Bytes
from engine3d_tools.viewer.captions import help_of, message_of, status_of
from engine3d_tools.viewer.state import Viewer

_MOVING_QUALITY = 80
_TURN = 0.1  # seconds of refining for one request, since each costs a trip to the page and back


def answer(viewer: Viewer, request: dict[str, Any]) -> tuple[dict[str, Any], Bytes | None]:
    """Act on a request's events. Return what the page shall show, and the picture if there is a new one."""
    try:
        inputs = _inputs(viewer)
        for name, *arguments in request["events"]:
            inputs[name](*arguments)
        colors = _next_picture(viewer)
        return _words(viewer, request["room"]) | {"patience": viewer.patience(time.monotonic())}, colors
    except Exception:  # there is no cell to raise it in
        return {"error": traceback.format_exc(), "patience": None}, None


def _next_picture(viewer: Viewer) -> Bytes | None:
    end, news = time.monotonic() + _TURN, viewer.news
    while (colors := viewer.tick(now := time.monotonic())) is None and viewer.patience(now) == 0 and now < end:
        if viewer.news != news:
            break
    return colors


def is_lasting(viewer: Viewer) -> bool:
    """Tell whether a viewer's last picture is there to stay, or is a traced one, which stays a good while."""
    return viewer.is_settled or bool(viewer.tracer and viewer.tracer.picture)


def frame_file(viewer: Viewer, colors: Bytes) -> bytes:
    """Return a viewer's last picture as an image file: a quick one, unless it is lasting."""
    if is_lasting(viewer):
        return encoded(colors, "PNG", compress_level=2)
    with viewer.quality.chore():
        return encoded(colors, "JPEG", quality=_MOVING_QUALITY)


def encoded(colors: Bytes, kind: str, **options: Any) -> bytes:
    """Return the bytes of an image file."""
    Image.fromarray(colors).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def _inputs(viewer: Viewer) -> dict[str, Any]:
    keys, pointer = viewer.keys, viewer.pointer
    return {
        "resize": lambda *size: None if size == viewer.size else viewer.resize(size),
        "expose": lambda: viewer.touch(only_marks=True),
        "keydown": keys.press,
        "keyup": keys.release,
        "blur": keys.release_all,
        "press": pointer.press,
        "drag": pointer.drag,
        "release": pointer.release,
        "wheel": pointer.wheel,
        "row": pointer.click_row,
        "scroll": viewer.outline.scroll,
    }


def _words(viewer: Viewer, room: int) -> dict[str, Any]:
    playback = viewer.playback
    return {
        "status": status_of(viewer) if viewer.shows_status else [],
        "message": message_of(viewer),
        "help": _help(viewer) if viewer.help.is_open else [],
        "keys": [*viewer.controls],
        "playing": playback.playing if playback.runs else None,
        "progress": playback.progress if playback.animated else None,
        "rows": [row._asdict() for row in viewer.outline.rows(room)] if viewer.outline.is_open else [],
    }


def _help(viewer: Viewer) -> list[tuple[str, str]]:
    return [*(row for row in help_of(viewer) if row[0] != "drop files"), ("escape", "back to the notebook")]
