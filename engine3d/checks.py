"""Checks for values that users give. Each returns the value in its stored form, or raises and says what is wrong.

Programs set thousands of values for a frame, so most checks start with a fast path for what is usual and right.
"""

import math
import numbers
from collections.abc import Callable, Mapping, Set
from math import hypot
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike

from engine3d.maths import quaternions
from engine3d.maths.arrays import Floats, Vec3, Vector
from engine3d.maths.transforms import decompose, has_shear, mirrors

T = TypeVar("T")
ColorLike: TypeAlias = str | float | Vector
Quaternion: TypeAlias = tuple[float, float, float, float]

LARGEST = 1e100  # far beyond any scene, and small enough that products stay finite
ROUNDING = 1e-3  # allowed in a matrix, since data sets print theirs to as few as four decimals
_NUMBERS, _FLAGS = (float, int, np.number), (bool, np.bool_)
_PLAIN_SEQUENCES = (list, tuple)
_NO_QUATERNION = (math.nan,) * 4  # fails the fast path's test
_NOT_VECTORS = (str, bytes, Set, Mapping)


def number(value: float) -> float:
    """A finite real number."""
    if isinstance(value, float) and -LARGEST <= value <= LARGEST:
        return float(value)
    if not isinstance(value, float | int | numbers.Real):
        raise TypeError(f"must be a number, not {value!r}")
    if not abs(value) <= LARGEST if isinstance(value, int) else not abs(float(value)) <= LARGEST:
        raise ValueError(f"must be a finite number, not {value!r}")
    return float(value)


def between(low: float, high: float = math.inf, *, ends: bool = True) -> Callable[[float], float]:
    """Return a check for a number from `low` to `high`; without `ends`, the limits themselves are refused."""
    least, most = float(max(low, -LARGEST)), float(min(high, LARGEST))

    def check(value: float) -> float:
        if type(value) is float and least < value < most:
            return value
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
    within, most = between(low, high), min(high, LARGEST)

    def check(value: int) -> int:
        if type(value) is int and low <= value <= most:
            return value
        if not isinstance(value, int | np.integer):
            raise TypeError(f"must be a whole number, not {value!r}")
        within(value)
        return int(value)

    return check


def numbers_of(value: Vector, *lengths: int) -> tuple[float, ...]:
    """A sequence of finite numbers, of one of the given lengths."""
    if type(value) is tuple and len(value) in lengths:
        return tuple(map(number, value))
    if isinstance(value, np.ndarray) and value.ndim > 1:
        raise ValueError(f"must be {' or '.join(map(str, lengths))} numbers, not an array of shape {value.shape}")
    items = value.tolist() if isinstance(value, np.ndarray) else value
    ordered = isinstance(items, tuple | list) or (hasattr(items, "__len__") and not isinstance(items, _NOT_VECTORS))
    if not ordered or len(items) not in lengths:
        raise ValueError(f"must be {' or '.join(map(str, lengths))} numbers, not {value!r}")
    return tuple(map(number, items))


def one_or_each(value: float | Vector, length: int) -> tuple[float, ...]:
    """`length` finite numbers, or one that stands for them all."""
    return (number(value),) * length if isinstance(value, _NUMBERS) else numbers_of(value, length)


def vector(value: Vector) -> Vec3:
    """Three finite numbers."""
    items = value.tolist() if type(value) is ndarray else value
    if type(items) in _PLAIN_SEQUENCES and len(items) == 3:
        x, y, z = items
        if isinstance(x, float) and isinstance(y, float) and isinstance(z, float) and hypot(x, y, z) < LARGEST:
            return float(x), float(y), float(z)
    x, y, z = numbers_of(value, 3)
    return x, y, z


def direction(value: Vector) -> Vec3:
    """Three finite numbers, not all zero."""
    if not any(checked := vector(value)):
        raise ValueError("must not be (0, 0, 0)")
    return checked


def scale(value: float | Vector) -> Vec3:
    """One factor for all three axes, or one for each."""
    if isinstance(value, _NUMBERS):
        return (factor := number(value)), factor, factor
    return vector(value)


def rotation(value: Any) -> Quaternion:
    """Angles (x, y, z) in degrees, a quaternion (w, x, y, z) or a 3 × 3 matrix, as a unit quaternion."""
    parts = value.tolist() if type(value) is ndarray else value
    w, x, y, z = parts if type(parts) in _PLAIN_SEQUENCES and len(parts) == 4 else _NO_QUATERNION
    if not (type(w) is type(x) is type(y) is type(z) is float and (length := hypot(w, x, y, z)) < LARGEST):
        is_nested = type(parts) in _PLAIN_SEQUENCES and any(hasattr(row, "__len__") for row in parts)
        is_matrix = is_nested or hasattr(value, "as_matrix")
        parts = quaternions.from_matrix(turn(value)).tolist() if is_matrix else numbers_of(value, 3, 4)
        w, x, y, z = quaternions.from_one_set_of_angles(*parts) if len(parts) == 3 else parts
        length = hypot(w, x, y, z)
    if length == 0:
        raise ValueError("must not be the zero quaternion")
    # Dividing again would change the last bits of a rotation each time that it is saved and loaded.
    return (w, x, y, z) if abs(length - 1) < 1e-12 else (w / length, x / length, y / length, z / length)


