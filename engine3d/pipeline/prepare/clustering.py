"""The kernel that cuts primitives into clusters, or meshlets: small runs of neighbours, which are culled whole.

They are the leaves of a k-d tree. A level of it sorts each run along its longest side, which cuts it into shorter runs.
"""

import math

from engine3d.jit.control import Scalar, Variable, loop, otherwise, when
from engine3d.jit.functions import clamp, maximum, minimum, where
from engine3d.jit.lanes import FLOAT, INT, LONG, Lanes, lanes
from engine3d.jit.memory import Span, Struct, local_array
from engine3d.jit.trace import widened
from engine3d.pipeline.counting_sort import sorted_places
from engine3d.pipeline.layout import CLUSTER_BITS, CLUSTER_FACES
from engine3d.pipeline.layout.pieces import CACHED_LEVEL, RUNS
from engine3d.pipeline.prepare.pieces import GOLDEN, Points, claimed_parts, sampled

_SAMPLE = 24
_MOST_DIGITS = 1024
_SLOT_BITS = 11


def cluster_pieces(job: Struct) -> None:
    """Take runs of primitives through some levels. The last leaves each cluster's count in `vertex_starts`."""
    vertices, own = _VertexCache(), [local_array("f4", 4 * RUNS[CACHED_LEVEL]) for _ in range(2)]
    for _, piece, part in claimed_parts(job):
        first, is_last_stage = part * job.runs[job.highest], job.lowest == 0
        count = minimum(job.runs[job.highest], piece.shape.face_count - first)
        shared_start = 4 * (piece.first_centre + first)

        def centres(level: Lanes) -> Span:
            """The task's own run of them, as they are before a level."""
            shared: Span = job.odd_centres.or_else(level & 1 != 0, job.even_centres)
            chosen = own[1].or_else(level & 1 != 0, own[0]).or_else(is_last_stage, shared)  # noqa: B023
            return chosen.after(where(is_last_stage, 0, shared_start))  # noqa: B023

        with when((job.lowest > job.highest) | (piece.level <= CACHED_LEVEL)):
            _find_centres(piece, centres(piece.level), first, count)
        with otherwise(), when(is_last_stage), widened(4):
            for index in loop(0, 4 * count, 4):
                own[0].store(index, job.even_centres.load(shared_start + index))
        for level in loop(minimum(job.highest, piece.level), maximum(job.lowest, 1) - 1, -1):
            for start in loop(0, count, job.runs[level]):
                source, target = (centres(each).after(4 * start) for each in (level, level - 1))
                _sort_along_longest_side(source, target, minimum(job.runs[level], count - start))
        for start in loop(0, where(is_last_stage, count, 0), CLUSTER_FACES):
            _make_cluster(
                piece, own[0].after(4 * start), first + start, minimum(CLUSTER_FACES, count - start), vertices
            )


def _find_centres(piece: Struct, centres: Span, first: Lanes, count: Lanes) -> None:
    points, primitives, origin = Points(piece), piece.primitives, piece.origin.vector()
    stride = piece.corner_count
    for index in loop(0, count):
        a, b, c = (points[points.source(primitives[stride * (first + index) + corner])] for corner in range(3))
        for axis, part in enumerate((*(a + b + c - origin * 3), (first + index).to(INT).bits_as(FLOAT))):
            centres[4 * index + axis] = part


def _sort_along_longest_side(centres: Span, result: Span, count: Lanes) -> None:
    """The box goes by a sample, which is quick, and seldom has a stray point to squeeze the rest into one digit."""
    with widened(4):
        low, high = Variable(math.inf), Variable(-math.inf)
        for index in loop(0, _SAMPLE):
            centre = centres.load(4 * sampled(index, count))
            low.value, high.value = minimum(centre, low.value), maximum(centre, high.value)
        x, y, z = (high.value.lane(axis) - low.value.lane(axis) for axis in range(3))
        axis = where(x >= maximum(y, z), 0, where(y >= z, 1, 2))
        places = local_array("i4", _MOST_DIGITS).first(1 + (count >> 2))
        last = (places.length - 1).to(FLOAT)
        along, start, scale = centres.after(axis), low.value.lane(axis), last / maximum(x, y, z)

        def digit(index: Lanes) -> Lanes:
            whole: Lanes = clamp((along[4 * index] - start) * scale, 0.0, last).to(LONG)
            return whole

        for index, place in sorted_places(count, digit, places):
            result.store(4 * place, centres.load(4 * index))


class _VertexCache:
    """A direct-mapped cache from points to the vertices that they were last given. A miss only costs a vertex."""

    def __init__(self) -> None:
        self._points, self._vertices = local_array("i4", 1 << _SLOT_BITS), local_array("i8", 1 << _SLOT_BITS)
        for slot in loop(0, 1 << _SLOT_BITS):
            self._points[slot] = self._vertices[slot] = -1
        self.count = Scalar(0)

    def vertex(self, point: Lanes, first: Lanes) -> Lanes:
        """Return a point's vertex among those from `first` on, which may be a new one."""
        slot = point.as_index() * lanes(GOLDEN, LONG) >> 32 - _SLOT_BITS & (1 << _SLOT_BITS) - 1
        is_new = (self._points[slot] != point) | (self._vertices[slot] < first)
        vertex: Lanes = where(is_new, self.count.value, self._vertices[slot])
        self._points[slot], self._vertices[slot] = point, vertex
        self.count.value += is_new
        return vertex - first


def _make_cluster(piece: Struct, centres: Span, first: Lanes, count: Lanes, vertices: _VertexCache) -> None:
    """Give a run of primitives vertices of their own, so that each is projected once."""
    primitives, first_vertex = piece.primitives, vertices.count.value
    corners, numbers, stride = piece.shape.corners, piece.shape.face_numbers, piece.corner_count
    for face in loop(first, first + count):
        numbers[face] = number = centres[4 * (face - first) + 3].bits_as(INT)
        own = primitives.after(stride * number.as_index())
        for corner in range(3):
            corners[4 * face + corner] = vertices.vertex(own[corner], first_vertex)
        with when(stride == 4, rare=True):
            corners[4 * face + 3] = vertices.vertex(own[3], first_vertex)
    piece.vertex_starts[(first >> CLUSTER_BITS) + 1] = vertices.count.value - first_vertex


def add_up_vertices(job: Struct) -> None:
    """The kernel that turns new pieces' counts of vertices into running sums, and notes each piece's total."""
    for row in loop(0, job.pieces.length):
        starts = job.pieces[row].vertex_starts
        for cluster in loop(1, where(job.pieces[row].is_new, starts.length, 0)):
            starts[cluster] += starts[cluster - 1]
        job.pieces[row].vertex_count = starts[starts.length - 1]
