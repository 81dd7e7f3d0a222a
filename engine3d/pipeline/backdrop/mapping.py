"""How the texture lies on each shape: the classic formulas, in repeats of the texture."""

import math
from collections.abc import Callable
from typing import NamedTuple

from engine3d.jit.functions import atan2, sqrt
from engine3d.jit.lanes import Lanes, Number, lanes
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.backdrop.surface import Point
from engine3d.pipeline.backdrop.table import PERIOD, REPEAT

_X, _Y, _Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


class Coordinate(NamedTuple):
    """u or v at a point, and its gradient."""

    value: Lanes
    gradient: Vector
    seam: Lanes | None = None
    """How far it jumps where an angle comes full circle."""


def _straight(point: Point, axis: int) -> Coordinate:
    effect = point.effect
    value = point.offset[axis] * effect.repeats + effect.eye_repeats[axis]
    return Coordinate(value, as_vector((_X, _Y, _Z)[axis]) * effect.repeats)


def _angle(y: Lanes, y_gradient: object, x: Lanes, x_gradient: object, repeats: Number) -> Coordinate:
    """Return atan2(y, x), scaled so that a whole turn is `repeats`."""
    scale = repeats / math.tau
    gradient = (as_vector(y_gradient) * x - as_vector(x_gradient) * y) * (scale / (x * x + y * y))
    return Coordinate(atan2(y, x) * scale, gradient, lanes(repeats))


def _tunnel(point: Point) -> tuple[Coordinate, Coordinate]:
    x, y, _ = point.position
    return _angle(x, _X, y, _Y, PERIOD), _straight(point, 2)


def _sphere(point: Point) -> tuple[Coordinate, Coordinate]:
    x, y, z = point.position
    level = sqrt(x * x + z * z)
    latitude = _angle(y, _Y, level, Vector(x, 0.0, z) * (1 / level), math.tau * 128 / REPEAT)
    return Coordinate(latitude.value + 128 / REPEAT, latitude.gradient), _angle(z, _Z, x, _X, PERIOD)


def _planes(point: Point) -> tuple[Coordinate, Coordinate]:
    return _straight(point, 0), _straight(point, 2)


def _torus(point: Point) -> tuple[Coordinate, Coordinate]:
    (x, y, z), effect = point.position, point.effect
    along = _angle(z, _Z, effect.ring_radius - x, -as_vector(_X), effect.ring_repeats)
    return _angle(*point.bent_x, y, _Y, PERIOD), along


MAPPINGS: dict[str, Callable[[Point], tuple[Coordinate, Coordinate]]] = {
    "tunnel": _tunnel,
    "sphere": _sphere,
    "planes": _planes,
    "torus": _torus,
}
