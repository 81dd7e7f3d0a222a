"""The one rasteriser: it fills a triangle's samples with its label, wherever it is the nearest so far.

Corners are snapped to 1/256 sample and edges are tested in integers, under the top-left rule, so triangles that share
an edge neither overlap nor leave a crack.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from engine3d.jit.control import Variable, loop, when
from engine3d.jit.functions import clamp, maximum, minimum, where
from engine3d.jit.lanes import DOUBLE, FLOAT, INT, LONG, Lanes, lanes
from engine3d.jit.marks import Ref, inline, kernel
from engine3d.jit.memory import Struct
from engine3d.pipeline.blocks import Block, lane_x, lane_y
from engine3d.pipeline.layout import BLENDED, OPAQUE, PAINTED, SUBPIXEL_BITS, SUBPIXELS, TILE_SIDE

Corner: TypeAlias = tuple[int, int, float]
"""x and y in subpixels from the tile's first sample, and nearness."""
Triple: TypeAlias = tuple[Lanes, ...]
"""A traced `Corner`; or a value at one sample, and its steps to the next along x and y."""

_DepthTest: TypeAlias = Callable[[Struct, Block, Lanes, Lanes, Lanes], Lanes]

_STRIP = 8  # rows


@kernel
def fill_triangle(tile: Ref, a: Corner, b: Corner, c: Corner, facing: int, label: int) -> None:
    """Fill a triangle. With `facing` 1, only if it is counter-clockwise; with -1, only if clockwise."""
    area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])  # y runs down, so clockwise is positive
    if area != 0 and area * facing <= 0:
        _fill_clockwise(tile, a, b if area > 0 else c, c if area > 0 else b, abs(area), label)


def samples_between(low: Lanes, high: Lanes, size: Lanes) -> tuple[Lanes, Lanes]:
    """Return the first and last of a tile's samples between two subpixel positions."""
    return maximum((low + (SUBPIXELS - 1)) >> SUBPIXEL_BITS, 0), minimum(high >> SUBPIXEL_BITS, size - 1)


def edge(start: Triple, end: Triple, x: Lanes, y: Lanes) -> Triple:
    """Return an edge's value at sample (x, y), and its steps per sample. It is 0 or more inside a clockwise face."""
    step_x, step_y = start[1] - end[1], end[0] - start[0]
    top_left = (step_x > 0) | ((step_x == 0) & (step_y > 0))
    exact = step_x * ((x << SUBPIXEL_BITS) - start[0]) + step_y * ((y << SUBPIXEL_BITS) - start[1])
    # Whole samples add multiples of 256, so the low bits never change the sign.
    return (exact - where(top_left, 0, 1)) >> SUBPIXEL_BITS, step_x, step_y


def nearness_plane(a: Triple, b: Triple, c: Triple, area: Lanes, x: Lanes, y: Lanes) -> Triple:
    """Return a face's nearness at sample (x, y), and its steps per sample."""
    to_b, to_c = ((corner[2] - a[2]) * (1 / area) for corner in (b, c))
    step_x, step_y = to_b * (c[1] - a[1]) - to_c * (b[1] - a[1]), to_c * (b[0] - a[0]) - to_b * (c[0] - a[0])
    start = a[2] + step_x * ((x << SUBPIXEL_BITS) - a[0]) + step_y * ((y << SUBPIXEL_BITS) - a[1])
    return start, step_x * SUBPIXELS, step_y * SUBPIXELS


