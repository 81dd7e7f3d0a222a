"""Triangle set-up, for faces, lines and dots alike.

Corners are snapped to 1/256 sample and edge functions are tested in integers, under the top-left rule, so triangles
that share an edge neither overlap nor leave a crack.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine3d.jit.calls import call, subroutine
from engine3d.jit.control import Scalar, continue_if, loop, otherwise, when
from engine3d.jit.functions import clamp, maximum, minimum, where
from engine3d.jit.lanes import DOUBLE, FLOAT, INT, LONG, Lanes, lanes, select
from engine3d.jit.memory import Struct
from engine3d.pipeline.layout import LINES, OPAQUE, SUBPIXEL_BITS, SUBPIXELS, TILE_SIDE
from engine3d.pipeline.layout.tile import BACK
from engine3d.pipeline.raster.depth_test import draw_contested, draw_opaque
from engine3d.pipeline.raster.rounding import tolerance
from engine3d.pipeline.raster.spans import draw_spans
from engine3d.pipeline.raster.strips import Plane, Strip

_STRIP_ROWS = 8
_LEAST_FOR_SPANS = 128  # samples in a box, such as a short line's, that is quicker to scan in blocks


class Corner(NamedTuple):
    """A snapped corner: x and y are in subpixels from the tile's first sample."""

    x: Lanes
    y: Lanes
    inverse_depth: Lanes


def doubled_area(a: Corner, b: Corner, c: Corner) -> Lanes:
    """Return twice a triangle's area. y runs down, so it is positive if the corners run clockwise."""
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)


def clockwise(corners: Sequence[Corner], area: Lanes) -> tuple[Corner, Corner, Corner]:
    """Return the corners in clockwise order."""
    a, b, c = corners
    second, third = (
        Corner(*(select(area > 0, kept, swapped) for kept, swapped in zip(*pair, strict=True)))
        for pair in ((b, c), (c, b))
    )
    return a, second, third


def side_seen(tile: Struct, area: Lanes) -> Lanes:
    """Return the bits that a face id has for its side."""
    bits: Lanes = where(area < 0, tile.sides[0], tile.sides[1])
    return bits


def samples_between(low: Lanes, high: Lanes, size: Lanes) -> tuple[Lanes, Lanes]:
    """Return the first and last of a tile's samples between two subpixel positions."""
    return maximum((low + (SUBPIXELS - 1)) >> SUBPIXEL_BITS, 0), minimum(high >> SUBPIXEL_BITS, size - 1)


def from_sample(corners: Sequence[Corner], x: Lanes, y: Lanes) -> list[Corner]:
    """Return corners as measured from sample (x, y)."""
    return [each._replace(x=each.x - (x << SUBPIXEL_BITS), y=each.y - (y << SUBPIXEL_BITS)) for each in corners]


def edge_functions(corners: Sequence[Corner]) -> list[Plane]:
    """Return a clockwise triangle's edge functions. All three are 0 or more inside it."""
    edges = []
    for start, end in zip(corners, [*corners[1:], corners[0]], strict=True):
        step_x, step_y = start.y - end.y, end.x - start.x
        # The top-left rule, by sign bits: 0 if step_x > 0, or if it is 0 and step_y > 0; else -1.
        bias = step_x + (step_y - 1 >> 31) >> 31
        # Whole samples add multiples of 256, so the low bits never change the sign.
        edges.append(Plane(start.x * end.y - start.y * end.x + bias >> SUBPIXEL_BITS, step_x, step_y))
    return edges


def depth_plane(corners: Sequence[Corner], area: Lanes) -> Plane:
    """Return a triangle's inverse depth, given its doubled area as a float."""
    a, b, c = corners
    to_b, to_c = ((corner.inverse_depth - a.inverse_depth) * (1 / area) for corner in (b, c))
    step_x, step_y = to_b * (c.y - a.y) - to_c * (b.y - a.y), to_c * (b.x - a.x) - to_b * (c.x - a.x)
    return Plane(a.inverse_depth - step_x * a.x - step_y * a.y, step_x * SUBPIXELS, step_y * SUBPIXELS)


def draw_triangle(context: Struct, tile: Struct, corners: Sequence[Corner], face_id: Lanes) -> None:
    """Draw a triangle as the cluster in hand asks: see the fields of `TILE`."""
    wide = tuple(Corner(x.to(LONG), y.to(LONG), inverse_depth.to(DOUBLE)) for x, y, inverse_depth in corners)
    _draw_triangle(context, tile, wide, face_id.to(INT))


