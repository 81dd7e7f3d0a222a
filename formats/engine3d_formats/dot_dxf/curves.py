"""Lines and curves as segments, or as walls where they have a thickness."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from ezdxf.entities.arc import Arc
from ezdxf.entities.circle import Circle
from ezdxf.entities.dxfgfx import DXFGraphic
from ezdxf.entities.ellipse import Ellipse
from ezdxf.entities.line import Line
from ezdxf.entities.lwpolyline import LWPolyline
from ezdxf.entities.polyline import Polyline
from ezdxf.entities.spline import Spline
from ezdxf.lldxf.const import VTX_SPLINE_FRAME_CONTROL_POINT, DXFError
from ezdxf.math import Vec3

from engine3d_formats.dot_dxf.bands import bands_of, draw_bands, draw_walls
from engine3d_formats.dot_dxf.planes import plane_of, sweep_of
from engine3d_formats.dot_dxf.sketch import Pen

_STEPS_PER_TURN = 72  # strays less than a thousandth of the radius from the circle
_STEPS_PER_SPAN = 8
_MOST_FITTED = 2000  # fitting takes the square of this in memory, and so many points are smooth enough


class _Bend(NamedTuple):
    """A point of a flat polyline, and the stretch that starts there."""

    x: float
    y: float
    start_width: float
    end_width: float
    bulge: float


def draw_line(line: Line, pen: Pen) -> None:
    """Draw a LINE."""
    _stroke(line, [line.dxf.start, line.dxf.end], pen)


def draw_circle(circle: Circle, pen: Pen) -> str | None:
    """Draw a CIRCLE, or return what to count as skipped. With a thickness it is a closed cylinder, as in AutoCAD."""
    if not circle.dxf.radius:
        return "CIRCLE of no size"
    outline = _on_circle(circle, _angles(0, math.tau)[:-1])
    if (sweep := sweep_of(circle)) is None:
        pen.line([*outline, outline[0]])
    else:
        pen.prism(outline, sweep)
    return None


def draw_arc(arc: Arc, pen: Pen) -> str | None:
    """Draw an ARC, or return what to count as skipped."""
    if not arc.dxf.radius or arc.dxf.start_angle == arc.dxf.end_angle:
        return "ARC of no size"
    start, end = math.radians(arc.dxf.start_angle), math.radians(arc.dxf.end_angle)
    _stroke(arc, _on_circle(arc, _angles(start, _turn(start, end))), pen)
    return None


def draw_ellipse(ellipse: Ellipse, pen: Pen) -> None:
    """Draw an ELLIPSE, whole or in part."""
    fields = ellipse.dxf
    minor_axis = plane_of(ellipse).uz.cross(fields.major_axis) * fields.ratio
    angles = _angles(fields.start_param, _turn(fields.start_param, fields.end_param))
    pen.line(fields.center + fields.major_axis * math.cos(angle) + minor_axis * math.sin(angle) for angle in angles)


def draw_spline(spline: Spline, pen: Pen) -> str | None:
    """Draw a SPLINE or a HELIX; or return what to count as skipped."""
    if not spline.control_point_count() and spline.fit_point_count() > _MOST_FITTED:
        pen.line(map(Vec3, spline.fit_points))
        return None
    try:
        curve = spline.construction_tool()
        knots = sorted(set(curve.knots()[curve.degree : curve.count + 1]))
        steps = 1 if curve.degree == 1 else max(_STEPS_PER_SPAN, _STEPS_PER_TURN // (len(knots) - 1))
        along = np.interp(np.arange((len(knots) - 1) * steps + 1) / steps, np.arange(len(knots)), knots)
        points = list(curve.points(along.tolist()))
    except (ValueError, ArithmeticError, IndexError, DXFError):
        return f"ill-formed {spline.dxftype()}"
    pen.line(points)
    return None


def draw_lwpolyline(polyline: LWPolyline, pen: Pen) -> str | None:
    """Draw an LWPOLYLINE; return what to count as skipped, if anything."""
    width = polyline.dxf.const_width
    rows = np.asarray(polyline.lwpoints.values).tolist()
    bends = [_Bend(x, y, start or width, end or width, bulge) for x, y, start, end, bulge in rows]
    return _draw_flat(polyline, bends, polyline.closed, polyline.dxf.elevation, pen)


def draw_polyline(polyline: Polyline, pen: Pen) -> str | None:
    """Draw a 2D or 3D POLYLINE; return what to count as skipped, if anything."""
    # One that was smoothed holds its control points too, which are not on the line.
    vertices = [vertex.dxf for vertex in polyline.vertices if not vertex.dxf.flags & VTX_SPLINE_FRAME_CONTROL_POINT]
    vertices = vertices or [vertex.dxf for vertex in polyline.vertices]
    points = [vertex.location for vertex in vertices]
    if len(points) < 2:
        return "POLYLINE of no size"
    if polyline.is_3d_polyline:
        pen.line(points + points[:1] if polyline.is_closed else points)
        return None
    start, end = polyline.dxf.default_start_width, polyline.dxf.default_end_width
    bends = [
        _Bend(point.x, point.y, vertex.get("start_width", start), vertex.get("end_width", end), vertex.bulge)
        for point, vertex in zip(points, vertices, strict=True)
    ]
    skipped = _draw_flat(polyline, bends, polyline.is_closed, Vec3(polyline.dxf.elevation).z or points[0].z, pen)
    return "heights of the vertices of a 2D POLYLINE" if len({point.z for point in points}) > 1 else skipped


def _stroke(entity: DXFGraphic, points: Sequence[Vec3], pen: Pen) -> None:
    if (sweep := sweep_of(entity)) is None:
        pen.line(points)
    elif all(point == points[0] for point in points):
        pen.line([points[0], points[0] + sweep])
    else:
        pen.walls(points, sweep)
        if pen.sketch.annotates:  # in a plan, a wall is seen edge on
            pen.but(annotation=True).line(points)


def _turn(start: float, end: float) -> float:
    """Return the angle from `start` to `end`, counter-clockwise. A whole turn is often rounded upwards."""
    turn = (end - start) % math.tau
    return math.tau if abs(end - start) > math.pi and turn < (1e-2 if end > start else 1e-12) else turn


def _angles(start: float, turn: float) -> list[float]:
    steps = max(math.ceil(abs(turn) / math.tau * _STEPS_PER_TURN - 1e-9), 2)
    return [start + turn * step / steps for step in range(steps + 1)]


def _on_circle(circle: Circle, angles: list[float]) -> list[Vec3]:
    centre, radius = circle.dxf.center, abs(circle.dxf.radius)
    return list(plane_of(circle).points_to_wcs(centre + Vec3.from_angle(angle, radius) for angle in angles))


def _draw_flat(entity: DXFGraphic, bends: list[_Bend], closed: bool, elevation: float, pen: Pen) -> str | None:
    points, widths = [Vec3(bend.x, bend.y, elevation) for bend in bends[:1]], []
    for bend, following in pairwise(bends + bends[:1] if closed else bends):
        stretch = _bulged(points[-1], Vec3(following.x, following.y, elevation), bend.bulge)
        pen.budget.take(len(stretch))
        points += stretch
        taper = (bend.end_width - bend.start_width) / max(len(stretch), 1)
        widths += [(bend.start_width + taper * at, bend.start_width + taper * (at + 1)) for at in range(len(stretch))]
    plane, sweep, wide = plane_of(entity), sweep_of(entity), any(map(any, widths))
    if not points or (len(points) == 1 and sweep is None):
        return f"{entity.dxftype()} of no size"
    bands = [list(plane.points_to_wcs(band)) for band in bands_of(points, widths)] if wide else []
    if sweep is not None and wide:
        draw_walls(bands, sweep, pen)
        return None
    _stroke(entity, list(plane.points_to_wcs(points)), pen)  # a wide line too, so that it shows at any distance
    if wide and pen.sketch.annotates:
        draw_bands(bands, pen)
    return "widths of polylines" if wide and not pen.sketch.annotates else None


def _bulged(start: Vec3, end: Vec3, bulge: float) -> list[Vec3]:
    """Return the points after `start` up to `end`. The bulge is the tangent of a quarter of the arc's angle."""
    if start == end:
        return []
    if abs(bulge) < 1e-9:
        return [end]
    turn = 4 * math.atan(bulge)
    # Chords from the start need no centre, which for a nearly straight arc lies too far away to be exact.
    chord = (end - start) / math.sin(turn / 2)
    return [*(start + chord.rotate(half - turn / 2) * math.sin(half) for half in _halves(turn)), end]


def _halves(turn: float) -> list[float]:
    return [angle / 2 for angle in _angles(0, turn)[1:-1]]
