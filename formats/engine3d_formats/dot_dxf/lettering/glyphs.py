"""Letters as triangles, each made once."""

import io
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from ezdxf.fonts.ttfonts import PathPen
from fontTools.ttLib import TTFont

from engine3d.maths.arrays import Floats, Ints
from engine3d_formats.regions import filled

PLAIN = "DejaVuSansCondensed"
"""The font with the most letters."""
_SPARE = ("symbol1", "symbol2", "math", "figo")  # in pymupdf-fonts: Noto's symbols, and FiraGO for further scripts
# Where Linux, Windows and macOS keep Chinese, Japanese and Korean.
_OF_THE_SYSTEM = (
    *("NotoSansCJK-Regular.ttc", "wqy-microhei.ttc", "wqy-zenhei.ttc", "DroidSansFallbackFull.ttf"),
    *("msyh.ttc", "msgothic.ttc", "malgun.ttf"),
    *("Arial Unicode.ttf", "Hiragino Sans GB.ttc", "AppleSDGothicNeo.ttc"),
)
_CAP_HEIGHT = 1493 / 2048  # DejaVu's, in ems
_TOLERANCE = 0.005  # of curves, in cap heights: a pixel, where a word of five letters fills a picture 800 wide
_LEFTWARD = "letters of right-to-left scripts (drawn from left to right)"
_READING = threading.Lock()  # fontTools reads a font's tables when they are first used


class Glyph(NamedTuple):
    """A letter whose baseline starts at the origin, in cap heights."""

    points: Floats
    """(n, 2)."""
    faces: Ints
    advance: float
    flaw: str = ""
    """What to count as skipped, if it is not drawn as it should be."""


@cache
def glyph(letter: str, font_name: str) -> Glyph:
    """Return a letter of one of the package's fonts, or else of the first font that has it."""
    if unicodedata.category(letter) in ("Cc", "Cf"):
        return _glyph(np.empty((0, 3, 2)), 0.0)
    with _READING:
        for font in _fonts(font_name):
            if name := font.getBestCmap().get(ord(letter)):
                is_leftward = unicodedata.bidirectional(letter) in ("R", "AL")
                return _outlined(font, name)._replace(flaw=_LEFTWARD if is_leftward else "")
        is_wide = unicodedata.east_asian_width(letter) in ("W", "F")
        box = _outlined(_own(PLAIN), ".notdef")
    stretch = 1 / _CAP_HEIGHT / box.advance if is_wide else 1.0
    return Glyph(
        box.points * (stretch, 1), box.faces, box.advance * stretch, "letters that no font has (drawn as boxes)"
    )


def _outlined(font: TTFont, name: str) -> Glyph:
    shapes, cap_height = font.getGlyphSet(), _CAP_HEIGHT * font["head"].unitsPerEm
    shapes[name].draw(pen := PathPen(shapes))
    outlines = (outline.flattening(_TOLERANCE * cap_height, segments=1) for outline in pen.path.sub_paths())
    loops = [np.array([(point.x, point.y) for point in outline]) / cap_height for outline in outlines]
    return _glyph(filled(loops, nonzero=True), shapes[name].width / cap_height)


def _glyph(triangles: Floats, advance: float) -> Glyph:
    points, places = np.unique(triangles.reshape(-1, 2), axis=0, return_inverse=True)
    return Glyph(points, places.reshape(-1, 3).astype(np.int32), advance)


def _fonts(first: str) -> Iterator[TTFont]:
    yield from map(_own, (first, PLAIN))
    yield from map(_spare, _SPARE)
    yield from filter(None, map(_of_the_system, _OF_THE_SYSTEM))


@cache
def _own(name: str) -> TTFont:
    return TTFont(io.BytesIO((files(__package__) / "fonts" / f"{name}.woff").read_bytes()))


@cache
def _spare(name: str) -> TTFont:
    import pymupdf_fonts

    return TTFont(io.BytesIO(pymupdf_fonts.myfont(name)))


@cache
def _of_the_system(file_name: str) -> TTFont | None:
    from PIL import ImageFont

    with suppress(OSError):
        return TTFont(ImageFont.truetype(file_name).path, fontNumber=0)  # Pillow knows each system's folders
    return None
