"""Traced helpers that read a shape's vertices and take them to clip space, for all the stages that need them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine3d.jit.functions import cross, dot, maximum, minimum, where
from engine3d.jit.lanes import Lanes, Number, lanes, select
from engine3d.jit.memory import Span, Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout import CLUSTER_BITS, TILE_BITS
from engine3d.pipeline.layout.scene import ATTRIBUTES

_ROUNDING = 2e-6  # how far float32 may misplace a point, as a share of its coordinates
_OPPOSED = -0.02  # the cosine below which given normals count as opposed to the winding, and not just across it


@dataclass(frozen=True)
class Row:
    """One row of a 4 × 4 matrix: a linear function of a point."""

    slope: Vector
    constant: Lanes

    def __call__(self, point: Vector) -> Lanes:
        # Spelled out so that each product fuses with one sum, the same way wherever this is used.
        return self.slope.z * point.z + (self.slope.y * point.y + (self.slope.x * point.x + self.constant))

    def __add__(self, other: "Row") -> "Row":
        return Row(self.slope + other.slope, self.constant + other.constant)

    def __mul__(self, factor: Number) -> "Row":
        return Row(self.slope * factor, self.constant * factor)

    def radius(self, half_size: Vector) -> Lanes:
        """Return how far the value can stray, within a box, from that at its centre."""
        return dot(abs(self.slope), half_size)


class ClipMatrix(NamedTuple):
    """A matrix to clip space, in which a point is at (x, y) / w on the screen and has the inverse depth z / w."""

    x: Row
    y: Row
    w: Row
    z: Row


class ClipPoint(NamedTuple):
    """A point in clip space, with x and y measured from a tile's corner."""

    x: Lanes
    y: Lanes
    w: Lanes
    z: Lanes


def padded(centre: Vector, half_size: Vector) -> Vector:
    """Return a box's half size, with room for rounding."""
    return half_size + lanes(_ROUNDING * maximum(*(abs(centre) + half_size)))


def rescaled(vector: Vector) -> Vector:
    """Return a vector at a length whose square float32 can hold, whatever the model's size."""
    return vector * lanes(1 / maximum(*abs(vector), 1e-36))


def rows_of(matrix: Span, count: int) -> list[Row]:
    """Read the rows of a matrix that is four wide."""
    return [Row(matrix.vector(4 * row), matrix[4 * row + 3]) for row in range(count)]


def clip_matrix(placement: Struct, *, exact: bool = False) -> ClipMatrix:
    """Read the matrix from a draw's mesh to clip space: in float32, or in float64 if `exact`."""
    return ClipMatrix(*rows_of(placement.exact_clip_from_mesh if exact else placement.clip_from_mesh, 4))


def to_clip(matrix: ClipMatrix, tile: Struct, point: Vector) -> ClipPoint:
    """Project a point of a mesh."""
    x, y, w, z = (row(point) for row in matrix)
    return ClipPoint(x - tile.left * w, y - tile.top * w, w, z)


def from_eye(placement: Struct, point: Vector) -> Vector:
    """Return where a point of a draw's mesh is relative to the eye, along the world's axes."""
    return Vector(*(row(point) for row in rows_of(placement.eye_from_mesh, 3)))


def offset_in_world(placement: Struct, offset: Vector) -> Vector:
    """Take a step within a draw's mesh to the world."""
    return Vector(*(dot(row.slope, offset) for row in rows_of(placement.eye_from_mesh, 3)))


def normal_in_world(placement: Struct, normal: Vector) -> Vector:
    """Turn a normal of a draw's mesh to the world's axes. Its length is not kept."""
    return Vector(*(dot(placement.normal_matrix.vector(3 * row), normal) for row in range(3)))


def are_opposed(given: Vector, wound: Vector) -> Lanes:
    """Tell whether the normals that a face is given point out of its back. Neither need be of unit length."""
    agreement = dot(given, wound)
    return agreement * abs(agreement) < -(_OPPOSED**2) * dot(given, given) * dot(wound, wound)


def tangent_of_face(points: Sequence[Vector], uvs: Sequence[Sequence[Lanes]]) -> tuple[Vector, Lanes]:
    """Return the way that u grows on a face, and -1 if its UVs are mirrored or else 1."""
    (a, b, c), ((du1, dv1), (du2, dv2)) = points, ((u - uvs[0][0], v - uvs[0][1]) for u, v in uvs[1:])
    size = 1 / maximum(abs(du1), abs(dv1), abs(du2), abs(dv2), 1e-30)
    turn = where(du1 * size * dv2 < du2 * size * dv1, -1.0, 1.0)
    return rescaled((b - a) * (dv2 * size) - (c - a) * (dv1 * size)) * turn, turn


