"""MTEXT in its plane. What has no formatting takes ezdxf's simpler layout, which is much faster."""

import math
import re
from collections.abc import Iterator

from ezdxf.entities.mtext import MText
from ezdxf.entities.textstyle import get_textstyle
from ezdxf.fonts.font_face import FontFace
from ezdxf.fonts.font_measurements import FontMeasurements
from ezdxf.lldxf.const import MTEXT_BY_STYLE, MTEXT_TOP_TO_BOTTOM
from ezdxf.math import NULLVEC, Matrix44, Vec3

from engine3d_formats.dot_dxf.layers import decoded
from engine3d_formats.dot_dxf.lettering.formatting import Typesetter, unwrapped_width
from engine3d_formats.dot_dxf.lettering.typefaces import face_of, font_for
from engine3d_formats.dot_dxf.planes import plane_of
from engine3d_formats.dot_dxf.sketch import Pen

VERTICAL = "vertical text (set across)"
_TRACKING = re.compile(r"(?<!\\)\\T(?!1\.?0*x?;)[\d.]+x?;")
_FORMATTING = re.compile(r"\\(?!P)|\^I|\t")
_PLACE = {"insert", "text_direction", "rotation", "extrusion"}
_WIDEST_BOX = 2000  # in cap heights; a wider one is as good as none
_LONGEST_PLAIN = 2000  # letters: in wrapping, the simpler layout measures a line anew for each word
_MOST_COLUMNS = 100


def draw_mtext(mtext: MText, pen: Pen) -> Iterator[str]:
    """Draw an MTEXT, and yield what to count as skipped."""
    flat, style, world_from_text = _flat(mtext), get_textstyle(mtext).dxf, _world_from_text(mtext)
    flow = mtext.dxf.flow_direction
    if flow == MTEXT_TOP_TO_BOTTOM or (flow == MTEXT_BY_STYLE and get_textstyle(mtext).is_vertical_stacked):
        yield VERTICAL
    if _TRACKING.search(flat.text):
        yield "letter tracking of MTEXT"
    is_styled, is_long = style.width not in (0, 1) or style.oblique, flat.dxf.width and len(flat.text) > _LONGEST_PLAIN
    if flat.has_columns or flat.dxf.bg_fill or is_styled or is_long or _FORMATTING.search(flat.text):
        typesetter = Typesetter(flat, pen)
        try:
            layout = typesetter.layout()
        except Exception:  # ezdxf meets an unfinished code with any kind of exception
            yield "formatting of MTEXT"
        else:
            layout.render(world_from_text)
            yield from typesetter.skipped
            return
    yield from _draw_plain(flat, world_from_text, pen)


def width_of(mtext: MText) -> float:
    """Return the width of an MTEXT's longest paragraph, or of its box if that is less."""
    flat = _flat(mtext)
    return min(unwrapped_width(flat), flat.dxf.width or math.inf)


def _flat(mtext: MText) -> MText:
    """Return a copy that runs from the origin along X, with its escapes undone and sizes that ezdxf can work with."""
    flat, fields = MText(), vars(mtext.dxf)
    vars(flat.dxf).update({name: fields[name] for name in fields.keys() - _PLACE})
    flat.doc, flat.text = mtext.doc, decoded(mtext.all_columns_raw_content())
    flat.dxf.char_height = mtext.dxf.char_height or get_textstyle(mtext).dxf.height
    height = flat.dxf.char_height  # ezdxf mends a value when it is set, though not when it is loaded
    flat.dxf.width = width if 0 < (width := fields.get("width", 0.0)) < _WIDEST_BOX * height else 0.0
    flat.dxf.attachment_point = mtext.dxf.attachment_point
    flat.dxf.line_spacing_factor = mtext.dxf.line_spacing_factor or 1.0
    if mtext.columns is not None:
        flat._columns = columns = mtext.columns.shallow_copy()
        columns.count, columns.linked_columns = min(columns.count, _MOST_COLUMNS), []
    return flat


def _world_from_text(mtext: MText) -> Matrix44:
    plane = plane_of(mtext)
    if (up := plane.uz.cross(mtext.dxf.get("text_direction", NULLVEC))).is_null:
        up = plane.to_wcs(Vec3.from_deg_angle(mtext.dxf.rotation + 90))
    return Matrix44.ucs(up.cross(plane.uz).normalize(), up.normalize(), plane.uz, mtext.dxf.insert)


def _draw_plain(flat: MText, world_from_text: Matrix44, pen: Pen) -> Iterator[str]:
    from ezdxf.addons.drawing.text import simplified_text_chunks

    face = face_of(get_textstyle(flat))
    for line, place, height in simplified_text_chunks(flat, _Ruler(), font_face=face):  # type: ignore[arg-type]
        yield from font_for(face).sized(height).write(line, place @ world_from_text, pen)


class _Ruler:
    """Measures text for ezdxf's simpler layout."""

    def get_text_line_width(self, text: str, face: FontFace, height: float) -> float:
        return font_for(face).text_width(text) * height

    def get_font_measurements(self, face: FontFace, height: float) -> FontMeasurements:
        return font_for(face).sized(height).measurements