@subroutine
def _draw_triangle(context: Struct, tile: Struct, corners: tuple[Corner, Corner, Corner], face_id: Lanes) -> None:
    area = doubled_area(*corners)
    side = side_seen(tile, area)
    with when((area != 0) & ((side != BACK) | (tile.two_sided != 0))):
        corners = clockwise(corners, area)
        xs, ys, inverse_depths = zip(*corners, strict=True)
        left, right = samples_between(minimum(*xs), maximum(*xs), tile.width)
        top, bottom = samples_between(minimum(*ys), maximum(*ys), tile.height)
        left, top = left & ~3, top & ~1
        tile.work += maximum(right - left, 0) * maximum(bottom - top, 0)
        moved = from_sample(corners, left, top)
        edges, plane = edge_functions(moved), depth_plane(moved, abs(area).to(DOUBLE))
        slope = abs(plane.step_x) + abs(plane.step_y)
        largest = minimum(abs(plane.value) + slope * TILE_SIDE, maximum(*map(abs, inverse_depths)))
        allowed = tolerance(tile, largest, slope.to(FLOAT))

        box, seen = (left, top, right, bottom), face_id | side
        goes_by_depth = (tile.has_faces == 0) & (tile.stacking.kernel == 0)
        is_opaque = (tile.queue == OPAQUE) | ((tile.queue == LINES) & goes_by_depth)
        is_done = Scalar((left > right) | (top > bottom))
        with when(is_opaque & ~is_done.value):
            whole, is_done.value = _strip(box, edges, plane, allowed, seen), True
            with when((right - left + 4) * (bottom - top + 2) < _LEAST_FOR_SPANS):
                draw_opaque(context, tile, whole)
            with otherwise():
                is_done.value = ~draw_spans(tile, whole)
        with when(~is_done.value):
            for x, y, part in _trimmed(box, edges):
                shifted = [edge.shifted(x, y) for edge in edges]
                _strip(part, shifted, plane.shifted(x, y), allowed, seen).store(tile)
                with when(is_opaque):
                    draw_contested(context, tile, lines=False)
                with otherwise():
                    call(tile.fragment_kernel, context, tile)


def _strip(box: tuple[Lanes, ...], edges: Sequence[Plane], plane: Plane, allowed: Lanes, face_id: Lanes) -> Strip:
    return Strip(box, tuple(map(_narrowed, edges)), Plane(*(part.to(FLOAT) for part in plane)), allowed, face_id)


def _trimmed(box: tuple[Lanes, ...], edges: Sequence[Plane]) -> Iterator[tuple[Lanes, Lanes, tuple[Lanes, ...]]]:
    """Much of a large box lies outside its triangle. Loop over strips that are trimmed to the edges: x, y and box."""
    left, top, right, bottom = box
    is_wide = right - left >= _STRIP_ROWS * 2
    strip_rows = where(is_wide, _STRIP_ROWS, TILE_SIDE)
    for y in loop(0, bottom - top + 1, strip_rows):
        last_row = minimum(y + strip_rows - 1, bottom - top)
        columns = Scalar((0, right - left))
        with when(is_wide):
            columns.value = _columns_inside(edges, y, last_row, right - left)
        x, last_column = columns.value
        continue_if(x > last_column)
        yield x, y, (left + x, top + y, left + last_column, top + last_row)


def _narrowed(edge: Plane) -> Plane:
    """Return an edge function in 32 bits. A value that does not fit keeps its sign over the whole tile."""
    return Plane(clamp(edge.value, -(1 << 30), 1 << 30).to(INT), edge.step_x.to(INT), edge.step_y.to(INT))


def _columns_inside(edges: Sequence[Plane], first_row: Lanes, last_row: Lanes, last: Lanes) -> tuple[Lanes, Lanes]:
    """Return the columns, from 0 to `last`, that may be inside all edges in some rows. The first starts a block."""
    first = lanes(0, LONG)
    for value, step_x, step_y in edges:
        best = value + maximum(step_y * first_row, step_y * last_row)
        crossing = clamp(-best.to(DOUBLE) / step_x, -2.0, TILE_SIDE + 1.0).to(LONG)
        first = where(step_x > 0, maximum(first, crossing), first)
        last = where(step_x < 0, minimum(last, crossing), last)
    return first & ~3, last
