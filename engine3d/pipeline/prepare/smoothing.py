"""How traced code reads a `SMOOTHING`."""

from typing import Any

from engine3d.jit.control import either
from engine3d.jit.lanes import DOUBLE, LONG, Lanes, lanes, select
from engine3d.jit.memory import Span, Struct
from engine3d.jit.vectors import Vector


class Smoothing:
    """A mesh's fields, each loaded once. `struct` is for storing its counts, and for subroutines."""

    def __init__(self, struct: Struct) -> None:
        self.struct = struct
        self._fields = {name: getattr(struct, name) for name in struct.dtype.names}
        self.corner_count = 3 * self.face_count
        self.is_single, self.has_normals = self.singles.length > 0, self.given.length > 0

    def __getattr__(self, name: str) -> Any:
        return self._fields[name]

    def position(self, point: Lanes) -> Lanes:
        """Return a point's coordinates in float64, as four lanes of which the last is 0."""
        at = point.to(LONG) * 3
        singles: Span = self.singles
        doubles: Span = self.doubles
        return either(self.is_single, lambda: singles.load_three(at).to(DOUBLE), lambda: doubles.load_three(at))

    def given_normal(self, point: Lanes) -> Vector:
        """Return a point's unit normal at rest."""
        return vector_of(Lanes(self.given.read(point.to(LONG) * 3, 3)))

    def direction(self, number: Lanes) -> Lanes:
        """Return a face's normal or a group's mean, as four lanes."""
        return Lanes(self.directions.read(number.to(LONG) << 2, 4))

    def place(self, corner: Lanes) -> Lanes:
        """Return the welded point at a corner."""
        place: Lanes = self.places[self.faces[corner]]
        return place


def vector_of(numbers: Lanes) -> Vector:
    """Return the first three lanes."""
    return Vector(numbers.lane(0), numbers.lane(1), numbers.lane(2))


def face_of(corner: Lanes) -> Lanes:
    """Divide by 3, by multiplying with the reciprocal."""
    return corner.to(LONG) * lanes(0xAAAAAAAB, LONG) >> 33


def next_corner(corner: Lanes, face: Lanes) -> Lanes:
    """Return the corner that follows one in its face."""
    return select(corner == 3 * face + 2, corner - 2, corner + 1)
