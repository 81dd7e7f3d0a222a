"""The mathematics on lanes, compiled and run, against numpy."""

import ctypes
import operator

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d.jit import functions as f
from engine3d.jit.addresses import address_of
from engine3d.jit.compiler import load_program
from engine3d.jit.control import Sum, every_branch, loop
from engine3d.jit.lanes import INT
from engine3d.jit.memory import each_lane, span, struct
from engine3d.jit.pixels import mix_split, pack, split, unpack, unsplit
from engine3d.jit.trace import widened
from engine3d.jit.vectors import Vector, parts_of

COUNT = 1024
ARRAYS = struct(inputs=span("f4"), outputs=span("f4"))
RANDOM = np.random.default_rng(0)
SIGNED, OTHER, THIRD = RANDOM.uniform(-10, 10, (3, COUNT)).astype("f4")
POSITIVE = (10 ** RANDOM.uniform(-20, 20, COUNT)).astype("f4")
SHARES = RANDOM.random(COUNT, "f4")
FIRST, SECOND = RANDOM.normal(size=(2, 3, COUNT)).astype("f4")


@pytest.fixture(params=[8, 16], ids=lambda count: f"{count} lanes")
def run(request):
    """Return a function that compiles `function` and runs it over rows of numbers. Its results come back as rows."""

    def run(function, *rows, with_span=False):
        def trace(arrays):
            with widened(request.param):
                for start in loop(0, COUNT, request.param):
                    values = [arrays.inputs.load(row * COUNT + start) for row in range(len(rows))]
                    results = parts_of(every_branch(lambda: function(*[arrays.inputs] * with_span, *values)))  # noqa: B023
                    for row, result in enumerate(results):
                        arrays.outputs.store(row * COUNT + start, result)
            return len(results)

        address, count = load_program("a test", trace, [ARRAYS])
        inputs, outputs = np.array([np.resize(row, COUNT) for row in rows], "f4"), np.empty((count, COUNT), "f4")
        arrays = np.array([(address_of(inputs), address_of(outputs))], ARRAYS)
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(address)(arrays.ctypes.data)
        return outputs.squeeze()

    return run


def test_operators_act_as_pythons_do(run):
    names = "add", "sub", "mul", "truediv", "floordiv", "mod", "lt", "le", "gt", "ge", "eq", "ne"
    operations = [getattr(operator, name) for name in names]

    def all_of(a, b):
        return tuple(each(*pair) for each in operations for pair in ((a, b), (a, 3), (2.5, b)))

    whole = SIGNED.round()
    assert_allclose(run(all_of, whole, OTHER), all_of(whole.astype(float), OTHER.astype(float)), rtol=1e-6, atol=2e-6)


def test_rounding_and_extremes_are_exact(run):
    def all_of(a, b):
        return f.floor(a), f.fract(a), round(a), abs(a), -a, f.minimum(a, b, 2), f.maximum(a, b), f.clamp(a, -1, 3)

    a, b = SIGNED, OTHER
    expected = (
        np.floor(a),
        a % 1,
        a.round(),
        abs(a),
        -a,
        np.minimum(a, b).clip(None, 2),
        np.maximum(a, b),
        a.clip(-1, 3),
    )
    assert_array_equal(run(all_of, a, b), expected)


def test_clamp_turns_nan_into_its_lower_limit(run):
    assert run(lambda a: f.clamp(a, 2, 3), [np.nan, np.inf, -np.inf])[:3].tolist() == [2, 3, 2]


@pytest.mark.parametrize(
    ("ours", "numpys", "values", "tolerance"),
    [
        (f.sin, np.sin, SIGNED * 3, {"atol": 2e-5}),
        (f.cos, np.cos, SIGNED * 3, {"atol": 2e-5}),
        (f.exp, np.exp, SIGNED * 5, {"rtol": 2e-5}),
        (f.log, np.log, POSITIVE, {"atol": 2e-5}),
        (f.sqrt, np.sqrt, POSITIVE, {"rtol": 2e-7}),
        (lambda a: a**2.2, lambda a: a**2.2, SHARES, {"rtol": 5e-5}),
        (lambda a: a**-1.5, lambda a: a**-1.5, SHARES, {"rtol": 5e-5}),
        (lambda a: a**7, lambda a: a**7, SIGNED, {"rtol": 1e-6}),
        (lambda a: a**-2, lambda a: a**-2.0, SIGNED, {"rtol": 5e-5}),
        (lambda a: a**0, lambda a: a**0, SIGNED, {}),
        (lambda a: 3**a, lambda a: 3**a, SIGNED, {"rtol": 1e-4}),
    ],
    ids=["sin", "cos", "exp", "log", "sqrt", "**2.2", "**-1.5", "**7", "**-2", "**0", "3**"],
)
def test_a_function_is_good_to_about_five_digits(run, ours, numpys, values, tolerance):
    assert_allclose(run(ours, values), numpys(values.astype(float)), **tolerance)


