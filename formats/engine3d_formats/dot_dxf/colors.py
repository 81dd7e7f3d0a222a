"""Layers, and colours as AutoCAD resolves them."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from ezdxf.colors import DXF_DEFAULT_COLORS
from ezdxf.document import Drawing
from ezdxf.lldxf.encoding import decode_mif_to_unicode

from engine3d.maths.arrays import Floats, Ints

BY_LAYER, BY_BLOCK = -1, -2
WHITE, OPAQUE = 0xFFFFFF, 255
ALPHA_GIVEN, _ALPHA_BY_BLOCK = 0x02000000, 0x01000000


class Paint(NamedTuple):
    """A colour 0xRRGGBB and an alpha to 255. Either may be `BY_LAYER` or `BY_BLOCK`."""

    color: int = WHITE
    alpha: int = OPAQUE

    def resolved(self, layer: "Paint", block: "Paint") -> "Paint":
        """Return this paint with what it leaves to its layer and its block filled in."""
        choices = zip(self, layer, block, strict=True)
        return Paint(*({BY_LAYER: of_layer, BY_BLOCK: of_block}.get(own, own) for own, of_layer, of_block in choices))


def paint_of(fields: dict[str, Any]) -> Paint:
    """Return the paint that an entity's fields ask for."""
    index, transparency = abs(fields.get("color", 256)), fields.get("transparency", 0)
    if "true_color" in fields:
        color = fields["true_color"] & WHITE
    else:
        color = BY_BLOCK if index == 0 else BY_LAYER if index > 255 else DXF_DEFAULT_COLORS[index]
    if transparency & ALPHA_GIVEN:
        return Paint(color, transparency & OPAQUE)
    return Paint(color, BY_BLOCK if transparency & _ALPHA_BY_BLOCK else BY_LAYER)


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


def decoded(name: str) -> str:
    """Return a name with the escapes undone that stand for letters outside the file's code page."""
    text = decode_mif_to_unicode(re.sub(r"\\U\+([0-9A-Fa-f]{4})", lambda escape: chr(int(escape[1], 16)), name))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an escape is a UTF-16 unit


@dataclass(frozen=True)
class Layer:
    """An entry of the layer table."""

    name: str
    paint: Paint
    off: bool = False
    frozen: bool = False
    dashed: bool = False
    weight: int = 0
    """Of its lines, in hundredths of a millimetre."""


class Layers:
    """A drawing's layers, by name in any letter case. One that is used but not defined is white and shown."""

    def __init__(self, drawing: Drawing) -> None:
        self._layers: dict[str, Layer] = {}
        self._as_written: dict[str, Layer] = {}
        self._dashed = {kind.dxf.name.casefold() for kind in drawing.linetypes if kind.pattern_tags.tags.has_tag(49)}
        for entry in drawing.layers:
            name, color = decoded(entry.dxf.name), paint_of(vars(entry.dxf)).color
            paint = Paint(WHITE if color < 0 else color, round(OPAQUE * (1 - entry.transparency)))
            stroke = self.is_dashed(entry.dxf.linetype), entry.dxf.lineweight
            self._layers[name.casefold()] = Layer(name, paint, entry.is_off(), entry.is_frozen(), *stroke)

    def is_dashed(self, linetype: str) -> bool:
        """Tell whether a line type has a pattern. One that is not defined draws solid lines."""
        return linetype.casefold() in self._dashed

    def __getitem__(self, written: str) -> Layer:
        if written not in self._as_written:
            name = decoded(written) or "0"
            self._as_written[written] = self._layers.setdefault(name.casefold(), Layer(name, Paint()))
        return self._as_written[written]
