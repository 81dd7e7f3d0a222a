"""The kernel that measures pieces, so that `flatten.origins` can choose their origins."""

import math

from engine3d.jit.control import Scalar, Variable, loop, when
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import DOUBLE, FLOAT, INT, LONG, Lanes, Number, lanes
from engine3d.jit.memory import Span, Struct, fill, local_array
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline.prepare.pieces import Points, sampled
from engine3d.pipeline.tasks import claimed

_SAMPLE = 32  # primitives


def survey_pieces(job: Struct) -> None:
    """Find each mesh's box, and about the least that the span of a close-up of each piece can be."""
    for row in claimed(job.tasks):
        piece = job.pieces[row]
        points, details, distances = Points(piece), local_array("f4", 3 * _SAMPLE), local_array("f4", _SAMPLE)
        with when(piece.measures_box != 0):
            low, high = (Scalar(Vector(*[lanes(end, DOUBLE)] * 3)) for end in (math.inf, -math.inf))
            for point in loop(0, points.count):
                position = points[point]
                low.value, high.value = minimum(low.value, position), maximum(high.value, position)
            fill(piece, box=(*low.value, *high.value))

        stride = piece.corner_count
        count, last = piece.primitives.length // stride, Scalar(points[points.source(piece.primitives[0])])
        for index in loop(0, _SAMPLE):
            start = stride * sampled(index + 1, count)
            corners = start, start + 1, start + 2, minimum(start + stride, stride * count - 1)
            a, b, c, following = (points[points.source(piece.primitives[corner])] for corner in corners)
            for side, step in enumerate((b - a, c - b, following - c)):
                details[3 * index + side] = maximum(*abs(step))
            distances[index], last.value = maximum(*abs(a - last.value)), a
        piece.close_up = minimum(64 * _lower_octile(details), _lower_octile(distances))


def _lower_octile(lengths: Span) -> Lanes:
    """Return that of the lengths that are not 0, rounded down to a power of two by bisection; else infinity."""

    def count_below(limit: Number) -> Lanes:
        count = Variable(0)
        for start in loop(0, lengths.length, WIDTH):
            count.value += (lengths.load(start) > 0) & (lengths.load(start) < limit)
        total: Lanes = count.value.total()
        return total

    eighth, bits = count_below(math.inf) >> 3, Scalar(0)
    for place in loop(30, 22, -1):
        higher = bits.value | lanes(1, LONG) << place
        bits.value = where(count_below(higher.to(INT).bits_as(FLOAT)) <= eighth, higher, bits.value)
    octile: Lanes = bits.value.to(INT).bits_as(FLOAT)
    return octile
