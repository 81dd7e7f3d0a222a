"""Loops and conditions that run in the compiled code. Python's own run once, while it is being traced."""

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from llvmlite import ir

from engine3d.jit.functions import where
from engine3d.jit.lanes import LONG, Lanes, Number, decide, lanes
from engine3d.jit.trace import Gap, builder
from engine3d.jit.vectors import map_parts

Value = TypeVar("Value")

_MOST_BRANCHES = 256


class Variable:
    """Numbers or vectors that outlive a loop or a condition. They have a value for each lane unless `shared`."""

    def __init__(self, initial: Any, *, shared: bool = False) -> None:
        self._cells = map_parts(lambda part: _cell(lanes(part) if shared else lanes(part).spread()), initial)
        self.value = initial

    @property
    def value(self) -> Any:
        """What it holds at this point of the code."""
        return map_parts(lambda cell: Lanes(builder().load(cell.value)), self._cells)

    @value.setter
    def value(self, value: Any) -> None:
        map_parts(_store, self._cells, value)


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


def _cell(like: Lanes) -> Lanes:
    # LLVM keeps in registers only those that are made at the top of the function.
    entry = builder().function.entry_basic_block
    cell = ir.AllocaInstr(entry, like.value.type, None, "")
    entry.instructions.insert(0, cell)
    if builder().block is entry:
        builder().position_at_end(entry)
    return Lanes(cell)


def _store(cell: Lanes, number: Number) -> Lanes:
    kind = cell.value.allocated_type
    value = lanes(number, kind.element).spread() if isinstance(kind, ir.VectorType) else lanes(number, kind)
    builder().store(value.value, cell.value)
    return cell


@contextmanager
def when(condition: Lanes) -> Iterator[None]:
    """Run the block only if a shared condition holds."""
    with builder().if_then(condition.value):
        yield


def either(condition: Lanes, if_true: Callable[[], Value], if_false: Callable[[], Value]) -> Value:
    """Run one of two functions, by a shared condition, and return its numbers or vectors."""
    with builder().if_else(condition.value) as (then, otherwise):
        with then:
            result = Variable(if_true())
        with otherwise:
            result.value = if_false()
    chosen: Value = result.value
    return chosen


def repeat_while(condition: Callable[[], Lanes]) -> Iterator[None]:
    """Run the body of `for _ in repeat_while(…)` for as long as a shared condition holds."""
    emit = builder()
    test, body, after = (emit.append_basic_block(name) for name in ("test", "body", "after"))
    emit.branch(test)
    emit.position_at_end(test)
    emit.cbranch(condition().value, body, after)
    emit.position_at_end(body)
    yield
    emit.branch(test)
    emit.position_at_end(after)


def loop(start: Number, stop: Number, step: Number = 1) -> Iterator[Lanes]:
    """The compiled code's `range`."""
    counter = Variable(lanes(start, LONG), shared=True)
    for _ in repeat_while(lambda: counter.value < stop):
        yield (index := counter.value)
        counter.value = index + step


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
