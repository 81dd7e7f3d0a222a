"""Micro-triangles, of at most 4 × 4 samples. A lane each serves them better than a block of samples does.

The edge functions, the fill rule and the depth test are those of larger triangles.
"""

import operator
from collections.abc import Sequence
from functools import reduce

from engine3d.jit.control import either, set_bits, when
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import FLOAT, LONG, Lanes, lane_numbers, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.layout import SUBPIXELS, TILE_SIDE
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.raster.depth_test import break_tie
from engine3d.pipeline.raster.rounding import tolerance
from engine3d.pipeline.raster.strips import Plane
from engine3d.pipeline.raster.triangles import Corner, clockwise, depth_plane, doubled_area, edge_functions, side_seen

_SIDE = 4


def is_micro(xs: Sequence[Lanes], ys: Sequence[Lanes]) -> Lanes:
    """Tell whether faces with these corners are small enough."""
    small: Lanes = maximum(maximum(*xs) - minimum(*xs), maximum(*ys) - minimum(*ys)) < _SIDE * SUBPIXELS
    return small


def draw_micro_triangles(
    context: Struct,
    tile: Struct,
    corners: tuple[Corner, Corner, Corner],
    box: tuple[Lanes, ...],
    wanted: Lanes,
    first_id: Lanes,
) -> None:
    """Draw the wanted lanes' faces, each within its box of samples."""
    (left, top, right, bottom), area = box, doubled_area(*corners)
    plane = depth_plane(corners, area.to(FLOAT), left, top)
    for name, values in {
        "sample": top * TILE_SIDE + left,
        "face_id": lane_numbers() + first_id | side_seen(tile, area),
        "inverse_depth": plane.value,
        "step_x": plane.step_x,
        "step_y": plane.step_y,
        "tolerance": tolerance(tile, corners[0].inverse_depth, abs(plane.step_x) + abs(plane.step_y)),
    }.items():
        getattr(tile.micro, name).store(0, values)

    edges = edge_functions(clockwise(*corners, area), left, top)
    wider = (wanted & (maximum(right - left, bottom - top) > 1)).any()
    covered = either(wider, lambda: _coverage(edges, _SIDE), lambda: _coverage(edges, 2))
    in_box = ((lanes(2) << (right - left & 3)) - 1) * 0x1111 & (lanes(16) << (bottom - top & 3) * _SIDE) - 1
    for half, bits in enumerate(where(wanted & (area != 0), covered & in_box, 0).as_shorts()):
        _write_samples(context, tile, bits, half * WIDTH // 2)


def _coverage(edges: list[Plane], side: int) -> Lanes:
    """Return a coverage mask: a bit for each sample inside a face, four to a row, among the first `side` × `side`."""
    outside = []
    for y in range(side):
        values = [edge.value + y * edge.step_y for edge in edges]
        for x in range(side):
            outside.append((values[0] | values[1] | values[2]) >> 31 & 1 << y * _SIDE + x)
            values = [value + edge.step_x for value, edge in zip(values, edges, strict=True)]
    tested = sum(1 << y * _SIDE + x for y in range(side) for x in range(side))
    return reduce(operator.or_, outside) ^ tested


def _write_samples(context: Struct, tile: Struct, covered: Lanes, first_lane: int) -> None:
    """Depth-test four faces' samples, from sixteen bits a face. One loop for them all mispredicts least."""
    micro, layer = tile.micro, tile.layers[OPAQUE_LAYER]
    for bit in set_bits(covered):
        lane, y, x = (bit >> 4) + first_lane, bit >> 2 & 3, bit & 3
        sample = micro.sample[lane].as_index() + y * TILE_SIDE + x
        inverse_depth = micro.step_x[lane] * x + (micro.step_y[lane] * y + micro.inverse_depth[lane])
        face_id, rival, before = micro.face_id[lane], layer.face_ids[sample], layer.inverse_depth[sample]
        layer.inverse_depth[sample] = maximum(inverse_depth, before)
        layer.face_ids[sample] = where(inverse_depth > before, face_id, rival)
        with when(abs(inverse_depth - before) <= micro.tolerance[lane], rare=True):
            wins = break_tie(context, tile, face_id, rival, (inverse_depth > before).to(LONG))
            layer.face_ids[sample] = where(wins, face_id, rival)
