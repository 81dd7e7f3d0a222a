"""Loops and conditions that run in the compiled code. Python's own run once, while it is being traced."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from llvmlite import ir

from engine3d.jit.functions import lowest_bit, where
from engine3d.jit.lanes import INT, LONG, Lanes, Number, decide, lanes
from engine3d.jit.trace import Gap, builder
from engine3d.jit.vectors import map_parts

Value = TypeVar("Value")

_MOST_BRANCHES = 256


class Variable:
    """Numbers or vectors that outlive a loop or a condition. They have a value for each lane."""

    def __init__(self, initial: Any) -> None:
        self._cells = map_parts(lambda part: Lanes(stack_cell(self._like(part).value.type)), initial)
        self.value = initial

    @staticmethod
    def _like(number: Number) -> Lanes:
        return lanes(number).spread()

    @property
    def value(self) -> Any:
        """What it holds at this point of the code."""
        return map_parts(lambda cell: Lanes(builder().load(cell.value)), self._cells)

    @value.setter
    def value(self, value: Any) -> None:
        map_parts(_store, self._cells, value)


class Scalar(Variable):
    """A `Variable` that all lanes share. Whole numbers are 64 bits wide."""

    @staticmethod
    def _like(number: Number) -> Lanes:
        number = lanes(number)
        return number.to(LONG) if number.kind == INT else number


class Sum:
    """A running total over loops. It starts from zero, in the shape of the first value added."""

    def __init__(self) -> None:
        self._start = Gap()
        self._total: Variable | None = None

    def add(self, value: Any) -> None:
        """Add numbers or vectors."""
        if self._total is None:
            with self._start.filling():
                self._total = Variable(map_parts(lambda _: 0.0, value))
            self._start.close()
        self._total.value = map_parts(operator.add, self._total.value, value)

    def result(self) -> Any:
        """Return the total."""
        assert self._total is not None
        return self._total.value


def stack_cell(kind: ir.Type) -> ir.Value:
    """Return the address of a new cell on the stack."""
    # LLVM keeps in registers only those that are made at the top of the function.
    entry = builder().function.entry_basic_block
    cell = ir.AllocaInstr(entry, kind, None, "")
    entry.instructions.insert(0, cell)
    if builder().block is entry:
        builder().position_at_end(entry)
    return cell


def _store(cell: Lanes, number: Number) -> Lanes:
    kind = cell.value.allocated_type
    value = lanes(number, kind.element).spread() if isinstance(kind, ir.VectorType) else lanes(number, kind)
    builder().store(value.value, cell.value)
    return cell


@contextmanager
def when(condition: Lanes, *, rare: bool = False) -> Iterator[None]:
    """The compiled code's `if`, on a shared condition. A `rare` block is kept out of the hot path's way."""
    emit = builder()
    then, skipped, after = (emit.append_basic_block(name) for name in ("then", "else", "after"))
    branch = emit.cbranch(condition.value, then, skipped)
    if rare:
        branch.set_weights([1, 1000])
    emit.position_at_end(then)
    yield
    emit.branch(after)
    emit.position_at_end(skipped)
    emit.branch(after)
    emit.position_at_end(after)
    emit.last_when = skipped, after


@contextmanager
def otherwise() -> Iterator[None]:
    """The compiled code's `else`."""
    emit = builder()
    if emit.last_when is None or emit.last_when[1] is not emit.block or emit.block.instructions:
        raise SyntaxError("`otherwise` must come right after a `when`")
    skipped, after = emit.last_when
    skipped.instructions, skipped.terminator = [], None
    emit.position_at_end(skipped)
    yield
    emit.branch(after)
    emit.position_at_end(after)
    emit.last_when = None


def either(condition: Lanes, if_true: Callable[[], Value], if_false: Callable[[], Value]) -> Value:
    """Run one of two functions, by a shared condition, and return its numbers or vectors."""
    with when(condition):
        result = Variable(if_true())
    with otherwise():
        result.value = if_false()
    chosen: Value = result.value
    return chosen


def repeat_while(condition: Callable[[], Lanes]) -> Iterator[None]:
    """The compiled code's `while`, on a shared condition: `for _ in repeat_while(…)`."""
    emit = builder()
    test, body, after = (emit.append_basic_block(name) for name in ("test", "body", "after"))
    emit.branch(test)
    emit.position_at_end(test)
    emit.cbranch(condition().value, body, after)
    emit.position_at_end(body)
    emit.loops.append((test, after))
    yield
    emit.loops.pop()
    emit.branch(test)
    emit.position_at_end(after)


def forever() -> Iterator[None]:
    """The compiled code's `while True`."""
    return repeat_while(lambda: lanes(True))


def loop(start: Number, stop: Number, step: Number = 1) -> Iterator[Lanes]:
    """The compiled code's `range`. It counts down only if `step` is a negative Python number."""
    counter, down = Scalar(lanes(start, LONG)), isinstance(step, int) and step < 0
    for _ in repeat_while(lambda: counter.value > stop if down else counter.value < stop):
        index = counter.value
        counter.value = index + step
        yield index


def set_bits(bits: Lanes) -> Iterator[Lanes]:
    """Loop over the places of the bits that are set in a shared number, lowest first."""
    left = Scalar(bits)
    for _ in repeat_while(lambda: left.value != 0):
        place = lowest_bit(left.value)
        left.value &= left.value - 1
        yield place


def break_if(condition: Lanes) -> None:
    """The compiled code's `break`."""
    _jump_if(condition, builder().loops[-1][1])


def continue_if(condition: Lanes) -> None:
    """The compiled code's `continue`."""
    _jump_if(condition, builder().loops[-1][0])


def _jump_if(condition: Lanes, target: ir.Block) -> None:
    emit = builder()
    emit.cbranch(condition.value, target, rest := emit.append_basic_block("rest"))
    emit.position_at_end(rest)


def every_branch(function: Callable[[], Any]) -> Any:
    """Trace a function once for each way that its `if`s on lanes can go, and choose the result lane by lane."""
    runs = 0

    def follow(answers: list[bool]) -> Any:
        nonlocal runs
        runs += 1
        asked: list[Lanes] = []

        def answer(condition: Lanes) -> bool:
            if runs + len(asked) > _MOST_BRANCHES:
                raise ValueError("too many branches: use where, minimum and maximum in place of if, min and max")
            asked.append(condition)
            return len(asked) > len(answers) or answers[len(asked) - 1]

        token = decide.set(answer)
        try:
            result = function()
        finally:
            decide.reset(token)
        for depth in reversed(range(len(answers), len(asked))):
            result = where(asked[depth], result, follow([*answers, *[True] * (depth - len(answers)), False]))
        return result

    return follow([])
