"""Colours, line weights and line types, as AutoCAD resolves them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from ezdxf.colors import DXF_DEFAULT_COLORS

from engine3d.maths.arrays import Floats, Ints

BY_LAYER, BY_BLOCK = -1, -2
WHITE, OPAQUE = 0xFFFFFF, 255
INK, PAPER = 1 << 24 | WHITE, 2 << 24 | WHITE
"""Colour 7, and that of the ground. Their `channels` are white's."""
INK_INDEX = 7
THINNEST = 25
"""Up to this weight, AutoCAD shows a line one pixel wide."""
_THICKEST = 211
ALPHA_GIVEN, _ALPHA_BY_BLOCK = 0x02000000, 0x01000000
BY_BLOCK_FIELDS = {"color": 0, "linetype": "ByBlock", "lineweight": BY_BLOCK, "transparency": _ALPHA_BY_BLOCK}
"""Those of an entity that looks as its owner does."""


class Paint(NamedTuple):
    """How an entity is drawn. Each field may be `BY_LAYER` or `BY_BLOCK`."""

    color: int = INK
    """0xRRGGBB, `INK` or `PAPER`."""
    alpha: int = OPAQUE
    weight: int = THINNEST
    """Of lines, in hundredths of a millimetre."""
    dashes: tuple[float, ...] | int = ()
    """The line type's lengths: a gap's is negative, and a dot's 0."""

    def resolved(self, layer: "Paint", block: "Paint") -> "Paint":
        """Return this paint with what it leaves to its layer and its block filled in."""
        choices: Iterable[Any] = zip(self, layer, block, strict=True)
        return Paint(*({BY_LAYER: of_layer, BY_BLOCK: of_block}.get(own, own) for own, of_layer, of_block in choices))


def paint_of(fields: dict[str, Any]) -> Paint:
    """Return the paint that an entity's fields ask for, but for its dashes."""
    index, transparency = abs(fields.get("color", 256)), fields.get("transparency", 0)
    color = fields["true_color"] & WHITE if "true_color" in fields else color_of(index)
    if (weight := fields.get("lineweight", BY_LAYER)) not in (BY_LAYER, BY_BLOCK):
        weight = min(max(weight, THINNEST), _THICKEST)
    if transparency & ALPHA_GIVEN:
        return Paint(color, transparency & OPAQUE, weight)
    return Paint(color, BY_BLOCK if transparency & _ALPHA_BY_BLOCK else BY_LAYER, weight)


def color_of(index: int) -> int:
    """Return a `Paint`'s colour for one of AutoCAD's colour numbers."""
    return BY_LAYER if index > 255 else {0: BY_BLOCK, INK_INDEX: INK}.get(index, DXF_DEFAULT_COLORS[index])


def channels(colors: int | Ints) -> Ints:
    """Return (..., 3) red, green and blue for colours 0xRRGGBB."""
    return np.asarray(np.asarray(colors)[..., None] >> [16, 8, 0] & 255)


def packed(colors: Floats) -> Ints:
    """Return 0xRRGGBB for (..., 3) colours from 0 to 1."""
    return np.asarray(np.rint(colors * 255).astype(np.int64) @ [1 << 16, 1 << 8, 1])


_PALETTE = channels(np.array(DXF_DEFAULT_COLORS[1:256]))


def nearest_index(color: int) -> int:
    """Return the entry of AutoCAD's palette that is most like 0xRRGGBB."""
    return 1 + int(((_PALETTE - channels(color)) ** 2).sum(axis=1).argmin())
