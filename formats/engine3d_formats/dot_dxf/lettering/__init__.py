"""Text as faces. ezdxf lays it out, in fonts that come with the package, so that it is the same on every machine."""

from collections.abc import Iterator
from typing import Any

from engine3d_formats.dot_dxf.sketch import Pen

KINDS = ("TEXT", "MTEXT", "ATTRIB", "ATTDEF")


def draw(entity: Any, pen: Pen) -> Iterator[str]:
    """Draw an entity of one of the `KINDS`, and yield what to count as skipped. Only this imports the fonts."""
    from engine3d_formats.dot_dxf.lettering import mtext, text

    ways = text.draw_text, mtext.draw_mtext, text.draw_attrib, text.draw_attdef
    return ways[KINDS.index(entity.DXFTYPE)](entity, pen)