class Interpolator:
    """Turns values at a primitive's corners into planes: linear functions of a sample's (x, y, 1).

    A plane over the plane of all ones is the perspective-correct blend. This is Olano and Greer's homogeneous
    rasterisation, which serves for faces that reach behind the eye too.
    """

    def __init__(self, corners: Sequence[ClipPoint], is_face: bool = True) -> None:
        first, second, third = (Vector(corner.x, corner.y, corner.w) for corner in corners)
        to_second, to_third = second - first, third - first
        if not is_face:  # nothing changes across a line, or at all within a dot
            across = cross(first, to_second)
            has_length = (across.x != 0) | (across.y != 0)
            to_second = where(has_length, to_second, (1.0, 0.0, 0.0))
            to_third = where(has_length, Vector(across.x, across.y, 0.0), (0.0, 1.0, 0.0))
        planes = cross(to_second, to_third), cross(to_third, first), cross(first, to_second)
        determinant = dot(planes[0], first)
        self.winding = select(determinant < 0, -1.0, 1.0)
        """1 if the corners run clockwise on the screen, else -1."""
        self.barycentrics = [plane * self.winding for plane in planes]
        """The plane of all ones, and those of the second and the third corner's weights."""
        self._corners, self._determinant = corners, determinant

    def plane(self, values: Sequence[Number], *, affine: Lanes | bool = False) -> Vector:
        """Return the plane of the corners' values. If `affine`, they blend on the screen and not in space."""
        a, b, c = map(lanes, values)
        if affine is not False:
            # A face that reaches behind the eye has no shape on the screen to go by.
            on_screen = (minimum(*(corner.w for corner in self._corners)) > 0) & affine
            a, b, c = (
                value * select(on_screen, corner.w, 1.0) for value, corner in zip((a, b, c), self._corners, strict=True)
            )
        total, second, third = self.barycentrics
        return total * a + second * (b - a) + third * (c - a)

    def uv_planes(self, uvs: Sequence[Sequence[Lanes]], *, affine: Lanes | bool) -> list[Vector]:
        """Return the planes of all ones, u and v."""
        return [self.plane(values, affine=affine) for values in ((1.0, 1.0, 1.0), *zip(*uvs, strict=True))]

    def inverse_depth(self) -> Vector:
        """Return the plane that is the inverse depth, with no division."""
        return self.plane([corner.z for corner in self._corners]) * (1 / abs(self._determinant))


def evaluate(plane: Vector, x: Lanes, y: Lanes) -> Lanes:
    """Return a plane's value at samples."""
    return plane.x * x + (plane.y * y + plane.z)


def corner_indices(shape: Struct, faces: list[Lanes]) -> list[list[Lanes]]:
    """Return, for each of the three corners, the vertex of each lane's face."""
    firsts = [shape.clusters[face >> CLUSTER_BITS].first_vertex.as_index() for face in faces]
    return [
        [first + shape.corners[4 * face + corner] for first, face in zip(firsts, faces, strict=True)]
        for corner in range(3)
    ]


def uvs_for(shape: Struct, uv_set: Lanes) -> Span:
    """Return a shape's UVs of a set. The first stands in for a second that it lacks, and may be empty."""
    second: Span = shape.vertices.second_uv
    return second.or_else((uv_set != 0) & (second.length > 0), shape.vertices.uv)


def gather_attribute(shape: Struct, name: str, vertices: list[Lanes]) -> list[Lanes]:
    """Read an attribute that the shape has, for each lane's vertex."""
    _, size = ATTRIBUTES[name]
    numbers: list[Lanes] = getattr(shape.vertices, name).gather_fours([vertex * size for vertex in vertices], size)
    return numbers


def read_attribute(shape: Struct, name: str, vertex: Lanes) -> list[Lanes]:
    """Read an attribute that the shape has, for one vertex."""
    _, size = ATTRIBUTES[name]
    return [getattr(shape.vertices, name)[vertex * size + part] for part in range(size)]


def oversampling_at(lens: Struct, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """Return the `pixel_size` and the `gap` at a sample of a picture that is to be resampled."""
    bits = TILE_BITS + lens.sample_bits
    index = (y >> bits) * ((lens.width - 1 >> bits) + 1) + (x >> bits)
    return lens.zooms[index] * (lanes(1) << lens.sample_bits), lens.gaps[index]
