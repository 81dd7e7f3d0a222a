"""The window's status line, message, timeline and help."""

from pyglet.shapes import Rectangle
from pyglet.text import Label

from engine3d_tools.viewer.captions import help_of, message_of, status_of
from engine3d_tools.viewer.state import Viewer

_SHADE, _INK, _ACCENT = (10, 12, 16, 185), (232, 235, 240, 255), (255, 178, 62, 255)
_LINE, _GAP, _TIMELINE = 20, 8, 4  # in pixels at a scale of 1
_LONGEST_MESSAGE = 300


class Overlay:
    """Draws over the picture. Text is laid out again only when it changes."""

    def __init__(self, viewer: Viewer, scale: float) -> None:
        self._viewer, self._scale = viewer, scale
        self._line, self._gap = round(_LINE * scale), round(_GAP * scale)
        self._labels: dict[object, Label] = {}
        self._box = Rectangle(0, 0, 1, 1)

    def on_timeline(self, y: float) -> bool:
        """Tell whether a height above the window's bottom is on the strip that scrubs."""
        return self._viewer.shows_status and self._viewer.playback.animated and y < self._line + 2 * self._gap

    def draw(self, width: int, height: int) -> None:
        """Draw whatever is switched on, into a window of that size."""
        viewer, strip = self._viewer, self._line + self._gap
        if viewer.shows_status:
            self._fill(0, 0, width, strip, _SHADE)
            self._write(self._label("status", "   ·   ".join(status_of(viewer))), self._gap, strip // 2)
        if viewer.shows_status and viewer.playback.animated:
            self._fill(0, strip, width * viewer.playback.progress, _TIMELINE * self._scale, _ACCENT)
        if message := message_of(viewer)[:_LONGEST_MESSAGE]:
            label, bottom = self._label("message", message, _ACCENT), strip + 2 * self._gap
            self._fill(0, bottom, label.content_width + 2 * self._gap, strip, _SHADE)
            self._write(label, self._gap, bottom + strip // 2)
        if viewer.shows_help:
            self._draw_help(height, max((height - 2 * strip - 4 * self._gap) // self._line, 1))

    def _draw_help(self, top: int, column_length: int) -> None:
        rows = [
            (self._label((row, 0), keys, _ACCENT), self._label((row, 1), summary))
            for row, (keys, summary) in enumerate(help_of(self._viewer))
        ]
        left = 0
        for start in range(0, len(rows), column_length):
            column = rows[start : start + column_length]
            indent, rest = (max(row[side].content_width for row in column) + 2 * self._gap for side in (0, 1))
            height = len(column) * self._line + 2 * self._gap
            self._fill(left, top - height, indent + rest, height, _SHADE)
            for place, (keys, summary) in enumerate(column):
                middle = top - self._gap - place * self._line - self._line // 2
                self._write(keys, left + self._gap, middle)
                self._write(summary, left + self._gap + indent, middle)
            left += indent + rest

    def _label(self, slot: object, text: str, color: tuple[int, int, int, int] = _INK) -> Label:
        if slot not in self._labels:
            self._labels[slot] = Label(text, font_size=10 * self._scale, color=color, anchor_y="center")
        elif self._labels[slot].text != text:
            self._labels[slot].text = text
        return self._labels[slot]

    def _write(self, label: Label, left: int, middle: int) -> None:
        label.position = left, middle, 0
        label.draw()

    def _fill(self, left: float, bottom: float, width: float, height: float, color: tuple[int, int, int, int]) -> None:
        self._box.position, self._box.width, self._box.height, self._box.color = (left, bottom), width, height, color
        self._box.draw()
