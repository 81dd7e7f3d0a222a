import math
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine3d.fixed import Q16_16, Q23_9

both_formats = pytest.mark.parametrize("fixed", [Q16_16, Q23_9], ids=lambda fixed: fixed.name)
TOP = 2**31 - 1


def nearest(numerator, denominator):
    return math.floor(Fraction(numerator, denominator) + Fraction(1, 2))


def test_conversion_uses_the_classic_units():
    assert Q16_16.from_float([1, -0.5, -32768]).tolist() == [0x10000, -0x8000, -(2**31)]
    assert Q23_9.from_float([1, 0.0029, 0.003]).tolist() == [512, 1, 2]
    assert Q23_9.to_float(TOP) == 4194304 - 1 / 512
    assert Q23_9.convert([768, -1], Q16_16).tolist() == [0x18000, -128]
    assert Q16_16.convert([63, 64], Q23_9).tolist() == [0, 1]


@both_formats
def test_arithmetic_is_the_exact_answer_rounded_once(fixed):
    a, b = np.random.default_rng(1).integers(-(2**19), 2**19, (2, 300, 3), np.int32)
    b[np.abs(b) < 32] = 32  # so that every quotient fits
    pairs = list(zip(a.tolist(), b.tolist(), strict=True))
    one = fixed.one

    assert fixed.multiply(a, b)[:, 0].tolist() == [nearest(p[0] * q[0], one) for p, q in pairs]
    assert fixed.divide(a, b)[:, 0].tolist() == [nearest(p[0] * one, q[0]) for p, q in pairs]
    assert fixed.dot(a, b).tolist() == [nearest(p[0] * q[0] + p[1] * q[1] + p[2] * q[2], one) for p, q in pairs]
    assert fixed.cross(a, b)[:, 2].tolist() == [nearest(p[0] * q[1] - p[1] * q[0], one) for p, q in pairs]
    assert fixed.multiply(3 * one, -one // 2).dtype == np.int32


@both_formats
def test_huge_terms_may_cancel(fixed):
    assert fixed.dot([TOP, TOP, fixed.one], [TOP, -TOP, 7]) == 7
    assert_array_equal(fixed.cross([TOP] * 3, [TOP] * 3), 0)


@both_formats
@pytest.mark.parametrize(
    "work",
    [
        lambda fixed: fixed.from_float(2**31 / fixed.one),
        lambda fixed: fixed.from_float([0, -np.inf]),
        lambda fixed: fixed.from_float(1e308),
        lambda fixed: fixed.to_float(2**31),
        lambda fixed: fixed.multiply(TOP, fixed.one + 1),
        lambda fixed: fixed.divide(-(2**31), -fixed.one),
        lambda fixed: fixed.dot([-(2**31)] * 4, [-(2**31)] * 4),
        lambda fixed: fixed.cross([TOP, -TOP, 0], [TOP, TOP, 0]),
        lambda fixed: Q23_9.convert(TOP, Q16_16),
    ],
)
def test_overflow_raises(fixed, work):
    with pytest.raises(OverflowError, match="does not fit"):
        work(fixed)


def test_what_has_no_answer_is_refused():
    with pytest.raises(ZeroDivisionError):
        Q16_16.divide([1, 2], [1, 0])
    with pytest.raises(ValueError, match="NaN"):
        Q16_16.from_float(np.nan)
    with pytest.raises(TypeError, match="from_float"):
        Q16_16.multiply(1.5, 2)
    with pytest.raises(TypeError, match="whole"):
        Q16_16.sin(0.5)
    for product in (Q16_16.dot, Q16_16.cross):
        with pytest.raises(ValueError, match="shapes"):
            product([1, 2, 3], [1])


@both_formats
def test_the_table_gives_sine_and_cosine_of_any_whole_degree(fixed):
    degrees = np.arange(-800, 800)

    assert np.abs(fixed.sin(degrees) - np.sin(np.radians(degrees)) * fixed.one).max() <= 0.5
    assert np.abs(fixed.cos(degrees) - np.cos(np.radians(degrees)) * fixed.one).max() <= 0.5
    assert fixed.cos(np.uint8(240)) == -fixed.one // 2
