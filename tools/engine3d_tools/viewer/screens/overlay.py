"""The window's status line, message, timeline, list of objects and help."""

from collections.abc import Sequence
from textwrap import wrap

from engine3d_tools.viewer.captions import help_of, message_of, status_of
from engine3d_tools.viewer.help import Entry
from engine3d_tools.viewer.inspection.outline import Row, Zone, zone_at
from engine3d_tools.viewer.screens.panel import ACCENT, FAINT, INK, Panel
from engine3d_tools.viewer.state import Viewer

_TIMELINE, _LIST_WIDTH, _INDENT = 4, 260, 14  # in pixels at a scale of 1
_DEEPEST = 8
_MOST_MESSAGE_LINES = 3


class Overlay:
    """Draws over the picture, and tells what of it is under the mouse."""

    def __init__(self, viewer: Viewer, scale: float) -> None:
        self._viewer, self._scale = viewer, scale
        self._status, self._message, self._list, self._help = (Panel(scale) for _ in range(4))
        self._line, self._gap = self._status.line, self._status.gap
        self._strip, self._indent = self._line + self._gap, round(_INDENT * scale)
        self._rows: list[Row] = []
        self._top = self._list_width = 0

    def on_timeline(self, y: float) -> bool:
        """Tell whether a height above the window's bottom is on the strip that scrubs."""
        return self._viewer.shows_status and self._viewer.playback.animated and y < self._line + 2 * self._gap

    def row_at(self, x: float, y: float) -> tuple[int, Zone] | None:
        """Return the row of the list, and the part of it, that is at a place."""
        row = int((self._top - y) // self._line)
        if not (0 <= row < len(self._rows) and x < self._list_width):
            return None
        return row, zone_at((x - self._gap) / self._indent - min(self._rows[row].depth, _DEEPEST))

    def draw(self, width: int, height: int) -> None:
        """Draw whatever is switched on, into a window of that size."""
        viewer, self._top = self._viewer, height - self._gap
        room = max((height - 2 * self._strip - 4 * self._gap) // self._line, 1)
        self._rows = viewer.outline.rows(room) if viewer.outline.is_open else []
        self._list_width = min(round(_LIST_WIDTH * self._scale), width // 2) if self._rows else 0
        if viewer.shows_status:
            self._draw_status(width)
        if self._rows:
            self._draw_list()
        if viewer.help.is_open:
            self._draw_help(width, room)
        if message := message_of(viewer):
            self._draw_message(message, width)

    def _draw_status(self, width: int) -> None:
        panel, playback, text = self._status, self._viewer.playback, "   ·   ".join(status_of(self._viewer))
        played = width * playback.progress if playback.animated else 0
        if not panel.shows((text, width, played)):
            panel.fill(0, 0, width, self._strip)
            panel.fill(0, self._strip, played, _TIMELINE * self._scale, ACCENT)
            panel.write(text, self._gap, self._strip // 2)
        panel.draw()

    def _draw_message(self, message: str, width: int) -> None:
        panel, gap, bottom = self._message, self._gap, self._strip + 2 * self._gap
        if not panel.shows((message, width)):
            room = len(message) * (width - 2 * gap) / max(panel.width_of(message), 1)
            lines = (
                [message]
                if room >= len(message)
                else wrap(message, max(int(0.9 * room), 8), max_lines=_MOST_MESSAGE_LINES)
            )
            middles = (bottom + self._strip // 2 + place * self._line for place in reversed(range(len(lines))))
            labels = [panel.write(line, gap, middle, ACCENT) for line, middle in zip(lines, middles, strict=True)]
            panel.fill(
                0,
                bottom,
                max((each.content_width for each in labels), default=0) + 2 * gap,
                len(lines) * self._line + gap,
            )
        panel.draw()

    def _draw_list(self) -> None:
        panel, height = self._list, len(self._rows) * self._line + 2 * self._gap
        (start, end), top, bar = self._viewer.outline.span, self._top + self._gap, self._gap // 2
        if not panel.shows((self._rows, start, end, top, self._list_width)):
            panel.fill(0, top - height, self._list_width, height)
            if end - start < 1:  # a scroll bar, to show that there is more
                length = max((end - start) * height, self._line)
                above = start / (1 - (end - start)) * (height - length)
                panel.fill(self._list_width - bar, top - above - length, bar, length, FAINT)
            for place, row in enumerate(self._rows):
                self._lay_out(row, self._top - place * self._line - self._line // 2)
        panel.draw()

    def _lay_out(self, row: Row, middle: int) -> None:
        panel, step, half = self._list, self._indent, round(self._indent / 3)
        left = self._gap + min(row.depth, _DEEPEST) * step
        color = ACCENT if row.selected else FAINT if row.shown is False else INK
        if row.unfolded is not None:
            corners = [(-1, 0.7), (1, 0.7), (0, -1)] if row.unfolded else [(-0.7, -1), (-0.7, 1), (1, 0)]
            panel.triangle([(left + half + x * half, middle + y * half) for x, y in corners], FAINT)
        panel.frame(left + step, middle - half, 2 * half, color)
        if row.shown is not False:
            panel.fill(left + step, middle - half, 2 * half, 2 * half if row.shown else half, color)
        text, room = row.label, self._list_width - self._gap - (left + 2 * step + 2)
        while len(text) > 3 and panel.width_of(text) > room:  # the end of a name often tells it from its neighbours
            kept = (len(text) - 2) * 9 // 20
            text = f"{row.label[:kept]}…{row.label[-kept:]}" if kept else "…"
        panel.write(text, left + 2 * step + 2, middle, color)

    def _draw_help(self, width: int, room: int) -> None:
        panel, gap, left, entries = self._help, self._gap, self._list_width, help_of(self._viewer)
        columns = self._viewer.help.columns(entries, (width - left, room), lambda column: sum(self._widths(column)))
        if not panel.shows((columns, self._top, left)):
            for column in columns:
                (indent, rest), height = self._widths(column), len(column) * self._line + 2 * gap
                panel.fill(left, self._top + gap - height, indent + rest, height)
                for place, (keys, summary) in enumerate(column):
                    middle = self._top - place * self._line - self._line // 2
                    panel.write(keys, left + gap, middle, ACCENT)
                    panel.write(summary, left + gap + indent, middle)
                left += indent + rest
        panel.draw()

    def _widths(self, column: Sequence[Entry]) -> list[int]:
        return [max(self._help.width_of(entry[side]) for entry in column) + 2 * self._gap for side in (0, 1)]
