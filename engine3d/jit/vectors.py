"""Three traced numbers that act as one: a point, a direction or a colour."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from engine3d.jit.lanes import Lanes, Number, lanes


class Vector:
    """(x, y, z), or (r, g, b). Arithmetic goes part by part, with a number, a tuple or another `Vector`."""

    __array_ufunc__ = None

    def __init__(self, x: Number, y: Number, z: Number) -> None:
        self.x, self.y, self.z = lanes(x), lanes(y), lanes(z)
        self.r, self.g, self.b = self.x, self.y, self.z

    def __iter__(self) -> Iterator[Lanes]:
        return iter((self.x, self.y, self.z))

    def __getitem__(self, index: int) -> Lanes:
        return (self.x, self.y, self.z)[index]

    def __add__(self, other: object) -> "Vector":
        return Vector(*map(operator.add, self, as_vector(other)))

    def __sub__(self, other: object) -> "Vector":
        return Vector(*map(operator.sub, self, as_vector(other)))

    def __rsub__(self, other: object) -> "Vector":
        return Vector(*map(operator.sub, as_vector(other), self))

    def __mul__(self, other: object) -> "Vector":
        return Vector(*map(operator.mul, self, as_vector(other)))

    def __truediv__(self, other: object) -> "Vector":
        return Vector(*map(operator.truediv, self, as_vector(other)))

    def __rtruediv__(self, other: object) -> "Vector":
        return Vector(*map(operator.truediv, as_vector(other), self))

    def __floordiv__(self, other: object) -> "Vector":
        return Vector(*map(operator.floordiv, self, as_vector(other)))

    def __mod__(self, other: object) -> "Vector":
        return Vector(*map(operator.mod, self, as_vector(other)))

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, exponent: Number) -> "Vector":
        return Vector(*(part**exponent for part in self))

    def __neg__(self) -> "Vector":
        return 0 - self

    def __abs__(self) -> "Vector":
        return Vector(*map(abs, self))

    def __bool__(self) -> bool:
        raise TypeError("a vector is neither true nor false: test one of its parts")

    def __repr__(self) -> str:
        return "<a vector for each pixel>"


def is_triple(value: object) -> bool:
    """Tell whether a value stands for a `Vector`."""
    return isinstance(value, Vector) or (isinstance(value, tuple | list | np.ndarray) and len(value) == 3)


def as_vector(value: Any) -> Vector:
    """Return three numbers as a `Vector`; a single number goes into all three parts."""
    if isinstance(value, Vector):
        return value
    return Vector(*value) if is_triple(value) else Vector(value, value, value)


def map_parts(function: Callable[..., Any], *values: Any) -> Any:
    """Apply a function to the matching numbers of values that are numbers, vectors or tuples of those."""
    if any(map(is_triple, values)) and not any(isinstance(value, tuple) and _is_nested(value) for value in values):
        return Vector(*map(function, *map(as_vector, values)))
    if isinstance(values[0], tuple):
        return tuple(map_parts(function, *parts) for parts in zip(*values, strict=True))
    return function(*values)


def _is_nested(value: tuple[Any, ...]) -> bool:
    return len(value) != 3 or any(isinstance(part, Vector | tuple) for part in value)


def parts_of(value: Any) -> list[Lanes]:
    """Return the numbers in a value, in the order that `map_parts` visits them."""
    parts: list[Lanes] = []

    def note(part: Number) -> Number:
        parts.append(lanes(part))
        return part

    map_parts(note, value)
    return parts
