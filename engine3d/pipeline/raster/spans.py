"""Scanning a large opaque triangle span by span: its edges are solved once a row, so its inside needs no edge tests."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine3d.jit.control import Scalar, Variable, loop, repeat_while
from engine3d.jit.functions import clamp, maximum, minimum, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lane_numbers, lanes
from engine3d.jit.memory import Span, Struct, constant_array, local_array
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.layout import TILE_SIDE
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.raster.strips import Plane, Strip

_REACH = TILE_SIDE + 2  # columns; an edge that is farther off is as good as that far


class _Spans(NamedTuple):
    """For each row: the sample after its span, the span's length, and the inverse depth at that sample."""

    ends: Span
    lengths: Span
    inverse_depths: Span


def draw_spans(tile: Struct, strip: Strip) -> Lanes:
    """Write the samples where a strip is plainly the nearest, and tell whether any other was too close to call."""
    layer, closest = tile.layers[OPAQUE_LAYER], Variable(math.inf)
    for sample, inverse_depth in _runs(strip):
        before = layer.inverse_depth.load(sample)
        lead = inverse_depth - before
        closest.value = minimum(abs(lead), closest.value)
        layer.inverse_depth.store(sample, where(lead > strip.tolerance, inverse_depth, before))
        layer.face_ids.store(sample, where(lead > strip.tolerance, strip.face_id, layer.face_ids.load(sample)))
    contested: Lanes = (closest.value <= strip.tolerance).any()
    return contested


def _runs(strip: Strip) -> Iterator[tuple[Lanes, Lanes]]:
    """Loop over runs of lanes along the spans: the first sample, and the inverse depth, which is NaN past a span's end.

    It is one loop with no branch in it, so it mispredicts once for a triangle and not once for a row.
    """
    spans, row_count = _find_spans(strip), strip.box[3] - strip.box[1] + 1
    from_end = constant_array("f4", [*range(-TILE_SIDE, 0), *[math.nan] * WIDTH])
    row, done = Scalar(0), Scalar(0)
    for _ in repeat_while(lambda: row.value < row_count):
        here = row.value
        left = spans.lengths[here].as_index() - done.value
        row.value, done.value = here + (left <= WIDTH), where(left <= WIDTH, 0, done.value + WIDTH)
        inverse_depth = from_end.load(TILE_SIDE - left) * strip.inverse_depth.step_x + spans.inverse_depths[here]
        yield spans.ends[here].as_index() - left, inverse_depth


def _find_spans(strip: Strip) -> _Spans:
    (left, top, right, bottom), plane = (side.to(INT) for side in strip.box), strip.inverse_depth
    spans = _Spans(*(local_array(kind, TILE_SIDE) for kind in ("i4", "i4", "f4")))
    for start in loop(0, bottom - top + 1, WIDTH):
        y = lane_numbers() + start
        first, end = span_in_row(strip.edges, y, right - left)
        spans.ends.store(start, (top + y) * TILE_SIDE + left + end)
        spans.lengths.store(start, maximum(end - first, 0))
        spans.inverse_depths.store(start, plane.step_x * end.to(FLOAT) + (plane.step_y * y.to(FLOAT) + plane.value))
    return spans


def span_in_row(edges: Sequence[Plane], y: Lanes, last: Lanes) -> tuple[Lanes, Lanes]:
    """Return the first of the columns from 0 to `last` that is inside all edges, and the one after the last that is."""
    behind, ahead = lanes(0), last
    for edge in edges:
        room = _room(edge, y)
        behind = minimum(behind, room + where(edge.step_x > 0, 0, 2 * _REACH))
        ahead = minimum(ahead, room + where(edge.step_x > 0, 2 * _REACH, 0))
    return -behind, maximum(ahead + 1, 0)


def _room(edge: Plane, y: Lanes) -> Lanes:
    """Return how many columns lie between the first and the edge, on its inner side: floor(value / |step|), exactly.

    The quotient in floats is rounded to the nearest, and then taken down by one if the remainder is negative.
    """
    value, step = edge.value + edge.step_y * y, abs(edge.step_x)
    inverse = 1 / maximum(step.to(FLOAT), 1e-6)
    nearest = clamp(value.to(FLOAT) * inverse + (0.25 * inverse + _REACH + 0.5), 0.0, 2.0 * _REACH).to(INT) - _REACH
    room: Lanes = nearest + (value - nearest * step >> 31)
    return room
