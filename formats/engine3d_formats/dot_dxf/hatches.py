"""Areas that are filled, or hatched with a pattern, or wiped out."""

from collections.abc import Iterable, Iterator

import numpy as np
from ezdxf.colors import rgb2int
from ezdxf.entities.boundary_paths import AbstractBoundaryPath
from ezdxf.entities.hatch import Hatch
from ezdxf.entities.image import Wipeout
from ezdxf.entities.mpolygon import MPolygon
from ezdxf.entities.pattern import PatternLine
from ezdxf.entities.polygon import DXFPolygon
from ezdxf.lldxf.const import BOUNDARY_PATH_TEXTBOX
from ezdxf.math import NULLVEC, Vec2, Vec3
from ezdxf.path import from_hatch_boundary_path
from ezdxf.render.hatching import HatchBaseLine, hatch_polygons

from engine3d.maths.arrays import Floats
from engine3d.maths.regions import filled
from engine3d_formats.dot_dxf.colors import PAPER, channels, color_of, packed
from engine3d_formats.dot_dxf.planes import in_space
from engine3d_formats.dot_dxf.sketch import Pen, Role

_STEPS_PER_CURVE = 18  # ezdxf gives arcs as curves of up to a quarter turn
_NUDGE = Vec2(1.3e-4, 0.7e-4)  # of a pattern, in line spacings, so that no line meets a corner exactly


def draw_hatch(hatch: Hatch, pen: Pen) -> Iterator[str]:
    """Draw a HATCH, and yield what to count as skipped."""
    loops = _loops(hatch.paths.rendering_paths(hatch.dxf.hatch_style))
    if not loops:
        yield "HATCH without a boundary"
    elif hatch.gradient is not None and hatch.gradient.kind:
        ends = channels(np.array([rgb2int(hatch.gradient.color1), rgb2int(hatch.gradient.color2)]))
        _fill(hatch, loops, pen.but(color=int(packed(ends.mean(axis=0) / 255))))
        yield "gradients (drawn in their mean colour)"
    elif hatch.dxf.solid_fill:
        _fill(hatch, loops, pen)
    else:
        yield from _hatch(hatch, loops, pen)


def draw_mpolygon(polygon: MPolygon, pen: Pen) -> Iterator[str]:
    """Draw an MPOLYGON, which is a hatch with an outline, and yield what to count as skipped."""
    loops = [loop + Vec2(polygon.dxf.get("offset_vector", NULLVEC)) for loop in _loops(polygon.paths)]
    if polygon.dxf.solid_fill:
        has_true_color = polygon.gradient is not None and polygon.gradient.number_of_colors
        color = rgb2int(polygon.gradient.color1) if polygon.gradient and has_true_color else None
        _fill(polygon, loops, pen.but(color=color_of(polygon.dxf.fill_color) if color is None else color))
    elif loops and polygon.pattern:
        yield from _hatch(polygon, loops, pen)
    for loop in loops:
        pen.line(Vec3.generate(_placed(polygon, np.concatenate([loop, loop[:1]]))))


def draw_wipeout(wipeout: Wipeout, pen: Pen) -> None:
    """Draw a WIPEOUT, which hides what was drawn before it."""
    corners = wipeout.boundary_path_wcs()
    pen.but(role=Role.FILL, color=PAPER).polygon(corners[:-1] if corners[0] == corners[-1] else corners)


def _loops(paths: Iterable[AbstractBoundaryPath]) -> list[Floats]:
    """Return (n, 2) loops in the hatch's own plane."""
    outlines = (from_hatch_boundary_path(path) for path in paths if not path.path_type_flags & BOUNDARY_PATH_TEXTBOX)
    pieces = (piece for outline in outlines for piece in outline.sub_paths() if len(piece))
    return [np.array([point.xyz[:2] for point in piece.flattening(np.inf, _STEPS_PER_CURVE)]) for piece in pieces]


def _placed(polygon: DXFPolygon, flat: Floats) -> Floats:
    return in_space(polygon, flat, Vec3(polygon.dxf.elevation).z)


def _fill(polygon: DXFPolygon, loops: list[Floats], pen: Pen) -> None:
    pen.but(role=Role.FILL).triangles(_placed(polygon, filled(loops)))


def _hatch(polygon: DXFPolygon, loops: list[Floats], pen: Pen) -> Iterator[str]:
    if not (polygon.pattern and polygon.pattern.lines):
        yield f"{polygon.dxftype()} without a pattern"
        return
    count = sum(_segment_count(line, loops) for line in polygon.pattern.lines)
    if pen.budget.grants(count):
        ends = np.concatenate([_segments(line, loops) for line in polygon.pattern.lines])
        pen.but(dashes=()).segments(_placed(polygon, ends))
    elif count <= pen.budget.finest_pattern:
        yield "hatches too many for the limit on memory"
    else:
        _fill(polygon, loops, pen)
        yield "hatch lines too many for the limit on memory (drawn solid)"


def _spacing(line: PatternLine) -> float:
    return float(abs(Vec2.from_deg_angle(line.angle).det(line.offset)))


def _segment_count(line: PatternLine, loops: list[Floats]) -> float:
    """Return about how many segments a family of lines makes: its crossings of the loops, and its dashes."""
    if not (spacing := _spacing(line)):
        return np.inf
    across = np.array(Vec2.from_deg_angle(line.angle + 90))
    count = sum(np.abs((loop - np.roll(loop, 1, axis=0)) @ across).sum() for loop in loops) / spacing / 2
    if period := sum(map(abs, line.dash_length_items)):
        sides = (triangles := filled(loops))[:, 1:] - triangles[:, :1]
        count += np.abs(np.linalg.det(sides)).sum() / 2 / spacing / period * len(line.dash_length_items) / 2
    return float(count)


def _segments(line: PatternLine, loops: list[Floats]) -> Floats:
    """Return (s, 2, 2) ends. ezdxf's tolerances are fixed, so it is given lines that are 1 apart, near the origin."""
    spacing, origin = _spacing(line), Vec2(loops[0][0])
    baseline = HatchBaseLine(
        (line.base_point - origin) / spacing + _NUDGE,
        Vec2.from_deg_angle(line.angle),
        line.offset / spacing,
        [length / spacing for length in line.dash_length_items],
    )
    crossings = hatch_polygons(baseline, [Vec2.list(((loop - loops[0][0]) / spacing).tolist()) for loop in loops])
    ends = [
        (start.x, start.y, end.x, end.y)
        for crossing in crossings
        for start, end in baseline.pattern_renderer(crossing.distance).render(crossing.start, crossing.end)
    ]
    return np.asarray(np.reshape(ends, (-1, 2, 2)) * spacing + loops[0][0])
