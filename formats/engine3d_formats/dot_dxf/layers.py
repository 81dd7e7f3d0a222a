"""A drawing's tables of layers and line types."""

import math
import re
from dataclasses import dataclass
from typing import Any

from ezdxf.document import Drawing
from ezdxf.entities.ltype import Linetype
from ezdxf.lldxf.encoding import decode_mif_to_unicode

from engine3d_formats.dot_dxf.colors import BY_BLOCK, BY_LAYER, OPAQUE, Paint, paint_of

SYMBOLS = (math.inf,)
"""The dashes of a line type with words or shapes in it, which ezdxf does not lay out."""


def decoded(name: str) -> str:
    """Return a name with the escapes undone that stand for letters outside the file's code page."""
    text = decode_mif_to_unicode(re.sub(r"\\U\+([0-9A-Fa-f]{4})", lambda escape: chr(int(escape[1], 16)), name))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # an escape is a UTF-16 unit


@dataclass(frozen=True, eq=False)
class Layer:
    """An entry of the layer table."""

    name: str
    paint: Paint
    off: bool = False
    frozen: bool = False


class Layers:
    """A drawing's layers and line types, by name in any letter case. Those that are used but not defined are plain."""

    def __init__(self, drawing: Drawing) -> None:
        self._layers: dict[str, Layer] = {}
        self._as_written: dict[str, Layer] = {}
        self._dashes: dict[str, tuple[float, ...] | int] = {
            kind.dxf.name.casefold(): _dashes_of(kind) for kind in drawing.linetypes
        }
        self._dashes |= {"bylayer": BY_LAYER, "byblock": BY_BLOCK}
        for entry in drawing.layers:
            name, paint = decoded(entry.dxf.name), self.paint_of(vars(entry.dxf)).resolved(Paint(), Paint())
            paint = paint._replace(alpha=round(OPAQUE * (1 - entry.transparency)))
            self._layers[name.casefold()] = Layer(name, paint, entry.is_off(), entry.is_frozen())

    def paint_of(self, fields: dict[str, Any]) -> Paint:
        """Return the whole paint that an entity's fields ask for."""
        return paint_of(fields)._replace(dashes=self._dashes.get(fields.get("linetype", "bylayer").casefold(), ()))

    def __getitem__(self, written: str) -> Layer:
        if written not in self._as_written:
            name = decoded(written) or "0"
            self._as_written[written] = self._layers.setdefault(name.casefold(), Layer(name, Paint()))
        return self._as_written[written]


def _dashes_of(linetype: Linetype) -> tuple[float, ...]:
    if any(tag.code == 74 and tag.value > 1 for tag in linetype.pattern_tags.tags):
        return SYMBOLS
    lengths = tuple(tag.value for tag in linetype.pattern_tags.tags if tag.code == 49)
    return lengths if lengths and min(lengths) < 0 <= max(lengths) and math.isfinite(sum(lengths)) else ()
