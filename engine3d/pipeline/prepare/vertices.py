"""The kernel that gives clusters their vertices, boxes and normal cones. It is all that new points cost."""

import math
from collections.abc import Iterator

from engine3d.jit.control import Scalar, Variable, loop, when
from engine3d.jit.functions import clamp, cross, dot, maximum, minimum, normalize, sqrt, where
from engine3d.jit.lanes import DOUBLE, FLOAT, Lanes, lanes
from engine3d.jit.memory import Span, Struct, copy, fill, local_array
from engine3d.jit.trace import WIDTH, widened
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.layout import CLUSTER_FACES
from engine3d.pipeline.layout.pieces import CLUSTERS_AT_ONCE
from engine3d.pipeline.layout.scene import ATTRIBUTES
from engine3d.pipeline.prepare.pieces import Points, claimed_parts


class _Box:
    """It grows to hold the points that it is given."""

    def __init__(self, kind: type[Variable] = Scalar) -> None:
        self.low, self.high = kind(as_vector(math.inf)), kind(as_vector(-math.inf))

    def add(self, point: Vector) -> None:
        self.low.value, self.high.value = minimum(point, self.low.value), maximum(point, self.high.value)


def make_vertices(job: Struct) -> None:
    """Fill in the vertices and clusters of the pieces' shapes, and each task's summary."""
    for task, piece, part in claimed_parts(job):
        shape, whole, spread = piece.shape, _Box(), Scalar(lanes(0, DOUBLE))
        with when(part == 0):
            copy(piece.stored_shape[0], shape)
        for index in loop(part * CLUSTERS_AT_ONCE, minimum((part + 1) * CLUSTERS_AT_ONCE, shape.cluster_count)):
            first_face, first_vertex = index * CLUSTER_FACES, piece.vertex_starts[index].as_index()
            faces = first_face, minimum(first_face + CLUSTER_FACES, shape.face_count)
            points = _points_of(piece, *faces).first(piece.vertex_starts[index + 1] - first_vertex)
            box = _copy_attributes(piece, points, first_vertex)
            low, high, cluster = box.low.value, box.high.value, shape.clusters[index]
            whole.add(low)
            whole.add(high)
            spread.value += maximum(*(high - low)).to(DOUBLE) ** 2
            fill(cluster, centre=(low + high) * 0.5, half_size=(high - low) * 0.5, cone_sine=1.0)
            fill(cluster, first_vertex=first_vertex, vertex_count=points.length)
            with when((piece.has_sides != 0) | (piece.corner_count == 4)):
                _find_cone(shape, cluster, *faces, wings=piece.corner_count - 2)
        fill(job.summaries[task], low=whole.low.value, high=whole.high.value, spread=spread.value)


def _points_of(piece: Struct, first: Lanes, end: Lanes) -> Span:
    """Return the point that each of a cluster's vertices stands for."""
    points, corners, numbers = local_array("i4", 4 * CLUSTER_FACES), piece.shape.corners, piece.shape.face_numbers
    primitives, stride = piece.primitives, piece.corner_count
    for face in loop(first, end):
        start = stride * numbers[face].as_index()
        for corner in range(3):
            points[corners[4 * face + corner]] = primitives[start + corner]
    for face in loop(first, where(stride == 4, end, first)):
        points[corners[4 * face + 3]] = primitives[4 * numbers[face].as_index() + 3]
    return points


def _copy_attributes(piece: Struct, points: Span, first_vertex: Lanes) -> _Box:
    """Positions are measured from the origin and only then rounded, and normals get the length 1."""
    mesh_points, origin, box = Points(piece), piece.origin.vector(), _Box()
    for name, (_, size) in ATTRIBUTES.items():
        given, vertices = getattr(piece.attributes, name), getattr(piece.shape.vertices, name)
        for vertex in loop(0, points.length if name == "position" else where(given.length > 0, points.length, 0)):
            point = points[vertex].as_index() if name == "normal" else mesh_points.source(points[vertex])
            if name == "position":
                box.add(value := Vector(*(part.to(FLOAT) for part in mesh_points[point] - origin)))
            else:
                value = _unit(given.vector(3 * point)) if name == "normal" else given.after(size * point)
            for part in range(size):
                vertices[size * (first_vertex + vertex) + part] = value[part]
    return box


def _unit(vector: Vector) -> Vector:
    scaled, square = Scalar(vector), dot(vector, vector)
    with when(abs(square - 1) > 1e-6):
        scaled.value = vector * (1 / sqrt(square))
        with when(~((square > 1e-30) & (square < 1e30)), rare=True):
            wide = Vector(*(part.to(DOUBLE) for part in vector))
            scaled.value = wide * (1 / sqrt(maximum(dot(wide, wide), 1e-300)))
    unit: Vector = scaled.value
    return unit


def _find_cone(shape: Struct, cluster: Struct, first: Lanes, end: Lanes, wings: Lanes) -> None:
    """The axis goes through the middle of the box round the faces' normals. A face with no area has NaN, and no say.

    A winged edge (a, b, c, d) has two faces, or `wings`: (a, b, c) and (b, a, d).
    """
    positions, corners = shape.vertices.position.after(3 * cluster.first_vertex.as_index()), shape.corners
    normals, scale = local_array("f4", 6 * CLUSTER_FACES), 1 / maximum(*cluster.half_size.vector(), 1e-36)

    def fours() -> Iterator[tuple[Lanes, Lanes]]:
        for wing in loop(0, wings):
            for start in loop(0, end - first, WIDTH // 2):
                yield wing, start

    with widened(WIDTH // 2):
        box = _Box(Variable)
        for wing, start in fours():
            faces = [minimum(first + start + lane, end - 1) for lane in range(WIDTH // 2)]
            a, b, c = (
                Vector(*positions.gather_fours([3 * corners[4 * face + corner] for face in faces], 3))
                for corner in (wing, 1 - wing, 2 + wing)
            )
            normal = cross((b - a) * scale, (c - a) * scale)
            box.add(normal := normal * (1 / sqrt(dot(normal, normal))))
            for axis, part in enumerate(normal):
                normals.store((3 * wing + axis) * CLUSTER_FACES + start, part)
        ends = zip(box.low.value, box.high.value, strict=True)
        axis_of_cone = normalize(Vector(*(low.extreme("min") + high.extreme("max") for low, high in ends)))
        least = Variable(1.0)
        for wing, start in fours():
            normal = Vector(*(normals.load((3 * wing + axis) * CLUSTER_FACES + start) for axis in range(3)))
            least.value = minimum(dot(normal, axis_of_cone), least.value)
        # A face that is nearly edge-on may be turned round by snapping, so the cone is a little wide.
        cosine = clamp(least.value.extreme("min") - 1e-3)
    fill(cluster, cone_axis=axis_of_cone * cosine, cone_sine=sqrt(1 - cosine * cosine))
