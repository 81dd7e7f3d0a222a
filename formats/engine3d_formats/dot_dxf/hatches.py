"""Areas that are filled, or hatched with a pattern, or wiped out."""

from collections.abc import Iterator

import numpy as np
from ezdxf.colors import COLOR_TYPE_ACI, COLOR_TYPE_RGB, rgb2int
from ezdxf.entities.hatch import Hatch
from ezdxf.entities.image import Wipeout
from ezdxf.entities.mpolygon import MPolygon
from ezdxf.entities.pattern import PatternLine
from ezdxf.entities.polygon import DXFPolygon
from ezdxf.math import NULLVEC, Vec2, Vec3

from engine3d.maths.arrays import Floats
from engine3d.maths.regions import filled
from engine3d_formats.dot_dxf import boundaries, patterns
from engine3d_formats.dot_dxf.colors import PAPER, WHITE, channels, color_of, packed
from engine3d_formats.dot_dxf.planes import in_space
from engine3d_formats.dot_dxf.sketch import Pen, Role

_BACKGROUND = "HATCHBACKGROUNDCOLOR"  # in extended data


def draw_hatch(hatch: Hatch, pen: Pen) -> Iterator[str]:
    """Draw a HATCH, and yield what to count as skipped."""
    if not (loops := boundaries.loops_of(boundaries.paths_for_style(hatch))):
        yield "HATCH without a boundary"
    elif hatch.gradient is not None and hatch.gradient.kind:
        ends = channels(np.array([rgb2int(hatch.gradient.color1), rgb2int(hatch.gradient.color2)]))
        yield from _draw_inside(hatch, loops, pen.but(color=int(packed(ends.mean(axis=0) / 255))), is_solid=True)
        yield "gradients (drawn in their mean colour)"
    else:
        is_solid = hatch.dxf.solid_fill or (hatch.dxf.pattern_name.upper() == "SOLID" and not _lines(hatch))
        yield from _draw_inside(hatch, loops, pen, is_solid=is_solid)


def draw_mpolygon(polygon: MPolygon, pen: Pen) -> Iterator[str]:
    """Draw an MPOLYGON, which is a hatch with an outline, and yield what to count as skipped."""
    loops = [loop + Vec2(polygon.dxf.get("offset_vector", NULLVEC)) for loop in boundaries.loops_of(polygon.paths)]
    if polygon.dxf.solid_fill:
        tints = polygon.gradient
        color = rgb2int(tints.color1) if tints and tints.number_of_colors else color_of(polygon.dxf.fill_color)
        yield from _draw_inside(polygon, loops, pen.but(color=color), is_solid=True)
    elif loops and polygon.pattern:
        yield from _draw_inside(polygon, loops, pen, is_solid=False)
    for loop in loops:
        pen.line(Vec3.generate(_placed(polygon, np.concatenate([loop, loop[:1]]))))


def draw_wipeout(wipeout: Wipeout, pen: Pen) -> None:
    """Draw a WIPEOUT, which hides what was drawn before it."""
    corners = wipeout.boundary_path_wcs()
    pen.but(role=Role.FILL, color=PAPER).polygon(corners[:-1] if corners[0] == corners[-1] else corners)


def _placed(polygon: DXFPolygon, flat: Floats) -> Floats:
    return in_space(polygon, flat, Vec3(polygon.dxf.elevation).z)


def _draw_inside(polygon: DXFPolygon, loops: list[Floats], pen: Pen, *, is_solid: bool) -> Iterator[str]:
    if boundaries.are_tangled(loops):
        yield f"{polygon.dxftype()} whose boundary is too tangled to fill"
    elif is_solid:
        pen.but(role=Role.FILL).triangles(_placed(polygon, filled(loops)))
    else:
        yield from _draw_pattern(polygon, loops, pen)


def _draw_pattern(polygon: DXFPolygon, loops: list[Floats], pen: Pen) -> Iterator[str]:
    triangles = filled(loops)
    if (background := _background(polygon)) is not None:
        pen.but(role=Role.FILL, color=background).triangles(_placed(polygon, triangles))
    if not (lines := _lines(polygon) or patterns.standard_lines(polygon)):
        yield f"{polygon.dxftype()} without a pattern"
        return
    cost = patterns.cost_of(lines, loops, np.abs(np.linalg.det(triangles[:, 1:] - triangles[:, :1])).sum() / 2)
    if pen.budget.grants(cost):
        ends = np.concatenate([patterns.segments_of(line, loops) for line in lines])
        pen.but(dashes=()).segments(_placed(polygon, ends))
        if not _lines(polygon):
            yield "patterns that are only named (drawn as the standard ones)"
    elif cost <= pen.budget.finest_pattern or not _lines(polygon):
        yield "hatches too many for the limit on memory"
    else:
        pen.but(role=Role.FILL).triangles(_placed(polygon, triangles))
        yield "hatch lines too many for the limit on memory (drawn solid)"


def _lines(polygon: DXFPolygon) -> list[PatternLine]:
    return polygon.pattern.lines if polygon.pattern else []


def _background(polygon: DXFPolygon) -> int | None:
    """The highest byte tells the kind of colour. ezdxf takes any kind for a true colour, even "none"."""
    raw = polygon.get_xdata(_BACKGROUND).get_first_value(1071, 0) if polygon.has_xdata(_BACKGROUND) else 0
    return {COLOR_TYPE_RGB: raw & WHITE, COLOR_TYPE_ACI: color_of(raw & 255)}.get(raw >> 24 & 255)
