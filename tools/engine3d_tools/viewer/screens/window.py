"""The viewer in a pyglet window. Its sizes and mouse places are in the framebuffer's own pixels, HiDPI or not."""

import time
from collections.abc import Sequence
from pathlib import Path

import pyglet
from pyglet.window import key, mouse

from engine3d_formats.report import printable
from engine3d_tools.viewer.screens.canvas import Canvas
from engine3d_tools.viewer.screens.overlay import Overlay
from engine3d_tools.viewer.state import Viewer

_ROWS_A_NOTCH = 3
_KEY_NAMES = {
    **dict.fromkeys((key.LSHIFT, key.RSHIFT), "shift"),
    **dict.fromkeys((key.ENTER, key.NUM_ENTER), "enter"),
    **{getattr(key, f"NUM_{digit}"): str(digit) for digit in range(10)},
    key.NUM_ADD: "+",
    key.NUM_SUBTRACT: "-",
}


def _name_of(symbol: int) -> str:
    return _KEY_NAMES.get(symbol) or (chr(symbol) if 32 <= symbol < 127 else key.symbol_string(symbol)).lower()


class ViewerWindow:
    """Passes a window's events to a viewer, and shows its pictures. While nothing changes, it sleeps."""

    def __init__(self, viewer: Viewer, size: tuple[int, int]) -> None:
        self._viewer, self._awake, self._exposed = viewer, False, False
        self._window = pyglet.window.Window(
            *size,
            caption=printable(viewer.exhibit.title),
            config=pyglet.gl.Config(double_buffer=True, major_version=3, minor_version=3),  # type: ignore[abstract]
            resizable=True,
            file_drops=True,
        )
        self._canvas, self._overlay = Canvas(), Overlay(viewer, self._window.scale)
        self._window.push_handlers(self)

    def run(self) -> None:
        """Show the viewer until it closes."""
        try:
            self.on_resize()
            pyglet.app.run(None)
        finally:
            pyglet.clock.unschedule(self._tick)
            self._window.close()

    def _wake(self) -> None:
        """Redraw once the events that are waiting have been handled."""
        self._exposed = True
        if not self._awake:
            pyglet.clock.unschedule(self._tick)
            pyglet.clock.schedule_once(self._tick, 0)
            self._awake = True

    def _tick(self, _: float) -> None:
        news, colors = self._viewer.news, self._viewer.tick(time.monotonic())
        if self._viewer.closed:
            pyglet.app.exit()
            return
        if (title := printable(self._viewer.exhibit.title)) != self._window.caption:
            self._window.set_caption(title)
        self._window.switch_to()
        with self._viewer.quality.chore():
            if colors is not None:
                self._canvas.fill(colors, self._viewer.size)
            if colors is not None or self._exposed or self._viewer.news != news:
                self._canvas.draw(*self._window.get_framebuffer_size())
                self._overlay.draw(*self._window.get_size())
                self._window.flip()
        self._awake = self._exposed = False
        if (patience := self._viewer.patience(time.monotonic())) is not None:
            pyglet.clock.unschedule(self._tick)
            pyglet.clock.get_default().update_time()  # or the delay would count from before the drawing
            pyglet.clock.schedule_once(self._tick, patience)

    def _place(self, x: float, y: float) -> tuple[float, float]:
        width, height = self._window.get_size()
        return (x + 0.5) / width, 1 - (y + 0.5) / height

    def on_resize(self, *_: int) -> None:
        """Draw at the framebuffer's new size."""
        self._viewer.resize(self._window.get_framebuffer_size())
        self._wake()

    def on_scale(self, *_: float) -> None:
        """Follow the window to a screen of another density."""
        self._overlay = Overlay(self._viewer, self._window.scale)
        self.on_resize()

    def on_expose(self) -> None:
        """Show the last picture again."""
        self._wake()

    def on_close(self) -> bool:
        """Quit."""
        self._viewer.close()
        self._wake()
        return True

    def on_deactivate(self) -> None:
        """Let go of the keys, whose releases will go elsewhere."""
        self._viewer.keys.release_all()

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        """Pass a key on, unless it is part of one of the desktop's shortcuts."""
        if not modifiers & (key.MOD_CTRL | key.MOD_ALT | key.MOD_COMMAND | key.MOD_WINDOWS):
            self._viewer.keys.press(_name_of(symbol))
            self._wake()
        return True

    def on_key_release(self, symbol: int, _: int) -> None:
        """Pass a key's release on."""
        self._viewer.keys.release(_name_of(symbol))

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        """Start a click or a drag."""
        pointer, pans = self._viewer.pointer, button != mouse.LEFT or modifiers & key.MOD_SHIFT
        if in_list := self._overlay.row_at(x, y):
            pointer.click_row(*in_list, is_left=not pans)
        else:
            pointer.press(*self._place(x, y), "pan" if pans else "scrub" if self._overlay.on_timeline(y) else "orbit")
        self._wake()

    def on_mouse_drag(self, x: int, y: int, *_: int) -> None:
        """Go on with a drag."""
        self._viewer.pointer.drag(*self._place(x, y))
        self._wake()

    def on_mouse_release(self, *_: int) -> None:
        """End a click or a drag."""
        self._viewer.pointer.release(time.monotonic())
        self._wake()

    def on_mouse_scroll(self, x: int, y: int, _sideways: float, notches: float) -> None:
        """Zoom, or scroll the list."""
        if self._overlay.row_at(x, y):
            self._viewer.outline.scroll(-round(_ROWS_A_NOTCH * notches))
        else:
            self._viewer.pointer.wheel(*self._place(x, y), notches)
        self._wake()

    def on_file_drop(self, _x: int, _y: int, paths: Sequence[str]) -> None:
        """Open the files and folders dropped."""
        self._viewer.files.open(*map(Path, paths))
        self._wake()
