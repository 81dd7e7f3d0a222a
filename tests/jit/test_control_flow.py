"""Loops, conditions, whole-number division and subroutines, compiled and run, against Python's own."""

import itertools

import numpy as np
import pytest

from engine3d.jit.calls import subroutine
from engine3d.jit.compiler import load_program
from engine3d.jit.control import Scalar, break_if, continue_if, forever, loop, otherwise, set_bits, when
from engine3d.jit.instances import Instance
from engine3d.jit.memory import fill, reference, span, struct
from engine3d.jit.signals import entry_point

ARGUMENTS = struct(first="i8", second="i8", result="i8")


def compiled(function):
    """Return a function of two whole numbers as machine code."""
    address, _ = load_program("a test", lambda it: fill(it, result=function(it.first, it.second)), [ARGUMENTS])

    def run(first, second=0):
        entry_point(address, 1)((arguments := Instance(ARGUMENTS, first=first, second=second)).address)
        return arguments.read("result")

    return run


def test_whole_numbers_divide_exactly_and_round_down():
    quotient, remainder = compiled(lambda a, b: a // b), compiled(lambda a, b: a % b)
    for a, b in itertools.product((0, 7, -7, 21, -21, 2**60 + 1, -(2**60) - 1), (1, 3, -3, 7, 2**40 + 1)):
        assert (quotient(a, b), remainder(a, b)) == divmod(a, b)
    assert quotient(5, 0) == 5  # any answer will do, but for a trap


def test_else_and_break_count_the_steps_of_the_collatz_sequence():
    def steps(start, _):
        number, count = Scalar(start), Scalar(0)
        for _ in forever():
            break_if(number.value == 1)
            with when(number.value % 2 == 0):
                number.value //= 2
            with otherwise():
                number.value = 3 * number.value + 1
            count.value += 1
        return count.value

    assert list(map(compiled(steps), (1, 6, 27))) == [0, 8, 111]


def test_break_and_continue_belong_to_the_innermost_loop():
    def sum_of_primes(limit, _):
        total = Scalar(0)
        for number in loop(limit, 1, -1):
            has_factor = Scalar(False)
            for factor in loop(2, number):
                has_factor.value = number % factor == 0
                break_if(has_factor.value)
            continue_if(has_factor.value)
            total.value += number
        return total.value

    assert compiled(sum_of_primes)(20) == 2 + 3 + 5 + 7 + 11 + 13 + 17 + 19


def test_else_must_follow_its_if():
    def astray(first, _):
        with when(first > 0):
            pass
        _ = first + 1
        with otherwise():
            pass

    with pytest.raises(SyntaxError, match="right after"):
        compiled(astray)


def test_a_subroutine_is_traced_once_and_can_call_itself():
    traced = []

    @subroutine
    def greatest_divisor(pair):
        traced.append(1)
        result = Scalar(pair[0])
        with when(pair[1] != 0):
            result.value = greatest_divisor((pair[1], pair[0] % pair[1]))
        return result.value

    assert compiled(lambda a, b: greatest_divisor((a, b)) * 100 + greatest_divisor((a + 1, b)))(84, 35) == 705
    assert len(traced) == 1


def test_a_struct_filled_by_name_in_python_is_read_by_name_in_compiled_code():
    inner = struct(flag="u1", weights=("f4", 3))
    outer = struct(bits="i4", own=inner, other=reference(inner), items=span("i2"), result="f8")

    def trace(it):
        it.result = it.own.weights[2] * it.own.flag + it.other.weights[0]
        for place in set_bits(it.bits):
            it.result += it.items[place]

    instance = Instance(outer, items=np.int16([100, 200, 400]), own={"weights": (0, 0, 2.5), "flag": 3}, bits=0b101)
    instance.fill(other=Instance(inner, weights=(20, 0, 0)))
    entry_point(load_program("a test", trace, [outer])[0], 1)(instance.address)
    assert instance.read("result") == 7.5 + 20 + 500
    with pytest.raises(KeyError, match="weight"):
        instance.fill(own={"weight": 1})
