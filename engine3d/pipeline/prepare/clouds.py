"""The kernel that measures how close a cloud's points lie, and estimates their normals.

The clusters are the leaves of a k-d tree, so there is nothing to search for: a point's neighbours are the others in its
cluster or, with a stride, a sample of a branch that holds it. Only a few *probes* in each cluster are measured.
"""

import math

from engine3d.jit.control import Variable, loop, when
from engine3d.jit.functions import cross, dot, maximum, minimum, normalize, smoothstep, sqrt, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Span, Struct, fill, local_array
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.layout import CLUSTER_FACES
from engine3d.pipeline.layout.clouds import MEASURED_AT_ONCE
from engine3d.pipeline.prepare.pieces import sampled
from engine3d.pipeline.projecting import gather_attribute
from engine3d.pipeline.tasks import claimed

_NEAREST = 8  # neighbours, which the spacing goes by
_FITTED = 5.0  # the square of how many times as far as those a plane's neighbours reach
_IN_PLANE = 0.02  # the squared sine of 8°
_UNSURE_TO_SURE = 0.45, 0.7  # flatness
_THINNEST = 0.002  # the least variance across a line, as a share of that along it, for it to count as a plane


def measure_cloud(job: Struct) -> None:
    """Fill in the neighbourhoods and, if wanted, normals that are as long as the points' neighbourhoods are flat."""
    shape, neighbours = job.shape[0], local_array("f4", 3 * CLUSTER_FACES)
    for task in claimed(job.tasks):
        for row in loop(task * MEASURED_AT_ONCE, minimum((task + 1) * MEASURED_AT_ONCE, job.neighbourhoods.length)):
            cluster = _Cluster(shape, row * job.step)
            cluster.list_neighbours(neighbours, job.stride)
            probes = cluster.points([sampled(lanes(lane + 1), cluster.count) for lane in range(WIDTH)])
            squared_reach = _median(_squared_reach(probes, neighbours))
            spacing = sqrt(squared_reach * (math.pi / _NEAREST) / job.stride) * cluster.size
            normals, flatness = _plane(probes, neighbours, squared_reach)
            fill(job.neighbourhoods[row], spacing=spacing, flatness=_median(flatness))
            for start in loop(0, where(job.gives_normals != 0, cluster.count, 0), WIDTH):
                points = cluster.points([start + lane for lane in range(WIDTH)])
                blended, is_apart = _blended(points, probes, normals, squared_reach)
                normal = Variable(blended)
                with when(is_apart.any()):
                    normal.value = where(is_apart, _plane(points, neighbours, squared_reach)[0], blended)
                cluster.store_normals(start, normal.value)