def turn(value: ArrayLike) -> Floats:
    """A 3 × 3 rotation matrix. One that is slightly off by rounding gives the nearest true one."""
    matrix = _matrix(value, 3)
    if mirrors(matrix) or not np.allclose(matrix @ matrix.T, np.eye(3), rtol=0, atol=ROUNDING):
        raise ValueError("must only turn, but this matrix scales, shears or mirrors too, or is rounded too far")
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ right)


def weights(value: float | Vector) -> tuple[float, ...]:
    """Any number of finite numbers. A lone one needs no brackets."""
    if isinstance(value, _NUMBERS):
        return (number(value),)
    if not hasattr(value, "__len__") or isinstance(value, _NOT_VECTORS):
        raise TypeError(f"must be a list of numbers, not {value!r}")
    return numbers_of(value, len(value))


def affine(value: ArrayLike) -> Floats:
    """4 × 4 matrices of finite numbers that act on column vectors, with no perspective."""
    matrices = np.array(value, np.float64)
    if matrices.shape[-2:] != (4, 4) or not (np.abs(matrices) <= LARGEST).all():
        raise ValueError("must be 4 × 4 finite numbers")
    if (np.abs(matrices[..., 3, :] - (0, 0, 0, 1)) > 1e-5).any():
        raise ValueError("must end in the row (0, 0, 0, 1), with the move in the last column: transpose it?")
    matrices[..., 3, :] = 0, 0, 0, 1
    return matrices


def unsheared(value: ArrayLike) -> Floats:
    """One `affine` matrix that scales, turns and moves, and does no more."""
    if has_shear(matrix := affine(_matrix(value, 4)), ROUNDING):
        raise ValueError("shears, or is rounded too far. To stretch a turned object, put it in a group and scale that")
    return matrix


def view_matrix(value: ArrayLike) -> tuple[Floats, Floats]:
    """The `unsheared` matrix of a camera or a light, as its position and its axes: right, up and forward."""
    position, turned, stretch = decompose(unsheared(value))
    if stretch.min() <= 0:
        raise ValueError("must not mirror or flatten: X is right and Y is up, and the view is along -Z")
    return position, quaternions.to_matrix(turned).T * [[1], [1], [-1]]


def _matrix(value: ArrayLike, side: int) -> Floats:
    wanted = f"must be {side} × {side} finite numbers"
    if hasattr(value, "as_matrix"):  # SciPy's rotations and rigid transforms
        raise TypeError(f"{wanted}, not a {type(value).__name__}: give its as_matrix()")
    try:
        matrix = np.array(value, np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{wanted}, not {value!r}") from None
    if matrix.shape != (side, side):
        raise ValueError(f"{wanted}, not of shape {matrix.shape}")
    if not (np.abs(matrix) <= LARGEST).all():
        raise ValueError(f"{wanted}, not {matrix.tolist()}")
    return matrix


def color(value: ColorLike) -> Vec3:
    """A CSS name, a hex string, a grey level or (red, green, blue), each from 0 to 1."""
    if isinstance(value, str):
        from PIL import ImageColor

        try:
            levels = ImageColor.getrgb(value)
        except ValueError:
            raise ValueError(f"must be a CSS colour name or a hex string, not {value!r}") from None
        if levels[3:] not in ((), (255,)):
            raise ValueError(f"must be an opaque colour, not {value!r}")
        value = levels[0] / 255, levels[1] / 255, levels[2] / 255
    checked = red, green, blue = vector(value) if type(value) is tuple else scale(value)
    if not (0.0 <= red <= 1.0 and 0.0 <= green <= 1.0 and 0.0 <= blue <= 1.0):
        raise ValueError(f"must have parts from 0 to 1, not {value!r}")
    return checked


def flag(value: bool) -> bool:
    """True or False."""
    if not isinstance(value, _FLAGS):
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
        raise complaint(name, error) from None


def complaint(name: str, error: TypeError | ValueError) -> TypeError | ValueError:
    """Return the error that a check raised, with `name` at its start."""
    return (TypeError if isinstance(error, TypeError) else ValueError)(f"{name} {error}")
