"""Small opaque triangles, which are set up eight at a time, since their edge functions fit 32 bits.

Micro-triangles, of at most 4 × 4 samples, are also tested for coverage a lane each. The others are then scanned.
"""

import operator
from collections.abc import Sequence
from functools import reduce

from engine3d.jit.control import either, set_bits, when
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import FLOAT, INT, LONG, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.layout import SUBPIXELS, TILE_BITS, TILE_SIDE
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.raster.depth_test import draw_opaque
from engine3d.pipeline.raster.rounding import tolerance
from engine3d.pipeline.raster.strips import Plane, Strip
from engine3d.pipeline.raster.ties import break_tie
from engine3d.pipeline.raster.triangles import (
    Corner,
    clockwise,
    depth_plane,
    doubled_area,
    edge_functions,
    from_sample,
    side_seen,
)

_SMALL = 24  # samples along a side
_SIDE = 4  # of a micro-triangle's coverage mask


def extent(xs: Sequence[Lanes], ys: Sequence[Lanes]) -> Lanes:
    """Return the longer side of faces' boxes, in subpixels."""
    longer: Lanes = maximum(maximum(*xs) - minimum(*xs), maximum(*ys) - minimum(*ys))
    return longer


def is_small(size: Lanes) -> Lanes:
    """Tell whether faces of that `extent` are small."""
    return size < _SMALL * SUBPIXELS


def is_micro(size: Lanes) -> Lanes:
    """Tell whether they are micro-triangles."""
    return size < _SIDE * SUBPIXELS


def micro_coverage(edges: list[Plane], box: tuple[Lanes, ...], wanted: Lanes) -> Lanes:
    """Return a bit for each sample inside a micro-triangle, four to a row of its box; 0 in the other lanes."""
    left, top, right, bottom = box
    wider = (wanted & (maximum(right - left, bottom - top) > 1)).any()
    covered = either(wider, lambda: _coverage(edges, _SIDE), lambda: _coverage(edges, 2))
    in_box = ((lanes(2) << (right - left & 3)) - 1) * 0x1111 & (lanes(16) << (bottom - top & 3) * _SIDE) - 1
    bits: Lanes = where(wanted, covered & in_box, 0)
    return bits


def set_up(
    context: Struct,
    tile: Struct,
    corners: tuple[Corner, Corner, Corner],
    box: tuple[Lanes, ...],
    size: Lanes,
    wanted: Lanes,
    first: Lanes,
    first_id: Lanes,
) -> Lanes:
    """Set up the shortlist's faces from `first` on, and draw the micro ones. Return a bit for each left to scan."""
    (left, top, right, bottom), area, table = box, doubled_area(*corners), tile.small
    moved = from_sample(corners, left, top)
    plane = depth_plane(moved, area.to(FLOAT))
    table.sample.store(first, top * TILE_SIDE + left)
    table.face_id.store(first, tile.shortlist.load(first) + first_id | side_seen(tile, area))
    table.tolerance.store(first, tolerance(tile, corners[0].inverse_depth, abs(plane.step_x) + abs(plane.step_y)))
    _store(table.inverse_depth, first, plane)

    edges = edge_functions(clockwise(moved, area))
    wanted &= area != 0
    micro = wanted & is_micro(size)
    to_scan = (wanted & ~micro).as_bits()
    with when(to_scan != 0):
        table.last_sample.store(first, bottom * TILE_SIDE + right)
        for index, edge in enumerate(edges):
            _store(table.edges[index], first, edge)
    with when(micro.any()):
        for half, bits in enumerate(micro_coverage(edges, box, micro).as_shorts()):
            _write_samples(context, tile, bits, first + half * WIDTH // 2)
    return to_scan


def scan(context: Struct, tile: Struct, face: Lanes) -> None:
    """Draw a face of the shortlist that was left to scan."""
    table = tile.small
    first, last = table.sample[face].as_index(), table.last_sample[face].as_index()
    x, y = -(first & 3), -(first >> TILE_BITS & 1)  # back to the start of a block
    strip = Strip(
        box=(first & TILE_SIDE - 4, first >> TILE_BITS & ~1, last & TILE_SIDE - 1, last >> TILE_BITS),
        edges=tuple(_load(table.edges[index], face).shifted(x.to(INT), y.to(INT)) for index in range(3)),
        inverse_depth=_load(table.inverse_depth, face).shifted(x, y),
        tolerance=table.tolerance[face],
        face_id=table.face_id[face],
    )
    draw_opaque(context, tile, strip)


def _store(planes: Struct, first: Lanes, plane: Plane) -> None:
    for name, values in plane._asdict().items():
        getattr(planes, name).store(first, values)


def _load(planes: Struct, face: Lanes) -> Plane:
    return Plane(*(getattr(planes, name)[face] for name in Plane._fields))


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


def _write_samples(context: Struct, tile: Struct, covered: Lanes, first: Lanes) -> None:
    """Depth-test four faces' samples, from sixteen bits a face. One loop for them all mispredicts least."""
    table, layer = tile.small, tile.layers[OPAQUE_LAYER]
    for bit in set_bits(covered):
        face, y, x = (bit >> 4) + first, bit >> 2 & 3, bit & 3
        sample, plane = table.sample[face].as_index() + y * TILE_SIDE + x, _load(table.inverse_depth, face)
        inverse_depth = plane.step_x * x + (plane.step_y * y + plane.value)
        face_id, rival, before = table.face_id[face], layer.face_ids[sample], layer.inverse_depth[sample]
        layer.inverse_depth[sample] = maximum(inverse_depth, before)
        layer.face_ids[sample] = where(inverse_depth > before, face_id, rival)
        with when(abs(inverse_depth - before) <= table.tolerance[face], rare=True):
            wins = break_tie(
                context,
                tile,
                face_id,
                rival,
                sample & TILE_SIDE - 1,
                sample >> TILE_BITS,
                (inverse_depth > before).to(LONG),
            )
            layer.face_ids[sample] = where(wins, face_id, rival)
