"""Checks for values that users give. Each returns the value in its stored form, or raises and says what is wrong."""

import math
import numbers
from collections.abc import Callable, Mapping, Set
from typing import Any, TypeAlias, TypeVar

import numpy as np

from engine3d.maths import quaternions
from engine3d.maths.arrays import Vec3, Vector

T = TypeVar("T")
ColorLike: TypeAlias = str | float | Vector
Quaternion: TypeAlias = tuple[float, float, float, float]

LARGEST = 1e100  # far beyond any scene, and small enough that products stay finite
_NOT_VECTORS = (str, bytes, Set, Mapping)


def number(value: float) -> float:
    """A finite real number."""
    if type(value) is float and -LARGEST <= value <= LARGEST:  # by far the most usual, and a frame checks dozens
        return value
    if not isinstance(value, float | int | numbers.Real):
        raise TypeError(f"must be a number, not {value!r}")
    if not abs(value) <= LARGEST if isinstance(value, int) else not abs(float(value)) <= LARGEST:
        raise ValueError(f"must be a finite number, not {value!r}")
    return float(value)


def between(low: float, high: float = math.inf, *, ends: bool = True) -> Callable[[float], float]:
    """Return a check for a number from `low` to `high`; without `ends`, the limits themselves are refused."""

    def check(value: float) -> float:
        checked = number(value)
        if not (low <= checked <= high if ends else low < checked < high):
            floor = f"at least {low:.10g}" if ends else f"above {low:.10g}"
            ceiling = "" if high == math.inf else f" and at most {high:.10g}" if ends else f" and below {high:.10g}"
            raise ValueError(f"must be {floor}{ceiling}, not {value!r}")
        return checked

    return check


fraction = between(0, 1)
positive = between(0, ends=False)
not_negative = between(0)


def whole(low: int, high: float = math.inf) -> Callable[[int], int]:
    """Return a check for a whole number from `low` to `high`."""
    within = between(low, high)

    def check(value: int) -> int:
        if not isinstance(value, int | np.integer):
            raise TypeError(f"must be a whole number, not {value!r}")
        within(value)
        return int(value)

    return check


def numbers_of(value: Vector, *lengths: int) -> tuple[float, ...]:
    """A sequence of finite numbers, of one of the given lengths."""
    if type(value) is tuple and len(value) in lengths:
        return tuple(map(number, value))
    items = value.tolist() if isinstance(value, np.ndarray) else value
    ordered = isinstance(items, tuple | list) or (hasattr(items, "__len__") and not isinstance(items, _NOT_VECTORS))
    if not ordered or len(items) not in lengths:
        raise ValueError(f"must be {' or '.join(map(str, lengths))} numbers, not {value!r}")
    return tuple(map(number, items))


def one_or_each(value: float | Vector, length: int) -> tuple[float, ...]:
    """`length` finite numbers, or one that stands for them all."""
    return (number(value),) * length if isinstance(value, float | int | np.number) else numbers_of(value, length)


def vector(value: Vector) -> Vec3:
    """Three finite numbers."""
    x, y, z = numbers_of(value, 3)
    return x, y, z


def direction(value: Vector) -> Vec3:
    """Three finite numbers, not all zero."""
    if not any(checked := vector(value)):
        raise ValueError("must not be (0, 0, 0)")
    return checked


def scale(value: float | Vector) -> Vec3:
    """One factor for all three axes, or one for each."""
    x, y, z = one_or_each(value, 3)
    return x, y, z


def rotation(value: Vector) -> Quaternion:
    """Angles (x, y, z) in degrees or a quaternion (w, x, y, z), as a unit quaternion."""
    parts = numbers_of(value, 3, 4)
    w, x, y, z = quaternions.from_angles(parts).tolist() if len(parts) == 3 else parts
    if (length := math.hypot(w, x, y, z)) == 0:
        raise ValueError("must not be the zero quaternion")
    # Dividing again would change the last bits of a rotation each time that it is saved and loaded.
    return (w, x, y, z) if abs(length - 1) < 1e-12 else (w / length, x / length, y / length, z / length)


def color(value: ColorLike) -> Vec3:
    """A CSS name, a hex string, a grey level or (red, green, blue), each from 0 to 1."""
    if isinstance(value, str):
        from PIL import ImageColor

        try:
            red, green, blue, *alpha = ImageColor.getrgb(value)
        except ValueError:
            raise ValueError(f"must be a CSS colour name or a hex string, not {value!r}") from None
        if alpha not in ([], [255]):
            raise ValueError(f"must be an opaque colour, not {value!r}")
        value = red / 255, green / 255, blue / 255
    checked = scale(value)
    if not 0 <= min(checked) <= max(checked) <= 1:
        raise ValueError(f"must have parts from 0 to 1, not {value!r}")
    return checked


def flag(value: bool) -> bool:
    """True or False."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"must be True or False, not {value!r}")
    return bool(value)


def instance_of(kind: type[T]) -> Callable[[T], T]:
    """Return a check for values of one class."""

    def check(value: T) -> T:
        if not isinstance(value, kind):
            article = "an" if kind.__name__[0] in "AEIOUaeiou" else "a"
            raise TypeError(f"must be {article} {kind.__name__}, not {type(value).__name__}")
        return value

    return check


text = instance_of(str)


def mode_name(value: str) -> str:
    """The name of a shading mode, in lower case. Whether it is registered matters only when it is drawn."""
    if not text(value):
        raise ValueError("must not be empty")
    return value.lower()


def one_of(*choices: str) -> Callable[[str], str]:
    """Return a check for one of a few words."""

    def check(value: str) -> str:
        if not isinstance(value, str) or value not in choices:
            raise ValueError(f"must be {' or '.join(map(repr, choices))}, not {value!r}")
        return value

    return check


def optional(check: Callable[[Any], T]) -> Callable[[Any], T | None]:
    """Return `check`, letting None through."""
    return lambda value: None if value is None else check(value)


def named(name: str, check: Callable[[Any], T], value: object) -> T:
    """Run a check, putting `name` at the start of its complaint."""
    try:
        return check(value)
    except (TypeError, ValueError) as error:
        raise (TypeError if isinstance(error, TypeError) else ValueError)(f"{name} {error}") from None
