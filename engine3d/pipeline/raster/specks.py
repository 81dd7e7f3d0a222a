"""Faces of at most 4 × 4 samples. A lane each serves them better than a block of samples does.

The edges, the fill rule and the nearness are those of `triangles`.
"""

import operator
from collections.abc import Sequence
from functools import reduce

from engine3d.jit.control import Variable, either, repeat_while
from engine3d.jit.functions import lowest_bit, maximum, minimum, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.layout import SUBPIXELS, TILE_SIDE
from engine3d.pipeline.raster.triangles import Triple, edge, nearness_plane

_SIDE = 4


def is_speck(xs: Sequence[Lanes], ys: Sequence[Lanes]) -> Lanes:
    """Tell whether faces with these corners are small enough."""
    small: Lanes = maximum(maximum(*xs) - minimum(*xs), maximum(*ys) - minimum(*ys)) < _SIDE * SUBPIXELS
    return small


def draw_specks(tile: Struct, corners: Sequence[Triple], box: tuple[Lanes, ...], wanted: Lanes, label: Lanes) -> None:
    """Draw the wanted lanes' faces, each within its box of samples; lane 0 gets `label`."""
    (a, b, c), (left, top, right, bottom) = corners, box
    area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    plane = nearness_plane(a, b, c, area.to(FLOAT), left, top)
    places = [4 * lane for lane in range(WIDTH)]
    tile.specks.scatter_fours(places, [*plane, (top * TILE_SIDE + left).bits_as(FLOAT)])

    b, c = (tuple(where(area > 0, first[k], second[k]) for k in range(3)) for first, second in ((b, c), (c, b)))
    edges = [edge(start, end, left, top) for start, end in ((a, b), (b, c), (c, a))]
    wider = (wanted & (maximum(right - left, bottom - top) > 1)).any()
    covered = either(wider, lambda: _coverage(edges, _SIDE), lambda: _coverage(edges, 2))
    in_box = ((lanes(2) << (right - left & 3)) - 1) * 0x1111 & (lanes(16) << (bottom - top & 3) * _SIDE) - 1
    for half, bits in enumerate(where(wanted & (area != 0), covered & in_box, 0).as_shorts()):
        _write_samples(tile, bits, half * WIDTH // 2, label)


def _coverage(edges: list[Triple], side: int) -> Lanes:
    """Return a bit for each sample that a face covers, four to a row, among the first `side` × `side`."""
    outside = []
    for y in range(side):
        values = [value + y * step_y for value, _, step_y in edges]
        for x in range(side):
            outside.append((values[0] | values[1] | values[2]) >> 31 & 1 << y * _SIDE + x)
            values = [value + step_x for value, (_, step_x, _) in zip(values, edges, strict=True)]
    tested = sum(1 << y * _SIDE + x for y in range(side) for x in range(side))
    return reduce(operator.or_, outside) ^ tested


def _write_samples(tile: Struct, covered: Lanes, first_lane: int, label: Lanes) -> None:
    """Depth-test four faces' samples, from sixteen bits a face. One loop with no branch inside mispredicts least."""
    bits = Variable(covered, shared=True)
    for _ in repeat_while(lambda: bits.value != 0):
        bit = lowest_bit(bits.value)
        bits.value &= bits.value - 1
        lane, y, x = (bit >> 4) + first_lane, bit >> 2 & 3, bit & 3
        start, step_x, step_y, index = (tile.specks[4 * lane + field] for field in range(4))
        nearness, index = step_x * x + (step_y * y + start), index.bits_as(INT).as_index() + y * TILE_SIDE + x
        before = tile.nearness[index]
        tile.labels[index] = where(nearness > before, (label + lane).to(INT), tile.labels[index])
        tile.nearness[index] = maximum(nearness, before)
