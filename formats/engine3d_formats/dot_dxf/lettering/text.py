"""Text of one line: TEXT, and the attributes of blocks."""

import math
import re
from collections.abc import Iterator
from itertools import accumulate

from ezdxf.entities.attrib import AttDef, Attrib
from ezdxf.entities.text import Text
from ezdxf.entities.textstyle import get_textstyle
from ezdxf.enums import TextEntityAlignment
from ezdxf.lldxf.const import MIRROR_X, MIRROR_Y
from ezdxf.math import Matrix44, Vec3
from ezdxf.tools.text import TextLine, plain_text, unified_alignment

from engine3d_formats.dot_dxf.layers import decoded
from engine3d_formats.dot_dxf.lettering.mtext import VERTICAL, draw_mtext
from engine3d_formats.dot_dxf.lettering.typefaces import Font, face_of, font_for
from engine3d_formats.dot_dxf.planes import plane_of
from engine3d_formats.dot_dxf.sketch import Pen

_STROKES = {"u": -0.2, "k": 0.5, "o": 1.2}  # the codes that turn a line on or off, and where it lies, in cap heights
_CODE = re.compile(r"%%(\d{3}|.)")
_NUMBERED_SIGNS = {127: "°", 128: "±", 129: "⌀"}  # where AutoCAD's own fonts depart from Latin-1


def draw_text(text: Text, pen: Pen) -> Iterator[str]:
    """Draw a TEXT, and yield what to count as skipped."""
    return _draw_line(text, text.dxf.text, pen)


def draw_attrib(attribute: Attrib | AttDef, pen: Pen) -> Iterator[str]:
    """Draw the value of an attribute, and yield what to count as skipped."""
    pen = pen.but(invisible=True) if attribute.is_invisible else pen
    if not attribute.has_embedded_mtext_entity:
        return draw_text(attribute, pen)
    mtext = attribute.virtual_mtext_entity()
    mtext.doc = attribute.doc
    return draw_mtext(mtext, pen)


def draw_attdef(definition: AttDef, pen: Pen) -> Iterator[str]:
    """Draw an ATTDEF as CAD programs do: its tag in the model space, and in a block only a constant's value."""
    if (layout := definition.get_layout()) is not None and layout.is_modelspace:
        yield from _draw_line(definition, definition.dxf.tag, pen)
    elif definition.is_const:
        yield from draw_attrib(definition, pen)


def _draw_line(text: Text, content: str, pen: Pen) -> Iterator[str]:
    content, style = _CODE.sub(_numbered_letter, decoded(content)), get_textstyle(text)
    if not (letters := _plain(content)).strip():
        return
    if (height := text.dxf.height or style.dxf.height) <= 0:
        yield f"{text.dxftype()} of no height"
        return
    font = font_for(face_of(style)).sized(height, text.dxf.width)
    world_from_text = _placed(text, letters, font)
    yield from font.write(letters, world_from_text, pen)
    for stroke in _strokes(content, font):
        pen.but(dashes=()).line(world_from_text.transform_vertices(stroke))
    if text.dxf.thickness:
        yield f"thickness of {text.dxftype()}"
    if style.is_vertical_stacked:
        yield VERTICAL


def _strokes(content: str, font: Font) -> Iterator[list[tuple[float, float]]]:
    """Yield the ends of the lines under, through and over the letters."""
    for code in [code for code in _STROKES if f"%%{code}" in content.lower()]:
        pieces, level = re.split(f"%%{code}", content, flags=re.IGNORECASE), _STROKES[code] * font.height
        ends = list(accumulate(font.text_width(_plain(piece)) for piece in pieces))
        yield from ([(start, level), (end, level)] for start, end in zip(ends[::2], ends[1::2], strict=False))


def _numbered_letter(code: re.Match[str]) -> str:
    return _NUMBERED_SIGNS.get(int(code[1]), chr(int(code[1]))) if len(code[1]) == 3 else code[0]


def _plain(content: str) -> str:
    return plain_text(content).replace("\t", " ") if re.search(r"%%|\^|\t", content) else content


def _placed(text: Text, letters: str, font: Font) -> Matrix44:
    """Return the matrix from the start of the baseline to the world."""
    fields, (alignment, anchor, end) = text.dxf, text.get_placement()
    line, angle = TextLine(letters, font), math.radians(fields.rotation)  # type: ignore[arg-type]
    if alignment in (TextEntityAlignment.ALIGNED, TextEntityAlignment.FIT) and end is not None and end != anchor:
        line.stretch(alignment, anchor, end)
        anchor, angle = anchor.lerp(end), (end - anchor).angle
    start, _ = line.baseline_vertices((0, 0), *unified_alignment(text))
    wider, taller = line.width / (font.text_width(letters) or 1.0), line.font_measurements().cap_height / font.height
    mirror = -1 if fields.text_generation_flag & MIRROR_X else 1, -1 if fields.text_generation_flag & MIRROR_Y else 1
    corners = [(0, 0), (wider, 0), (taller * math.tan(math.radians(fields.oblique)), taller)]
    plane = plane_of(text)
    origin, across, up = plane.points_to_wcs(TextLine.transform_2d(corners, (0, 0), start.vec2, angle, mirror))
    return Matrix44.ucs(across - origin, up - origin, plane.uz, origin + plane.to_wcs(Vec3(anchor)))
