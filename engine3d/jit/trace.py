"""The place where traced code is being written."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from llvmlite import ir

_builder: ContextVar[ir.IRBuilder] = ContextVar("builder")


def builder() -> ir.IRBuilder:
    """Return the builder that operations on lanes write to."""
    try:
        return _builder.get()
    except LookupError:
        raise RuntimeError("shading functions work only inside a shading mode") from None


@contextmanager
def writing_to(place: ir.IRBuilder) -> Iterator[None]:
    """Send traced code to `place` for the length of the block."""
    token = _builder.set(place)
    try:
        yield
    finally:
        _builder.reset(token)


class Gap:
    """A point in the code that is filled in later, when the rest has shown what it needs."""

    def __init__(self) -> None:
        main = builder()
        inside, self._after = main.append_basic_block("gap"), main.append_basic_block("after")
        main.branch(inside)
        main.position_at_end(self._after)
        self._builder = ir.IRBuilder(inside)

    def filling(self) -> AbstractContextManager[None]:
        """Send traced code into the gap for the length of the block."""
        return writing_to(self._builder)

    def close(self) -> None:
        """Say that nothing more will be added."""
        self._builder.branch(self._after)