def test_atan2_is_right_in_every_quadrant_and_on_the_axes(run):
    y, x = np.append([0, 1, 0, -1, 0], SIGNED[5:]), np.append([1, 0, -1, 0, 0], OTHER[5:])
    assert_allclose(run(f.atan2, y, x), np.arctan2(y, x), atol=2e-6)


def test_mix_smoothstep_and_where(run):
    t = ((SIGNED + 2) / 7).clip(0, 1)
    results = run(
        lambda a, b, s: (f.mix(a, b, s), f.smoothstep(-2, 5, a), f.where((a > 0) & ~(b > 0), a, 7)),
        SIGNED,
        OTHER,
        SHARES,
    )
    expected = SIGNED + (OTHER - SIGNED) * SHARES, t * t * (3 - 2 * t), np.where((SIGNED > 0) & (OTHER <= 0), SIGNED, 7)
    assert_allclose(results, expected, atol=1e-5)


def test_vectors_act_as_numpys_do(run):
    def all_of(*parts):
        a, b = Vector(*parts[:3]), Vector(*parts[3:])
        return f.dot(a, b), f.length(a), f.cross(a, b), f.normalize(a), f.reflect(a, b), (1, 2, 3) - a * 2 / (b * b + 1)

    a, b = FIRST, SECOND
    dot, length = (a * b).sum(axis=0), np.linalg.norm(a, axis=0)
    expected = dot, length, np.cross(a, b, axis=0), a / length, a - 2 * dot * b, [[1], [2], [3]] - a * 2 / (b * b + 1)
    assert_allclose(run(all_of, *a, *b), np.vstack(expected), rtol=2e-5, atol=1e-5)


def test_a_zero_vector_normalises_to_zero(run):
    assert not run(lambda a: f.normalize((a, a, a)), [0]).any()


def test_pythons_ifs_are_taken_lane_by_lane(run):
    def branchy(a, b, c):
        if a > 0 and not b > 0:
            return max(a, c)
        return 1.5 if -3 < c < 3 else min(b, c)

    assert_array_equal(run(branchy, SIGNED, OTHER, THIRD), list(map(branchy, SIGNED, OTHER, THIRD)))


@pytest.mark.parametrize("stop", [0, 5])
def test_a_sum_over_a_loop_starts_from_zero_each_time(run, stop):
    def series(a):
        total = Sum()
        for index in loop(0, stop):
            total.add(a * index)
        return total.result()

    assert_allclose(run(series, SIGNED), SIGNED * sum(range(stop)), rtol=1e-6)


def test_gathers_read_each_lanes_own_place(run):
    def gathers(numbers, _, places):
        places = places.to(INT)
        return numbers[places], *numbers.gather_pairs(places), *numbers.gather_fours(each_lane(places))

    places = np.random.default_rng(1).integers(0, COUNT - 3, COUNT)
    expected = [SIGNED[places + step] for step in (0, 0, 1, 0, 1, 2, 3)]
    assert_array_equal(run(gathers, SIGNED, places, with_span=True), expected)


def test_colours_are_packed_to_the_nearest_byte_and_mixed_to_within_one(run):
    def packed_and_mixed(a, b, share):
        first, second = pack(Vector(a, b, 1 - a), b), pack(Vector(b, a, 0.0), 1.0)
        return unpack(first), unsplit(mix_split(split(first), split(second), share.to(INT)))

    a, b, share = SIGNED / 8, SHARES, np.arange(COUNT) % 129
    first, second = (np.rint(255 * np.clip(each, 0, 1)) for each in ([a, b, 1 - a, b], [b, a, 0 * a, 1 + 0 * a]))
    results = 255 * run(packed_and_mixed, a, b, share)
    assert_allclose(results[:4], first, atol=1e-3)
    assert_allclose(results[4:], first + (second - first) * share / 128, atol=0.501)
