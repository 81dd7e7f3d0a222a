"""Mathematics on lanes. The series are good to about five digits, which is far finer than a pixel shows."""

import math
from collections.abc import Callable, Sequence
from functools import reduce, wraps
from typing import Any

from engine3d.jit.lanes import BOOL, FLOAT, INT, Lanes, Number, intrinsic, lanes, select, unify
from engine3d.jit.machine import is_arm
from engine3d.jit.trace import builder
from engine3d.jit.vectors import Vector, as_vector, map_parts

_TINY = 1e-36

# Chebyshev fits, lowest power first.
_LOG2 = (1.4427004, -0.72119575, 0.47992557, -0.36692577, 0.31689819, -0.20228926)  # log2(1 + x) / x
_EXP2 = (1, 0.69312105, 0.24022349, 0.055921976, 0.0096663685)
_SINE = (6.2831805, -41.339246, 81.408007, -71.60768)  # sin(2πx) / x, in x²
_ARCTANGENT = (
    0.99999923,
    -0.33325678,
    0.1987204,
    -0.13447864,
    0.083126453,
    -0.036360431,
    0.0076483539,
)  # atan(x) / x, in x²


def _part_by_part(function: Callable[..., Lanes]) -> Callable[..., Any]:
    """Let a function of numbers take vectors too."""
    return wraps(function)(lambda *values: map_parts(lambda *parts: function(*map(lanes, parts)), *values))


def _extreme(first: Lanes, second: Lanes, name: str) -> Lanes:
    first, second = unify(first, second)
    if not first.is_float:
        return intrinsic(f"s{name}", first, second)
    if is_arm():  # each form is one instruction on its own processor, and both turn a NaN in `first` into `second`
        return intrinsic(f"{name}num", first, second)
    return select(first > second if name == "max" else first < second, first, second)


@_part_by_part
def maximum(*values: Lanes) -> Lanes:
    """Return the largest of the values."""
    return reduce(lambda first, second: _extreme(first, second, "max"), values)


@_part_by_part
def minimum(*values: Lanes) -> Lanes:
    """Return the smallest of the values."""
    return reduce(lambda first, second: _extreme(first, second, "min"), values)


def clamp(value: Any, low: Any = 0.0, high: Any = 1.0) -> Any:
    """Keep a value from `low` to `high`. NaN becomes `low`."""
    return minimum(maximum(value, low), high)


def where(condition: Number, if_true: Any, if_false: Any) -> Any:
    """Return `if_true` where the condition holds, and `if_false` elsewhere."""
    return map_parts(lambda first, second: select(condition, first, second), if_true, if_false)


@_part_by_part
def mix(start: Lanes, end: Lanes, share: Lanes) -> Lanes:
    """Go from `start`, at share 0, to `end`, at share 1."""
    return start + (end - start) * share


@_part_by_part
def smoothstep(start: Lanes, end: Lanes, value: Lanes) -> Lanes:
    """Rise gently from 0 to 1 as the value goes from `start` to `end`."""
    share: Lanes = clamp((value - start) / (end - start))
    return share * share * (3 - 2 * share)


@_part_by_part
def floor(value: Lanes) -> Lanes:
    """Round down."""
    return value.__floor__()


@_part_by_part
def fract(value: Lanes) -> Lanes:
    """Return what lies above the whole number below."""
    return value - value.__floor__()


@_part_by_part
def sqrt(value: Lanes) -> Lanes:
    """Return the square root."""
    return intrinsic("sqrt", value if value.is_float else value.to(FLOAT))


def nearest_int(value: Lanes, less: Number = 0.0) -> Lanes:
    """Round `value`, less a whole number, to an integer within ±2²². Adding a large number is the quickest way."""
    return (value + (float(3 << 22) - less)).bits_as(INT) - 0x4B400000


def small_float(whole: Lanes) -> Lanes:
    """Turn an integer from 0 to 2²³ into a float, by the same trick."""
    return (whole | 0x4B000000).bits_as(FLOAT) - float(1 << 23)


