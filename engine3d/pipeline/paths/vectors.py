"""Vectors in float64, and 3 × 3 matrices."""

from engine3d.jit.functions import dot, sqrt
from engine3d.jit.lanes import DOUBLE, lanes
from engine3d.jit.memory import Span
from engine3d.jit.vectors import Vector


def doubles(vector: Vector) -> Vector:
    """Return a vector in float64."""
    return Vector(*(part.to(DOUBLE) for part in vector))


def multiplied(matrix: Span, vector: Vector, *, transposed: bool = False) -> Vector:
    """Multiply a vector by a 3 × 3 matrix."""
    rows = [matrix.vector(3 * row) for row in range(3)]
    if transposed:
        return rows[0] * vector.x + rows[1] * vector.y + rows[2] * vector.z
    return Vector(*(dot(row, vector) for row in rows))


def unit(vector: Vector) -> Vector:
    """Scale a vector of float64 to length 1."""
    return vector * lanes(1 / sqrt(dot(vector, vector) + 1e-300))
