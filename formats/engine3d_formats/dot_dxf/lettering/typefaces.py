"""The stand-in for each font that a drawing names, and words written in it. A name is never opened as a file."""

import math
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from pathlib import PureWindowsPath
from typing import NamedTuple

import numpy as np
from ezdxf.entities.textstyle import Textstyle
from ezdxf.fonts.font_face import FontFace
from ezdxf.fonts.font_measurements import FontMeasurements
from ezdxf.math import Matrix44

from engine3d_formats.dot_dxf.lettering.glyphs import PLAIN, glyph
from engine3d_formats.dot_dxf.sketch import Pen, Role

# What a font's name holds; then its regular and its bold stand-in, each with a stretch that keeps it about as wide as
# Courier, Times, Arial Narrow, DejaVu Sans or Arial, and where they differ no wider, so that text stays in its box.
_STAND_INS = (
    (r"mono(?!type)|^cour|consol", ("DejaVuSansMono", 1.1), ("DejaVuSansMono-Bold", 1.1)),
    (
        r"^times|^georgia|^cambria|garamond|(?<!sans.)serif",
        ("DejaVuSerifCondensed", 0.97),
        ("DejaVuSerifCondensed-Bold", 0.89),
    ),
    (r"narrow|^arialn", (PLAIN, 0.85), (f"{PLAIN}-Bold", 0.78)),
    (r"^dejavu ?sans(?!.?cond)", (PLAIN, 1 / 0.9), (f"{PLAIN}-Bold", 1 / 0.9)),
    (r"", (PLAIN, 1.0), (f"{PLAIN}-Bold", 0.93)),
)
_BOLD = re.compile(r"bold|^(arialn?|times|cour|calibri|verdana|tahoma)(b|bd|bi|z)$")
_ITALIC = re.compile(r"italic|oblique|^(arialn?|times|cour|calibri|verdana)(i|bi|z)$")
_SLANT = math.tan(math.radians(11))
_MEASUREMENTS = FontMeasurements(baseline=0.0, cap_height=1.0, x_height=0.75, descender_height=0.285)
# AutoCAD's fonts for geometric tolerances have their signs in place of the small letters.
_TOLERANCE_SIGNS = str.maketrans("abcdefghijklmnprstuvwx", "∠⟂⏥⌓○∥⌭↗⌯⌖⌒ⓁⓂ⌀Ⓟ◎Ⓢ⌰⏤⌴⌵↧")


class Font(NamedTuple):
    """A stand-in at one size. It measures text for ezdxf's layouts, and writes it."""

    name: str
    stretch: float
    slant: float
    has_tolerance_signs: bool
    height: float = 1.0
    """Of a capital."""

    def sized(self, height: float, width_factor: float = 1.0) -> "Font":
        """Return it at another size. A width factor of 0 stands for 1."""
        return self._replace(height=height, stretch=self.stretch * (abs(width_factor) or 1.0))

    @property
    def measurements(self) -> FontMeasurements:
        """Its heights."""
        return _MEASUREMENTS.scale(self.height)

    def text_width(self, text: str) -> float:
        """Return the length of a text's baseline."""
        return sum(glyph(letter, self.name).advance for letter in self._letters(text)) * self.stretch * self.height

    def space_width(self) -> float:
        """Return the gap between words."""
        return self.text_width(" ")

    def write(self, text: str, world_from_text: Matrix44, pen: Pen) -> Iterator[str]:
        """Draw a line of text whose baseline runs from the origin along X, and yield what to count as skipped."""
        glyphs = [glyph(letter, self.name) for letter in self._letters(text)]
        sizes = [len(each.points) for each in glyphs]
        if not any(sizes):
            return
        if not pen.budget.has_room_for(sum(sizes)):
            yield "text too much for the limit on memory"
            return
        points, faces = (np.concatenate(arrays) for arrays in zip(*(each[:2] for each in glyphs), strict=True))
        points[:, 0] += np.repeat([0.0, *accumulate(each.advance for each in glyphs[:-1])], sizes)
        faces += np.repeat([0, *accumulate(sizes[:-1])], [len(each.faces) for each in glyphs])[:, None]
        across, up, origin = world_from_text.ux, world_from_text.uy, world_from_text.origin
        axes = np.array([(across * self.stretch).xyz, (up + across * self.slant).xyz]) * self.height
        pen.but(role=Role.MARK).patch(points @ axes + origin.xyz, faces)
        yield from (each.flaw for each in glyphs if each.flaw)

    def _letters(self, text: str) -> str:
        return unicodedata.normalize("NFC", text.translate(_TOLERANCE_SIGNS) if self.has_tolerance_signs else text)


def face_of(style: Textstyle) -> FontFace:
    """Return the font that a text style names, by its file or else by its family."""
    family, italic, bold = style.get_extended_font_data()
    return FontFace(family=style.dxf.font or family, style="Italic" if italic else "Regular", weight=400 + 300 * bold)


@lru_cache(maxsize=256)
def font_for(face: FontFace) -> Font:
    """Return the stand-in for a font."""
    name = PureWindowsPath(face.family).stem.lower()
    regular, bold = next(fonts for pattern, *fonts in _STAND_INS if re.search(pattern, name))
    is_bold, is_italic = face.is_bold or _BOLD.search(name), face.is_italic or _ITALIC.search(name)
    return Font(*(bold if is_bold else regular), _SLANT if is_italic else 0.0, name.endswith("gdt"))
