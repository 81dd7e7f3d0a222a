"""Colour bars, one above another at the picture's right."""

import math
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from engine3d.overlay.canvas import Canvas, beside, text_height
from engine3d.overlay.lettering import Lettering, lettering
from engine3d.overlay.ticks import fitting_ticks, ticks
from engine3d.scene.color_map import ColorMap
from engine3d.scene.overlays import ColorBar

_WIDTH, _TICK, _GAP, _MARGIN = 0.9, 0.25, 0.3, 0.7  # in text heights
_NUMBERS = 0.85  # their height, beside the title's
_LEAST_SPACING = 1.7  # of numbers, in text heights
_LENGTH = 0.66  # of the height that a bar has to itself


class _Layout(NamedTuple):
    height: float
    """Of its text."""
    length: int
    numbers: dict[float, Lettering]
    """By their share of the way up."""
    title: Lettering

    @classmethod
    def of(cls, bar: ColorBar, size: tuple[int, int], count: int) -> "_Layout":
        height, length = text_height(bar, size), max(round(_LENGTH * size[1] / count), 1)
        marks = _ticks(bar.color_map, min(length / (_LEAST_SPACING * height), 10))
        shares = bar.color_map.shares(list(marks)).tolist()
        numbers = [lettering(text, _NUMBERS * height, size) for text in marks.values()]
        title = lettering(bar.title, height, (0.95 * size[1] / count, size[0] / 4)).turned()
        return cls(height, length, dict(zip(shares, numbers, strict=True)), title)

    @property
    def width(self) -> float:
        title = self.title.size[0] + 2 * _GAP * self.height if self.title.size[1] else 0
        widest = max(number.size[0] for number in self.numbers.values())
        return (_WIDTH + _TICK + _GAP + _MARGIN) * self.height + widest + title


def room_for_bars(bars: list[ColorBar], size: tuple[int, int]) -> float:
    """Return how many pixels some bars take at the right of a picture."""
    distinct = _distinct(bars)
    return max((_Layout.of(bar, size, len(distinct)).width for bar in distinct), default=0)


def draw_bars(canvas: Canvas, bars: list[ColorBar]) -> None:
    """Draw bars, the first at the top."""
    left, bars = round(canvas.size[0] - room_for_bars(bars, canvas.size)), _distinct(bars)
    for number, bar in enumerate(bars):
        layout, middle = _Layout.of(bar, canvas.size, len(bars)), canvas.size[1] * (number + 0.5) / len(bars)
        _draw_bar(canvas, bar, layout, left, round(middle - layout.length / 2))


def _distinct(bars: list[ColorBar]) -> list[ColorBar]:
    return list({(bar.color_map, bar.title): bar for bar in bars}.values())


def _ticks(color_map: ColorMap, most: float) -> dict[float, str]:
    """Return numbers at the bands' borders if those are round, else any round ones."""
    low, high = color_map.limits
    assert low is not None and high is not None
    steps = len(color_map.colors)
    band = Decimal(f"{(high - low) / steps:.2g}")
    is_round = band and all(abs(math.remainder(limit / float(band), 1)) < 1e-6 for limit in (low, high))
    if is_round and steps <= 2 * most and round((high - low) / float(band)) == steps:
        return ticks(low, high, band if steps <= most else 2 * band)
    return fitting_ticks(low, high, most)


def _draw_bar(canvas: Canvas, bar: ColorBar, layout: _Layout, left: int, top: int) -> None:
    pen, color_map, length = canvas.pen(bar), bar.color_map, layout.length
    width = max(round(_WIDTH * pen.height), 1)
    # An end comes to a point if the values beyond it have a colour of their own.
    above, below = (0 if color is None else width for color in (color_map.over, color_map.under))
    line = round(pen.width)  # whole pixels, on the pixel grid, so that they are crisp
    half = line / 2
    west, east, north, south = left - half, left + width + half, top - half, top + length + half
    centre = (west + east) / 2
    outline = [
        (west, north),
        (centre, north - above),
        (east, north),
        (east, south),
        (centre, south + below),
        (west, south),
    ]
    levels = [round(south + (north - south) * share - half) + half for share in layout.numbers]
    marks = [[(east, level), (east + _TICK * pen.height, level)] for level in levels]
    lines = np.concatenate([np.stack([outline, np.roll(outline, 1, axis=0)], axis=1), marks])
    canvas.stroke(lines, line + 2, pen.halo)

    y, x = np.arange(-above, length + below)[:, None] + 0.5, np.arange(width) + 0.5
    inside = np.maximum(-y, y - length) <= width - 2 * np.abs(x - width / 2)
    canvas.paint(inside * 1.0, left, top - above, color_map.at(1 - y / length))
    canvas.stroke(lines, line, pen.ink)

    for level, number in zip(levels, layout.numbers.values(), strict=True):
        canvas.write(number, beside((east + (_TICK + _GAP) * pen.height, level), (1, 0), number), pen)
    edge = left + layout.width - _MARGIN * pen.height, top + length / 2
    canvas.write(layout.title, beside(edge, (-1, 0), layout.title), pen)
