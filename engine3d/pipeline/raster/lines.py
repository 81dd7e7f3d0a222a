"""Segments and dots: clipped, widened into rectangles, and filled by the one rasteriser."""

import math

from engine3d.jit.functions import where
from engine3d.jit.lanes import FLOAT, Lanes, lanes
from engine3d.jit.marks import Ref, inline, kernel
from engine3d.jit.memory import Struct
from engine3d.pipeline.layout import SUBPIXELS
from engine3d.pipeline.raster.clipping import PLANES, Point, crossing, distance_inside, exact_point, snap
from engine3d.pipeline.raster.triangles import fill_triangle


def lift(lens: Struct, surface: Struct) -> tuple[Lanes, Lanes]:
    """Return the factor and the addend that bring a line's nearness forward, so that it wins over the face it lies on.

    A line is level across its width, so on a sloping face one side of it would sink in.
    """
    step = (2 * surface.line_width * (lanes(1) << lens.sample_bits) / lens.focal[1]).to(FLOAT)
    flat = lens.orthographic != 0
    return where(flat, 1.0, 1 + where(step < 0.02, step, 0.02)), where(flat, step, 0.0)


@inline
def _lifted(lens: Struct, surface: Struct, nearness: Lanes) -> float:
    factor, addend = lift(lens, surface)
    return nearness * factor + addend  # type: ignore[return-value]


@kernel
def draw_lines(frame: Ref, tile: Ref, patch: Ref, label: int) -> None:
    """Draw a patch of segments or dots; the first gets `label`, and the others the labels after it."""
    lens, draw, placement = frame.lens, frame.scene.draws[patch.draw], frame.bins.placements[patch.draw]
    shape, surface = frame.scene.shapes[draw.shape], frame.scene.surfaces[draw.surface]
    radius = max(surface.line_width * (1 << lens.sample_bits), 1.0) / 2
    for index in range(patch.count):
        start = exact_point(tile, shape, placement, 3 * (patch.first + index))
        end = exact_point(tile, shape, placement, 3 * (patch.first + index) + 1)
        for plane in range(PLANES + 1):
            start_by, end_by = _inside_by(lens, start, plane, radius), _inside_by(lens, end, plane, radius)
            if not (start_by >= 0 or end_by >= 0):
                break
            if start_by < 0:
                start = crossing(end, start, end_by, start_by)
            elif end_by < 0:
                end = crossing(start, end, start_by, end_by)
        else:
            _fill_line(lens, tile, surface, start, end, radius, label + index)


@kernel
def _inside_by(lens: Ref, point: Point, plane: int, radius: float) -> float:
    """Lines are clipped by the far plane too, which comes last: lifting would bring them back from beyond it."""
    least_nearness: float = lens.least_nearness
    if plane == PLANES:
        return point[3] - point[2] * least_nearness
    return distance_inside(lens, point, plane, 2 * radius + 1)


@kernel
def _fill_line(lens: Ref, tile: Ref, surface: Ref, start: Point, end: Point, radius: float, label: int) -> None:
    # One subpixel on, so that a thin line on the border of two pixels falls in the one that its position names.
    x0, y0 = start[0] / start[2] + 1 / SUBPIXELS, start[1] / start[2] + 1 / SUBPIXELS
    x1, y1 = end[0] / end[2] + 1 / SUBPIXELS, end[1] / end[2] + 1 / SUBPIXELS
    n0, n1 = start[3] / start[2], end[3] / end[2]
    length = math.sqrt((x1 - x0) * (x1 - x0) + (y1 - y0) * (y1 - y0))
    if length > 1 / SUBPIXELS:
        dx, dy = (x1 - x0) * radius / length, (y1 - y0) * radius / length
        # Square caps close the joints; on a long line they carry its slope on, so that depth stays true along it.
        slope = (n1 - n0) * radius / length if length > 4 * radius else 0.0
        n0, n1 = n0 - slope, n1 + slope
    else:
        dx, dy, n0, n1 = radius, 0.0, max(n0, n1), max(n0, n1)
    n0, n1 = _lifted(lens, surface, n0), _lifted(lens, surface, n1)
    a, b = (snap(x0 - dx + dy), snap(y0 - dy - dx), n0), (snap(x1 + dx + dy), snap(y1 + dy - dx), n1)
    c, d = (snap(x1 + dx - dy), snap(y1 + dy + dx), n1), (snap(x0 - dx - dy), snap(y0 - dy + dx), n0)
    fill_triangle(tile, a, b, c, 0, label)
    fill_triangle(tile, a, c, d, 0, label)