@inline
def _fill_clockwise(tile: Struct, a: Triple, b: Triple, c: Triple, area: Lanes, label: Lanes) -> None:
    left, right = samples_between(minimum(a[0], b[0], c[0]), maximum(a[0], b[0], c[0]), tile.width)
    top, bottom = samples_between(minimum(a[1], b[1], c[1]), maximum(a[1], b[1], c[1]), tile.height)
    left, top = left & ~3, top & ~1
    edges = [edge(start, end, left, top) for start, end in ((a, b), (b, c), (c, a))]
    is_wide = right - left >= _STRIP * 2
    strip_height = where(is_wide, _STRIP, TILE_SIDE)
    for strip_top in loop(top, bottom + 1, strip_height):
        strip_bottom = minimum(strip_top + strip_height - 1, bottom)
        columns = Variable((lanes(0, LONG), right - left), shared=True)
        with when(is_wide):  # much of a large box lies outside the face, and all of it in some of the tiles
            columns.value = _columns_inside(edges, strip_top - top, strip_bottom - top, right - left)
        first, last = columns.value
        with when(first <= last):
            x, y = first, strip_top - top
            shifted = [(clamp(value + dx * x + dy * y, -(1 << 30), 1 << 30), dx, dy) for value, dx, dy in edges]
            plane = nearness_plane(a, b, c, area.to(DOUBLE), left + first, strip_top)
            for layer, wins in ((PAINTED, _paint), (OPAQUE, _keep_nearest), (BLENDED, _keep_next_layer)):
                with when(tile.layer == layer):
                    _scan(tile, (left + first, strip_top, left + last, strip_bottom), shifted, plane, label, wins)


def _columns_inside(edges: Sequence[Triple], first_row: Lanes, last_row: Lanes, last: Lanes) -> tuple[Lanes, Lanes]:
    """Return the columns, from 0 to `last`, that may be inside all edges in some rows. The first starts a block."""
    first = lanes(0, LONG)
    for value, dx, dy in edges:
        best = value + maximum(dy * first_row, dy * last_row)
        crossing = clamp(-best.to(DOUBLE) / dx, -2.0, TILE_SIDE + 1.0).to(LONG)
        first, last = where(dx > 0, maximum(first, crossing), first), where(dx < 0, minimum(last, crossing), last)
    return first & ~3, last


def _scan(
    tile: Struct, box: tuple[Lanes, ...], edges: Sequence[Triple], plane: Triple, label: Lanes, wins: _DepthTest
) -> None:
    left, top, right, bottom = box
    start, slope_x, slope_y = (part.to(FLOAT) for part in plane)
    row_edges = [Variable(value + lane_x() * dx + lane_y() * dy) for value, dx, dy in edges]
    row_nearness = Variable(start + lane_x().to(FLOAT) * slope_x + lane_y().to(FLOAT) * slope_y)
    for y in loop(top, bottom + 1, 2):
        values = [Variable(each.value) for each in row_edges]
        here = Variable(row_nearness.value)
        for x in loop(left, right + 1, 4):
            block, nearness = Block(x, y), here.value
            inside = (values[0].value | values[1].value | values[2].value) >= 0
            before = block.load(tile.nearness)
            won = inside & wins(tile, block, nearness, before, label)
            block.store(tile.nearness, where(won, nearness, before))
            block.store(tile.labels, where(won, label.to(INT), block.load(tile.labels)))
            here.value += 4 * slope_x
            for value, (_, dx, _) in zip(values, edges, strict=True):
                value.value += 4 * dx
        for value, (_, _, dy) in zip(row_edges, edges, strict=True):
            value.value += 2 * dy
        row_nearness.value += 2 * slope_y


def _paint(tile: Struct, block: Block, nearness: Lanes, before: Lanes, label: Lanes) -> Lanes:
    within_range: Lanes = nearness > tile.least_nearness
    return within_range


def _keep_nearest(tile: Struct, block: Block, nearness: Lanes, before: Lanes, label: Lanes) -> Lanes:
    return nearness > before


def _keep_next_layer(tile: Struct, block: Block, nearness: Lanes, before: Lanes, label: Lanes) -> Lanes:
    """The nearest of what lies behind the layer last peeled. Labels settle ties, so nothing is lost or drawn twice."""
    peeled = block.load(tile.peeled_nearness)
    behind = (nearness < peeled) | ((nearness == peeled) & (label > block.load(tile.peeled_labels)))
    return behind & (nearness > before)