def series(x: Lanes, coefficients: Sequence[float]) -> Lanes:
    """Return a polynomial, lowest power first, by Horner's rule."""
    return reduce(lambda total, coefficient: total * x + coefficient, coefficients[-2::-1], lanes(coefficients[-1]))


def log2(value: Lanes) -> Lanes:
    """Return the base-2 logarithm of a positive number."""
    bits = value.to(FLOAT).bits_as(INT)
    exponent = (bits - 0x3F3504F3) >> 23  # leaves a factor from √½ to √2, so that log2(1) is exactly 0
    rest = (bits - (exponent << 23)).bits_as(FLOAT) - 1
    return exponent + rest * series(rest, _LOG2)


def exp2(value: Lanes) -> Lanes:
    """Return 2 to a power."""
    value = lanes(clamp(value.to(FLOAT), -125.0, 126.0))
    shifted = value + float(3 << 22)  # see nearest_int
    fraction: Lanes = series(value - (shifted - float(3 << 22)), _EXP2)
    bits: Lanes = fraction.bits_as(INT) + (shifted.bits_as(INT) << 23)
    return bits.bits_as(FLOAT)


@_part_by_part
def log(value: Lanes) -> Lanes:
    """Return the natural logarithm."""
    return log2(value) * math.log(2)


@_part_by_part
def exp(value: Lanes) -> Lanes:
    """Return e to a power."""
    return exp2(value / math.log(2))


def power(base: Lanes, exponent: Number) -> Lanes:
    """Raise to any power. A negative base counts as 0."""
    return exp2(log2(maximum(base, _TINY)) * exponent)


@_part_by_part
def sin(radians: Lanes) -> Lanes:
    """Return the sine of an angle in radians."""
    turns = radians * (0.5 / math.pi)
    turns -= round(turns)
    turns = select(abs(turns) > 0.25, intrinsic("copysign", *unify(0.5, turns)) - turns, turns)
    return turns * series(turns * turns, _SINE)


def cos(radians: Any) -> Any:
    """Return the cosine of an angle in radians."""
    return sin(map_parts(lambda angle: angle + math.pi / 2, radians))


@_part_by_part
def atan2(y: Lanes, x: Lanes) -> Lanes:
    """Return the angle of the point (x, y) in radians, from -π to π."""
    slope = minimum(abs(x), abs(y)) / maximum(abs(x), abs(y), _TINY)
    angle = slope * series(slope * slope, _ARCTANGENT)
    angle = select(abs(y) > abs(x), math.pi / 2 - angle, angle)
    angle = select(x < 0, math.pi - angle, angle)
    return select(y < 0, -angle, angle)


def dot(first: Any, second: Any) -> Lanes:
    """Return the dot product of two vectors."""
    product = as_vector(first) * as_vector(second)
    return product.x + product.y + product.z


def cross(first: Any, second: Any) -> Vector:
    """Return the cross product of two vectors."""
    a, b = as_vector(first), as_vector(second)
    return Vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


def length(vector: Any) -> Lanes:
    """Return the length of a vector."""
    return intrinsic("sqrt", dot(vector, vector).to(FLOAT))


def inverse_length(vector: Any) -> Lanes:
    """Return 1 over the length of a vector: large, but finite, for a zero vector."""
    x, y, z = as_vector(vector)
    root = intrinsic("sqrt", x * x + _TINY + y * y + z * z, flags=("fast",))
    return Lanes(builder().fdiv(unify(1.0, root)[0].value, root.value, flags=("fast",)))


def normalize(vector: Any) -> Vector:
    """Scale a vector to length 1."""
    return as_vector(vector) * inverse_length(vector)


def reflect(direction: Any, normal: Any) -> Vector:
    """Return the way that `direction` goes on after bouncing off a surface."""
    return as_vector(direction) - as_vector(normal) * (2 * dot(direction, normal))


def lowest_bit(bits: Lanes) -> Lanes:
    """Return the place of the lowest bit that is set. At least one must be."""
    return intrinsic("cttz", bits, extra=[BOOL(1)])
