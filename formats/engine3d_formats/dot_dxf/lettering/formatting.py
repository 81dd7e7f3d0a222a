"""Formatted MTEXT: the words, strokes and backgrounds that ezdxf's layout places, and how each is drawn."""

import math
from typing import Any

from ezdxf.colors import rgb2int
from ezdxf.entities.mtext import MText
from ezdxf.entities.textstyle import get_textstyle
from ezdxf.fonts.font_face import FontFace
from ezdxf.lldxf.const import MTEXT_BG_CANVAS_COLOR, MTEXT_BG_COLOR, MTEXT_TEXT_FRAME
from ezdxf.math import Matrix44
from ezdxf.render.abstract_mtext_renderer import AbstractMTextRenderer
from ezdxf.tools import text_layout
from ezdxf.tools.text import MTextContext, MTextParser, TokenType

from engine3d_formats.dot_dxf.colors import PAPER, WHITE, color_of
from engine3d_formats.dot_dxf.lettering.typefaces import Font, face_of, font_for
from engine3d_formats.dot_dxf.sketch import Pen, Role

_TAB = 4  # in cap heights
_SIDE_BY_SIDE = "#"  # the kind of fraction that has a slanted bar
_LONGEST_LINE = 10_000  # in cap heights: ezdxf sets tab stops all along it
_SLACK = 1.01  # of a box that is fitted to its text, so that rounding does not wrap it


def unwrapped_width(mtext: MText) -> float:
    """Return the width of the longest paragraph."""
    start, style, height = MTextContext(), get_textstyle(mtext), mtext.dxf.char_height
    start.font_face, start.cap_height, start.width_factor = face_of(style), height, style.dxf.width
    widest = width = 0.0
    for token in MTextParser(mtext.text, start):
        font, paragraph = _font(token.ctx), token.ctx.paragraph
        if token.type in (TokenType.NEW_PARAGRAPH, TokenType.NEW_COLUMN):
            width = 0.0
        elif token.type == TokenType.TABULATOR:
            stops = (float(str(stop).lstrip("cr")) * height for stop in paragraph.tab_stops)
            width = min((stop for stop in stops if stop > width), default=width + _TAB * height)
        elif token.type == TokenType.STACK:
            widths = [font.text_width(word) for word in token.data[:2]]
            width += sum(widths) if token.data[2] == _SIDE_BY_SIDE else max(widths)
        else:
            width += font.text_width(token.data or " ")
        widest = max(widest, width + (paragraph.left + paragraph.right + max(paragraph.indent, 0)) * height)
    return widest


def _font(ctx: MTextContext) -> Font:
    font = font_for(ctx.font_face).sized(ctx.cap_height, ctx.width_factor)
    return font._replace(slant=font.slant + math.tan(math.radians(ctx.oblique)))


class Typesetter(AbstractMTextRenderer):
    """Makes the cells of one MTEXT. Once they are drawn, `skipped` says what to count."""

    def __init__(self, mtext: MText, pen: Pen) -> None:
        super().__init__()
        self.skipped: list[str] = []
        self._mtext, self._pen, self._start = mtext, pen.but(dashes=()), self.make_mtext_context(mtext)

    def layout(self) -> text_layout.Layout:
        """Return the text, placed about the origin."""
        fields = self._mtext.dxf
        if not fields.width:  # ezdxf would guess one, from the system's fonts and without the formatting
            fields.width = max(unwrapped_width(self._mtext) * _SLACK, fields.char_height / 10, 1e-6)
        if not fields.width < _LONGEST_LINE * fields.char_height:
            raise text_layout.LayoutError("a line is too long")
        layout = self.layout_engine(self._mtext)
        layout.place(align=text_layout.LayoutAlignment(fields.attachment_point))
        return layout

    def get_font_face(self, mtext: MText) -> FontFace:
        """Return the font that the text starts in."""
        return face_of(get_textstyle(mtext))

    def get_font(self, ctx: MTextContext) -> Any:
        """Return our `Font` in place of ezdxf's."""
        return _font(ctx)

    def word(self, text: str, ctx: MTextContext) -> text_layout.ContentCell:
        """Return the cell for a word."""
        font, align = _font(ctx), text_layout.CellAlignment(ctx.align)
        word = _Word(self._pen_for(ctx), text, font, self.skipped)
        return text_layout.Text(font.text_width(text), ctx.cap_height, align, self.get_stroke(ctx), word)

    def fraction(self, data: tuple[str, str, str], ctx: MTextContext) -> text_layout.ContentCell:
        """Return the cell for one word over another."""
        upper, lower, kind = data
        if not kind:
            return self.word(upper, ctx)
        parts, align = (self.word(upper, ctx), self.word(lower, ctx)), text_layout.CellAlignment(ctx.align)
        return text_layout.Fraction(*parts, self.get_stacking(kind), align, _Strokes(self._pen_for(ctx)))

    def make_bg_renderer(self, mtext: MText) -> text_layout.ContentRenderer:
        """Return what draws behind each column."""
        return _Background(self._pen, mtext)

    def _pen_for(self, ctx: MTextContext) -> Pen:
        if (ctx.aci, ctx.rgb) == (self._start.aci, self._start.rgb):
            return self._pen
        return self._pen.but(color=color_of(ctx.aci) if ctx.rgb is None else rgb2int(ctx.rgb))


class _Strokes(text_layout.ContentRenderer):
    """Draws underlines and the bars of fractions."""

    def __init__(self, pen: Pen) -> None:
        self._pen = pen

    def render(self, left: float, bottom: float, right: float, top: float, m: Any = None) -> None:
        pass

    def line(self, x1: float, y1: float, x2: float, y2: float, m: Any = None) -> None:
        self._pen.line(m.transform_vertices([(x1, y1), (x2, y2)]))


class _Word(_Strokes):
    def __init__(self, pen: Pen, text: str, font: Font, skipped: list[str]) -> None:
        super().__init__(pen)
        self._text, self._font, self._skipped = text, font, skipped

    def render(self, left: float, bottom: float, right: float, top: float, m: Any = None) -> None:
        self._skipped += self._font.write(self._text, Matrix44.translate(left, bottom, 0) @ m, self._pen)


class _Background(_Strokes):
    def __init__(self, pen: Pen, mtext: MText) -> None:
        super().__init__(pen)
        self._fields = mtext.dxf

    def render(self, left: float, bottom: float, right: float, top: float, m: Any = None) -> None:
        if not (kind := self._fields.bg_fill):
            return
        margin = self._fields.char_height * (self._fields.get("box_fill_scale", 1.5) - 1)
        left, bottom, right, top = left - margin, bottom - margin, right + margin, top + margin
        corners = list(m.transform_vertices([(left, bottom), (right, bottom), (right, top), (left, top)]))
        if fill := kind & MTEXT_BG_CANVAS_COLOR:
            self._pen.but(role=Role.FILL, color=self._color() if fill == MTEXT_BG_COLOR else PAPER).polygon(corners)
        if kind & MTEXT_TEXT_FRAME:
            self._pen.line([*corners, corners[0]])

    def _color(self) -> int:
        true_color, index = self._fields.bg_fill_true_color, self._fields.bg_fill_color
        if true_color is not None:
            return int(true_color) & WHITE
        return PAPER if index is None else color_of(index)
