"""Traced helpers that take a shape's corners to the screen, for all the stages that need them."""

from dataclasses import dataclass
from typing import NamedTuple

from engine3d.jit.functions import dot
from engine3d.jit.lanes import Lanes, Number, lane_constants
from engine3d.jit.memory import Span, Struct
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout import VERTEX_FLOATS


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

    def swing(self, half_size: Vector) -> Lanes:
        """Return how far the value can stray, within a box, from that at its centre."""
        return dot(abs(self.slope), half_size)


class ScreenRows(NamedTuple):
    """A placement's `screen_from_mesh`."""

    x: Row
    y: Row
    w: Row
    n: Row


def rows_of(matrix: Span, count: int) -> list[Row]:
    """Read the rows of a matrix that is four wide."""
    return [Row(matrix.vector(4 * row), matrix[4 * row + 3]) for row in range(count)]


def screen_rows(placement: Struct) -> ScreenRows:
    """Read the matrix from a draw's mesh to the screen."""
    return ScreenRows(*rows_of(placement.screen_from_mesh, 4))


def from_eye(placement: Struct, point: Vector) -> Vector:
    """Return where a point of a draw's mesh is relative to the eye, along the world's axes."""
    return Vector(*(row(point) for row in rows_of(placement.eye_from_mesh, 3)))


def lane_numbers() -> Lanes:
    """Return 0 in the first lane, 1 in the second, and so on."""
    return lane_constants(range(WIDTH))


def corner_indices(shape: Struct, faces: list[Lanes]) -> list[list[Lanes]]:
    """Return, for each of the three corners, the vertex of each lane's face."""
    return [[shape.corners[3 * face + corner] for face in faces] for corner in range(3)]


def vertex_floats(shape: Struct, vertices: list[Lanes], offset: int) -> list[Lanes]:
    """Gather four of the numbers of each lane's vertex."""
    floats: list[Lanes] = shape.vertices.gather_fours(
        [vertex.as_index() * VERTEX_FLOATS + offset for vertex in vertices]
    )
    return floats
