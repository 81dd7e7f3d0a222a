"""A piece of the window's overlay, which is laid out only when what it says changes."""

from functools import lru_cache
from typing import Any, TypeAlias

from pyglet import font
from pyglet.graphics import Batch, Group
from pyglet.shapes import Box, Rectangle, Triangle
from pyglet.text import Label

Color: TypeAlias = tuple[int, int, int, int]

SHADE: Color = (10, 12, 16, 200)
INK: Color = (232, 235, 240, 255)
FAINT: Color = (140, 146, 156, 255)
ACCENT: Color = (255, 178, 62, 255)
_LINE, _GAP, _FONT = 20, 8, 10  # at a scale of 1


class Panel:
    """Text over boxes, in pixels from the window's bottom left. Labels are slow to make, so they are used again."""

    def __init__(self, scale: float) -> None:
        self.line, self.gap, self._font_size = round(_LINE * scale), round(_GAP * scale), _FONT * scale
        self._rule = max(round(scale), 1)
        self._batch, self._behind, self._in_front = Batch(), Group(0), Group(1)
        self.width_of = lru_cache(maxsize=1024)(self._width_of)
        """Returns how wide some text would be."""
        self._content: object = None
        self._shapes: list[Any] = []
        self._labels: list[Label] = []
        self._spare: list[Label] = []

    def shows(self, content: object) -> bool:
        """Tell whether it shows this content already. If not, it is cleared, to be laid out anew."""
        if content == self._content:
            return True
        for shape in self._shapes:
            shape.delete()
        self._content, self._shapes, self._labels, self._spare = content, [], [], self._labels + self._spare
        return False

    def write(self, text: str, left: int, middle: int, color: Color = INK) -> Label:
        """Add a line of text."""
        alike = [label for label in self._spare if label.text == text] or self._spare
        if alike:
            self._spare.remove(label := alike[0])
        else:
            label = Label(font_size=self._font_size, anchor_y="center", batch=self._batch, group=self._in_front)
        for name, value in (("visible", True), ("text", text), ("color", color), ("position", (left, middle, 0))):
            if getattr(label, name) != value:
                setattr(label, name, value)
        self._labels.append(label)
        return label

    def _width_of(self, text: str) -> int:
        return sum(glyph.advance for glyph in font.load(None, self._font_size).get_glyphs(text)[0])

    def fill(self, left: float, bottom: float, width: float, height: float, color: Color = SHADE) -> None:
        """Add a box. A shaded one lies behind all else."""
        layer = self._behind if color is SHADE else self._in_front
        self._shapes.append(Rectangle(left, bottom, width, height, color, batch=self._batch, group=layer))

    def frame(self, left: float, bottom: float, side: float, color: Color) -> None:
        """Add the outline of a square."""
        self._shapes.append(Box(left, bottom, side, side, self._rule, color, batch=self._batch, group=self._in_front))

    def triangle(self, corners: list[tuple[float, float]], color: Color) -> None:
        """Add a triangle."""
        (ax, ay), (bx, by), (cx, cy) = corners
        self._shapes.append(Triangle(ax, ay, bx, by, cx, cy, color, batch=self._batch, group=self._in_front))

    def draw(self) -> None:
        """Draw it."""
        for label in self._spare:
            label.visible = False
        self._batch.draw()
