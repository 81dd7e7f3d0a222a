"""The place where traced code is being written."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from llvmlite import ir

WIDTH = 8
"""How many lanes there are, unless traced code asks for more."""


class Builder(ir.IRBuilder):  # type: ignore[misc]
    """LLVM's builder, which also knows the control flow that it is in."""

    def __init__(self, block: ir.Block) -> None:
        super().__init__(block)
        self.loops: list[tuple[ir.Block, ir.Block]] = []
        """The test and the exit of each loop that is open, the innermost last."""
        self.last_when: tuple[ir.Block, ir.Block] | None = None
        """The empty else-branch of the last `when`, and the block after it."""


_builder: ContextVar[Builder] = ContextVar("builder")
_width = ContextVar("width", default=WIDTH)


def width() -> int:
    """Return how many lanes the code being traced has."""
    return _width.get()


def builder() -> Builder:
    """Return the builder that operations on lanes write to."""
    try:
        return _builder.get()
    except LookupError:
        raise RuntimeError("shading functions work only inside a shading mode") from None


@contextmanager
def writing_to(place: Builder, lane_count: int = WIDTH) -> Iterator[None]:
    """Send traced code, with this many lanes, to `place` for the length of the block."""
    builder_token, width_token = _builder.set(place), _width.set(lane_count)
    try:
        yield
    finally:
        _builder.reset(builder_token)
        _width.reset(width_token)


def widened(lane_count: int) -> AbstractContextManager[None]:
    """Trace with more lanes. A long chain of arithmetic then has more to do while it waits for each result."""
    return writing_to(builder(), lane_count)


class Gap:
    """A point in the code that is filled in later, when the rest has shown what it needs."""

    def __init__(self) -> None:
        main = builder()
        inside, self._after = main.append_basic_block("gap"), main.append_basic_block("after")
        main.branch(inside)
        main.position_at_end(self._after)
        self._builder, self._width = Builder(inside), width()

    def filling(self) -> AbstractContextManager[None]:
        """Send traced code into the gap for the length of the block."""
        return writing_to(self._builder, self._width)

    def close(self) -> None:
        """Say that nothing more will be added."""
        self._builder.branch(self._after)
