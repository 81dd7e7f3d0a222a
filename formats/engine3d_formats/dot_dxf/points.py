"""POINTs, as dots or as the symbol that the drawing chooses for them all."""

from typing import Any

from ezdxf.entities.point import Point

from engine3d_formats.dot_dxf import curves
from engine3d_formats.dot_dxf.planes import sweep_of
from engine3d_formats.dot_dxf.sketch import Pen, Role

_NO_SYMBOL = 1


def draw_point(point: Point, pen: Pen) -> str | None:
    """Draw a POINT; return what to count as skipped, if anything."""
    if pen.properties.layer.name.casefold() == "defpoints":  # a dimension's grips, which are never plotted
        return None
    header: Any = {} if point.doc is None else point.doc.header
    symbol, size = header.get("$PDMODE", 0), header.get("$PDSIZE", 0)
    pen, location = pen.but(dashes=()), point.dxf.location
    if (sweep := sweep_of(point)) is not None:
        pen.line([location, location + sweep])
    elif symbol and size > 0:
        for stroke in point.virtual_entities(size, symbol):
            if stroke.dxftype() == "CIRCLE":
                curves.draw_circle(stroke, pen)  # type: ignore[arg-type]
            else:
                pen.line([stroke.dxf.start, stroke.dxf.end])
    elif symbol != _NO_SYMBOL:
        pen.but(role=Role.MARK).dot(location)
        return "symbols of points that are sized by the screen (drawn as dots)" if symbol else None
    return None
