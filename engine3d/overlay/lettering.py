"""Text as coverage masks, in fonts that are installed with the package."""

import io
import math
import unicodedata
import warnings
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pymupdf_fonts
from PIL import Image, ImageDraw, ImageFont

from engine3d.maths.arrays import Bytes

_FONTS = ("figo", "math", "notos")  # FiraGO; Noto Sans Math and Noto Sans have the signs that it lacks
_ABOVE, _BELOW, _LINE = 0.85, 0.15, 1.25  # in text heights: a line's box round its baseline, and the step to the next
_HALO, _PADDING = 0.13, 0.6
_NO_CHARACTER = "\uffff"


class Lettering(NamedTuple):
    """Some text, with `padding` pixels all round its box, for the halo and for what sticks out."""

    ink: Bytes
    halo: Bytes
    padding: int

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of its box."""
        return self.ink.shape[1] - 2 * self.padding, self.ink.shape[0] - 2 * self.padding

    def turned(self) -> "Lettering":
        """Return it reading upwards."""
        return Lettering(np.rot90(self.ink), np.rot90(self.halo), self.padding)


@lru_cache(maxsize=1024)
def lettering(text: str, height: float, room: tuple[float, float]) -> Lettering:
    """Return centred lines of text `height` pixels high, or smaller if they would not fit the `room`."""
    lines = [_runs(line) for line in unicodedata.normalize("NFC", text).expandtabs(4).splitlines() or [""]]
    rows = _ABOVE + _BELOW + _LINE * (len(lines) - 1)
    pixels = max(round(min(height, room[1] / rows)), 1)
    if (widest := max(_width(runs, pixels) for runs in lines)) > room[0]:
        pixels = max(int(pixels * room[0] / widest), 1)
        widest = min(max(_width(runs, pixels) for runs in lines), 2 * room[0])
    padding = math.ceil(_PADDING * pixels)
    size = math.ceil(widest) + 2 * padding, math.ceil(min(rows * pixels, room[1])) + 2 * padding
    ink, halo = Image.new("L", size), Image.new("L", size)
    for row, runs in enumerate(lines):
        x, y = round((size[0] - _width(runs, pixels)) / 2), padding + round((_ABOVE + _LINE * row) * pixels)
        for name, run in runs:
            font = _font(name, pixels)
            ImageDraw.Draw(ink).text((x, y), run, 255, font, anchor="ls")
            ImageDraw.Draw(halo).text((x, y), run, 255, font, anchor="ls", stroke_width=max(_HALO * pixels, 1))
            x += round(font.getlength(run))
    return Lettering(np.asarray(ink), np.asarray(halo), padding)


def _runs(line: str) -> list[tuple[str, str]]:
    return [(name, "".join(run)) for name, run in groupby(line, _font_for)]


def _width(runs: list[tuple[str, str]], pixels: int) -> float:
    return sum(_font(name, pixels).getlength(run) for name, run in runs)


@cache
def _font_for(character: str) -> str:
    if character.isascii() or unicodedata.category(character) in ("Cf", "Zs"):
        return _FONTS[0]
    for name in _FONTS:  # Pillow does not list a font's characters, but draws the same box for all that it lacks
        own, box = (_font(name, 24).getmask(each) for each in (character, _NO_CHARACTER))
        if (own.size, bytes(own)) != (box.size, bytes(box)):
            return name
    warnings.warn(f"the font has no {character!r} (U+{ord(character):04X}), so it shows as a box", stacklevel=1)
    return _FONTS[0]


@lru_cache(maxsize=32)
def _font(name: str, pixels: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(io.BytesIO(pymupdf_fonts.myfont(name)), pixels)