class _Cluster:
    """Its points are measured from its centre and by its size, so that their squares fit float32 at any scale."""

    def __init__(self, shape: Struct, index: Lanes) -> None:
        cluster = shape.clusters[index]
        self._shape, self._first, self._centre = shape, index * CLUSTER_FACES, cluster.centre.vector()
        self.count, self.size = cluster.vertex_count.as_index(), maximum(*cluster.half_size.vector(), 1e-30)
        self._scale = 1 / self.size

    def points(self, places: list[Lanes]) -> Vector:
        vertices = [self._first + place for place in places]
        return as_vector((Vector(*gather_attribute(self._shape, "position", vertices)) - self._centre) * self._scale)

    def list_neighbours(self, neighbours: Span, stride: Lanes) -> None:
        """The last branch of the tree is not full, so it borrows from the one before."""
        span = stride * CLUSTER_FACES
        first = minimum(self._first // span * span, self._shape.face_count - span) - self._first
        for start in loop(0, CLUSTER_FACES, WIDTH):
            for axis, part in enumerate(self.points([first + (start + lane) * stride for lane in range(WIDTH)])):
                neighbours.store(axis * CLUSTER_FACES + start, part)

    def store_normals(self, start: Lanes, normal: Vector) -> None:
        for lane in range(WIDTH):
            for axis, part in enumerate(normal):
                self._shape.vertices.normal[3 * (self._first + start + lane) + axis] = part.lane(lane)


def _offset(points: Vector, neighbours: Span, index: Lanes) -> Vector:
    return Vector(*(neighbours[axis * CLUSTER_FACES + index] for axis in range(3))) - points


def _squared_reach(points: Vector, neighbours: Span) -> Lanes:
    """Return the square of the radius that holds the nearest neighbours. Repeated points count once."""
    nearest, copies = Variable((math.inf,) * _NEAREST), Variable(0.0)
    for index in loop(0, CLUSTER_FACES):
        square = dot(offset := _offset(points, neighbours, index), offset)
        copies.value += where(square == 0, 1.0, 0.0)
        square, kept = where(square == 0, math.inf, square), []
        for other in nearest.value:  # a step of insertion sort
            kept.append(minimum(square, other))
            square = maximum(square, other)
        nearest.value = tuple(kept)
    distinct = (_NEAREST / maximum(copies.value, 1.0)).__ceil__()  # if the neighbours are repeated as often
    reach: Lanes = where(nearest.value[-1] < math.inf, nearest.value[-1], 0.0) * _NEAREST / distinct
    return reach


def _median(values: Lanes) -> Lanes:
    below = sum((where(values.lane(lane) < values, 1, 0) for lane in range(WIDTH)), start=lanes(0))
    median: Lanes = where(below < WIDTH // 2, values, 0.0).extreme("max")
    return median


def _plane(points: Vector, neighbours: Span, squared_reach: Lanes) -> tuple[Vector, Lanes]:
    """Principal component analysis: return the direction in which the neighbours vary least, and how flat they lie."""
    sums, falloff = Variable((1e-30, *[as_vector(0.0)] * 3)), 1 / maximum(squared_reach * _FITTED, 1e-30)
    for index in loop(0, CLUSTER_FACES):
        offset = _offset(points, neighbours, index)
        weight = maximum(1 - dot(offset, offset) * falloff, 0.0)
        terms = weight, (weighted := offset * weight), weighted * offset, weighted * _turned(offset)
        sums.value = tuple(total + term for total, term in zip(sums.value, terms, strict=True))
    weight, offset, squares, products = sums.value
    mean = offset * (1 / weight)
    squares, products = squares - offset * mean, products - offset * _turned(mean)
    scale = 1 / maximum(dot(squares, 1.0), 1e-30)
    (xx, yy, zz), (xy, yz, zx) = squares * scale, products * scale
    a, b, c = Vector(xx, xy, zx), Vector(xy, yy, yz), Vector(zx, yz, zz)

    # The covariance's weakest eigenvector is the strongest of its adjugate, which power iteration finds.
    a, b, c = cross(b, c), cross(c, a), cross(a, b)
    normal = where(a.x > maximum(b.y, c.z), a, where(b.y > c.z, b, c))
    for _ in range(2):
        normal = normalize(normal)
        normal = Vector(dot(a, normal), dot(b, normal), dot(c, normal))
    flatness = sqrt(dot(normal, normal)) / (a.x + b.y + c.z + _THINNEST)
    return normalize(normal) * smoothstep(*_UNSURE_TO_SURE, flatness), flatness


def _blended(points: Vector, probes: Vector, normals: Vector, squared_reach: Lanes) -> tuple[Vector, Lanes]:
    """Return Shepard's interpolation of the probes' normals, each turned to agree with those before it.

    Tell too which points lie on another surface: far from the probes, and off their planes.
    """
    total, falloff = as_vector(0.0), 1 / maximum(squared_reach, 1e-30)
    weights, off_plane = lanes(1e-30), lanes(0.0)
    for lane in range(WIDTH):
        probe, normal = (Vector(*(part.lane(lane) for part in each)) for each in (probes, normals))
        nearness = 1 / (dot(offset := probe - points, offset) * falloff + 0.5)
        weight = nearness**4 * dot(normal, normal) ** 2  # a probe that is unsure has no say
        total, weights = total + normal * where(dot(total, normal) < 0, -weight, weight), weights + weight
        off_plane += weight * dot(offset, normal) ** 2 * falloff * nearness
    return total * (1 / weights), (weights < (_FITTED + 0.5) ** -4) & (off_plane > _IN_PLANE * weights)


def _turned(vector: Vector) -> Vector:
    return Vector(vector.y, vector.z, vector.x)
