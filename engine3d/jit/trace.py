"""The place where traced code is being written."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from llvmlite import ir

WIDTH = 8
"""How many lanes there are, unless traced code asks for more."""


class _Result(ir.Value):  # type: ignore[misc]
    """The value of an instruction that was written as text."""

    def __init__(self, kind: ir.Type, name: str) -> None:
        self.type, self.name = kind, name

    def get_reference(self) -> str:
        return self.name


def operand(value: ir.Value) -> str:
    """Return a value with its type, as LLVM's assembly language spells it."""
    return f"{value.type!s} {value.get_reference()}"


class Builder(ir.IRBuilder):  # type: ignore[misc]
    """LLVM's builder, which also knows the control flow that it is in. It always adds to the end of a block."""

    def __init__(self, block: ir.Block) -> None:
        super().__init__(block)
        self.loops: list[tuple[ir.Block, ir.Block]] = []
        """The test and the exit of each loop that is open, the innermost last."""
        self.last_when: tuple[ir.Block, ir.Block] | None = None
        """The empty else-branch of the last `when`, and the block after it."""

    def write(self, kind: ir.Type, instruction: str) -> ir.Value:
        """Add an instruction as text, and return its value. For the commonest ones, llvmlite's objects are too slow."""
        block = self.block
        name = f"%{block.name}_{len(block.instructions)}"
        block.instructions.append(f"{name} = {instruction}")
        self.position_at_end(block)
        return _Result(kind, name)

    def gep(
        self, pointer: ir.Value, indices: Sequence[ir.Value], *, source_etype: ir.Type, inbounds: bool = False
    ) -> ir.Value:
        """Return the address of an element."""
        operands = ", ".join(map(operand, (pointer, *indices)))
        return self.write(pointer.type, f"getelementptr {'inbounds ' * inbounds}{source_etype!s}, {operands}")

    def load(self, pointer: ir.Value, *, align: int | None = None, typ: ir.Type | None = None) -> ir.Value:
        """Read a value of type `typ` or, without one, a variable."""
        kind = pointer.allocated_type if typ is None else typ
        return self.write(kind, f"load {kind!s}, {operand(pointer)}" + (f", align {align}" if align else ""))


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
