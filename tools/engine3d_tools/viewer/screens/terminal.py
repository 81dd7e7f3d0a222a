"""The viewer in a terminal."""

import io
import os
import shlex
import shutil
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path

from blessed import Terminal
from blessed.keyboard import Keystroke

from engine3d_tools.viewer.screens.cells import is_plain
from engine3d_tools.viewer.screens.screen import Screen
from engine3d_tools.viewer.state import Viewer

_RESIZE_POLL = 0.1
_KEY_NAMES = {"pgup": "pageup", "pgdown": "pagedown", "kp_add": "+", "kp_subtract": "-", "kp_enter": "enter"}


def run_in_terminal(viewer: Viewer, ascii: bool) -> None:
    """Show a viewer until it closes; without a terminal to read keys from and draw on, print a single frame."""
    plain = is_plain(ascii)
    if sys.stdout.isatty() and sys.stdin.isatty() and os.environ.get("TERM") != "dumb":
        terminal = _terminal()
        _Session(viewer, terminal, Screen(viewer, terminal, plain)).run()
        return
    screen = Screen(viewer, Terminal(force_styling=None), plain)
    columns, rows = shutil.get_terminal_size()
    screen.fit(columns, rows - 1)
    if (colors := viewer.tick(time.monotonic())) is not None:
        screen.take(colors)
        if viewer.tracer:
            viewer.message = ""
            for traced in viewer.tracer.steps():
                if traced is not None:
                    screen.take(traced)
            if viewer.message:
                warnings.warn(viewer.message, stacklevel=1)
        print(*screen.picture(), sep="\n")


def _terminal() -> Terminal:
    """Return the terminal. Under NO_COLOR blessed would not even move the cursor, so it is not told."""
    no_color = os.environ.pop("NO_COLOR", None)
    try:
        return Terminal()
    finally:
        if no_color is not None:
            os.environ["NO_COLOR"] = no_color


class _Session:
    """The loop of reading input and painting what has changed."""

    def __init__(self, viewer: Viewer, terminal: Terminal, screen: Screen) -> None:
        self._viewer, self._terminal, self._screen = viewer, terminal, screen
        self._painted: list[str] = []
        self._size: tuple[int, ...] | None = None
        self._suspended = False

    def run(self) -> None:
        """Take the terminal over, and give it back at the end and for as long as Ctrl-Z suspends the program."""
        with _handling("SIGTERM SIGHUP SIGQUIT", _leave), _handling("SIGTSTP", self._suspend), suppress(EOFError):
            while not self._viewer.closed:
                self._size, self._suspended = None, False
                self._update()
                with self._taken_over():
                    self._paint()
                    while not (self._viewer.closed or self._suspended):
                        if self._read() | self._update():
                            with self._viewer.quality.chore():
                                self._paint()
                if self._suspended:
                    os.kill(os.getpid(), signal.SIGSTOP)

    def _suspend(self, *_: object) -> None:
        self._suspended = True

    @contextmanager
    def _taken_over(self) -> Iterator[None]:
        terminal, printed, errors = self._terminal, io.StringIO(), io.StringIO()
        with ExitStack() as stack:
            # What the program prints would tear the picture, so it waits.
            stack.callback(lambda: (sys.stdout.write(printed.getvalue()), sys.stderr.write(errors.getvalue())))
            for mode in (
                redirect_stdout(printed),
                redirect_stderr(errors),
                terminal.cbreak(),
                terminal.fullscreen(),
                terminal.hidden_cursor(),
                terminal.mouse_enabled(report_drag=True),
                terminal.bracketed_paste(),
            ):
                stack.enter_context(mode)
            stack.callback(terminal.stream.write, terminal.normal)
            yield

    def _read(self) -> bool:
        """Wait for input or for the next frame, pass on all the input that is there, and tell if there was any."""
        patience, heard = self._viewer.patience(time.monotonic()), False
        timeout = _RESIZE_POLL if patience is None else min(patience, _RESIZE_POLL)
        while stroke := self._terminal.inkey(0 if heard else timeout, esc_delay=0.1):
            heard, name = True, stroke.name or ""
            if name.startswith("MOUSE_"):
                self._mouse(stroke, name)
            elif name == "BRACKETED_PASTE":
                self._drop(stroke.text or "")
            else:
                self._key(stroke, name)
        return heard

    def _key(self, stroke: Keystroke, name: str) -> None:
        name = name.removeprefix("KEY_").lower() if stroke.is_sequence else str(stroke).lower()
        shifted = not stroke.is_sequence and str(stroke).isupper()
        for key in ("shift", name) if shifted else (_KEY_NAMES.get(name, name),):
            self._viewer.keys.press(key)
        self._viewer.keys.release_all()

    def _mouse(self, stroke: Keystroke, name: str) -> None:
        pointer, (row, column) = self._viewer.pointer, stroke.mouse_yx
        x, y = (column + 0.5) / self._screen.columns, (row + 0.5) / self._screen.picture_rows
        in_list, up = self._screen.row_at(column, row), 1 if name.endswith("UP") else -1
        if in_list and "SCROLL" in name:
            self._viewer.outline.scroll(-up)
        elif "SCROLL" in name:
            pointer.wheel(x, y, up)
        elif name.endswith("RELEASED"):
            pointer.release(time.monotonic())
        elif name.endswith("MOTION"):
            pointer.drag(x, y)
        elif in_list:
            pointer.click_row(*in_list, is_left=name == "MOUSE_LEFT")
        elif name != "MOUSE_LEFT":
            pointer.press(x, y, "pan")
        else:
            pointer.press(x, y, "scrub" if y > 1 and self._viewer.playback.animated else "orbit")

    def _drop(self, text: str) -> None:
        """Open dropped files, which a terminal pastes as their paths, perhaps quoted for a shell."""
        paths = [text.strip()]
        with suppress(ValueError, OSError):
            paths = paths if paths[0] and Path(paths[0]).exists() else shlex.split(text)
        self._viewer.files.open(*map(Path, paths))

    def _update(self) -> bool:
        """Follow the terminal's size, let the viewer run, and tell if it has a new picture or new words."""
        terminal = self._terminal
        size = columns, rows, width, height = (
            terminal.width,
            terminal.height,
            terminal.pixel_width,
            terminal.pixel_height,
        )
        if size != self._size:
            self._size, self._painted = size, []
            self._screen.fit(columns, rows - 1, width * rows / (height * columns) if all(size) else None)
        news = self._viewer.news
        if (colors := self._viewer.tick(time.monotonic())) is not None:
            self._screen.take(colors)
        return colors is not None or self._viewer.news != news

    def _paint(self) -> None:
        """Write over the rows that have changed, all at once. Nothing is ever cleared, so nothing flickers."""
        if self._viewer.closed:
            return
        terminal, rows = self._terminal, self._screen.rows()
        changed = [
            terminal.move_yx(place, 0) + row + (terminal.clear_eol if place == self._screen.picture_rows else "")
            for place, row in enumerate(rows)
            if [row] != self._painted[place : place + 1]
        ]
        self._painted = rows
        if changed:
            with terminal.synchronized_output():
                print("".join(changed), end="", file=terminal.stream, flush=True)


def _leave(number: int, _: object) -> None:
    raise SystemExit(128 + number)


@contextmanager
def _handling(names: str, handler: Callable[[int, object], None]) -> Iterator[None]:
    """Within the block, handle those of the signals that the system has."""
    with ExitStack() as stack:
        for name in names.split() if threading.current_thread() is threading.main_thread() else ():
            if (number := getattr(signal, name, None)) is not None:
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
