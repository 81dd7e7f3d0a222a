"""Fixed-point arithmetic on arrays of 32-bit whole numbers: `Q16_16` for interpolation, `Q23_9` for general work.

Results are rounded to the nearest step, halves upwards. One that does not fit raises `OverflowError`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine3d.maths.arrays import Floats, Ints, frozen

_LOWEST, _HIGHEST = -(1 << 31), (1 << 31) - 1


@dataclass(frozen=True)
class FixedPoint:
    """A format in which the int32 `n` stands for `n / 2**fraction_bits`. Arguments broadcast, as in numpy."""

    fraction_bits: int

    @property
    def name(self) -> str:
        """The bits before and after the point, such as "16.16"."""
        return f"{32 - self.fraction_bits}.{self.fraction_bits}"

    @property
    def one(self) -> int:
        """The whole number that stands for 1."""
        return 1 << self.fraction_bits

    def from_float(self, values: ArrayLike) -> Ints:
        """Return the fixed-point numbers nearest to `values`."""
        floats = np.asarray(values, np.float64)
        if np.isnan(floats).any():
            raise ValueError("NaN has no fixed-point value")
        with np.errstate(over="ignore"):
            return self._fitted(np.floor(floats * self.one + 0.5))

    def to_float(self, values: ArrayLike) -> Floats:
        """Return the exact float64 values."""
        return self._widened(values) / self.one

    def convert(self, values: ArrayLike, to: "FixedPoint") -> Ints:
        """Return numbers of this format in the format `to`."""
        return to.from_float(self.to_float(values))

    def multiply(self, a: ArrayLike, b: ArrayLike) -> Ints:
        """Return a × b."""
        return self._rounded_sum((self._widened(a) * self._widened(b))[..., None])

    def divide(self, a: ArrayLike, b: ArrayLike) -> Ints:
        """Return a / b. A zero in `b` raises `ZeroDivisionError`."""
        divisor = self._widened(b)
        if not divisor.all():
            raise ZeroDivisionError("fixed-point division by zero")
        return self._fitted((2 * self.one * self._widened(a) + divisor) // (2 * divisor))

    def dot(self, a: ArrayLike, b: ArrayLike) -> Ints:
        """Return the dot product along the last axis, rounded once. Only the result has to fit, not each term."""
        left, right = self._widened(a), self._widened(b)
        if not left.ndim or left.shape[-1:] != right.shape[-1:]:
            raise ValueError(f"a dot product takes vectors of one length, not shapes {left.shape} and {right.shape}")
        return self._rounded_sum(left * right)

    def cross(self, a: ArrayLike, b: ArrayLike) -> Ints:
        """Return the right-handed cross product of (..., 3) vectors, rounded once."""
        left, right = self._widened(a), self._widened(b)
        if not left.shape[-1:] == right.shape[-1:] == (3,):
            raise ValueError(f"a cross product takes vectors of 3 numbers, not shapes {left.shape} and {right.shape}")
        return self._rounded_sum(np.cross(left, right)[..., None])

    @cached_property
    def sine_table(self) -> Ints:
        """The sines of 0, 1, ... 359 degrees."""
        return frozen(self.from_float(np.sin(np.radians(np.arange(360)))))

    def sin(self, degrees: ArrayLike) -> Ints:
        """Return the sine of any whole number of degrees, from the table."""
        return self.sine_table.take(_within_a_turn(degrees))

    def cos(self, degrees: ArrayLike) -> Ints:
        """Return the cosine of any whole number of degrees, from the table."""
        return self.sin(_within_a_turn(degrees) + 90)

    def _widened(self, values: ArrayLike) -> Ints:
        return self._fitted(_whole(values, "fixed-point values are whole numbers (see from_float)")).astype(np.int64)

    def _rounded_sum(self, products: Ints) -> Ints:
        # Summed in two parts, since a few products can overflow even 64 bits.
        steps, rests = (part.sum(axis=-1) for part in np.divmod(products, self.one))
        return self._fitted(steps + (rests + self.one // 2) // self.one)

    def _fitted(self, values: NDArray[Any]) -> Ints:
        for extreme in (values.min(initial=0).item(), values.max(initial=0).item()):
            if not _LOWEST <= extreme <= _HIGHEST:
                reach = -_LOWEST // self.one
                raise OverflowError(f"{extreme / self.one:.12g} does not fit {self.name} fixed point, within ±{reach}")
        return values.astype(np.int32)


def _whole(values: ArrayLike, rule: str) -> Ints:
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{rule}, not {array.dtype}")
    return array if array.size else array.astype(np.int32)


def _within_a_turn(degrees: ArrayLike) -> Ints:
    return (_whole(degrees, "degrees must be whole numbers") % np.uint16(360)).astype(np.intp)


Q16_16 = FixedPoint(16)
"""Steps of 1/65536, from -32768 to just below 32768."""
Q23_9 = FixedPoint(9)
"""Steps of 1/512, from -4194304 to just below 4194304."""
