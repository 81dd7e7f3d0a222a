"""How compiled code reaches numpy's memory: structs laid out by a dtype, and spans of numbers or structs.

Nothing checks an index unless ENGINE3D_CHECK_BOUNDS is set. Then every access, scalar or lanes, is checked, and the
first one out of bounds stops the process.
"""

import os
from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import DTypeLike

from engine3d.jit.control import stack_cell, when
from engine3d.jit.functions import maximum, minimum
from engine3d.jit.lanes import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    Lanes,
    Number,
    call_llvm,
    from_lanes,
    joined,
    lanes,
    pieces,
    select,
    shuffle,
)
from engine3d.jit.trace import builder, width
from engine3d.jit.vectors import Vector, parts_of

CHECK_BOUNDS = bool(os.environ.get("ENGINE3D_CHECK_BOUNDS"))
_CACHE_LINE = 64
POINTER, _BYTE = ir.PointerType(), ir.IntType(8)


def struct(**fields: Any) -> np.dtype[Any]:
    """Declare a struct. A field is a number type, (type, count) for an array, a struct, a `span` or a `reference`."""
    return np.dtype(list(fields.items()), align=True)


def span(item: DTypeLike) -> np.dtype[Any]:
    """Declare a field that refers to an array elsewhere."""
    return np.dtype([("address", "u8"), ("length", "i8")], align=True, metadata={"item": np.dtype(item)})


def reference(target: np.dtype[Any]) -> np.dtype[Any]:
    """Declare a field that refers to one struct elsewhere."""
    return np.dtype("u8", metadata={"target": target})


def span_item(dtype: np.dtype[Any]) -> np.dtype[Any] | None:
    """Return the type of the items if a field is a span or an array, else None."""
    return dtype.subdtype[0] if dtype.subdtype else dtype.metadata.get("item") if dtype.metadata else None


def _number_type(dtype: np.dtype[Any]) -> ir.Type:
    return {"f4": FLOAT, "f8": DOUBLE}.get(dtype.str[1:], ir.IntType(8 * dtype.itemsize))


@cache
def _bytes(count: int) -> ir.Type:
    return ir.ArrayType(_BYTE, count)


def _load(address: ir.Value, kind: ir.Type) -> ir.Value:
    return builder().load(address, align=1, typ=kind)


def _store(address: ir.Value, value: ir.Value) -> None:
    builder().store(value, address, align=1)


def _widen(number: Lanes, dtype: np.dtype[Any]) -> Lanes:
    """Small integers are worked on as 32 bits."""
    if dtype.itemsize >= 4:
        return number
    return number.to(INT) if dtype.kind == "i" else number.to(INT) & (1 << 8 * dtype.itemsize) - 1


def _read(address: ir.Value, dtype: np.dtype[Any]) -> Any:
    if dtype.metadata and "target" in dtype.metadata:
        return Struct(_load(address, POINTER), dtype.metadata["target"])
    item = span_item(dtype)
    if item is None:
        return Struct(address, dtype) if dtype.names else _widen(Lanes(_load(address, _number_type(dtype))), dtype)
    if dtype.subdtype:
        return Span(address, item, lanes(dtype.shape[0], LONG))
    return Span(_load(address, POINTER), item, Struct(address, dtype).length)


class Struct:
    """A struct in memory. Reading and setting its attributes loads and stores."""

    def __init__(self, address: ir.Value, dtype: np.dtype[Any]) -> None:
        vars(self).update(pointer=address, dtype=dtype)

    def field_address(self, name: str) -> ir.Value:
        """Return where a field lies."""
        return builder().gep(self.pointer, [LONG(self.dtype.fields[name][1])], inbounds=True, source_etype=_BYTE)

    def __getattr__(self, name: str) -> Any:
        if name not in self.dtype.names:
            raise AttributeError(name)
        return _read(self.field_address(name), self.dtype[name])

    def __setattr__(self, name: str, number: Number) -> None:
        _store(self.field_address(name), lanes(number, _number_type(self.dtype[name])).value)


def fill(target: Struct, **fields: Any) -> None:
    """Set several fields of a struct. An array takes a sequence or a vector."""
    for name, value in fields.items():
        if target.dtype[name].subdtype:
            array = getattr(target, name)
            for index, number in enumerate(value):
                array[index] = number
        else:
            setattr(target, name, value)


def prefetch(*structs: Struct) -> None:
    """Start bringing the first bytes of some structs into the cache."""
    for each in structs:
        call_llvm("prefetch.p0", ir.VoidType(), [each.pointer, INT(0), INT(3), INT(1)])


def copy(target: Struct, source: Struct) -> None:
    """Set a whole struct."""
    call_llvm("memcpy.p0.p0.i64", ir.VoidType(), [target.pointer, source.pointer, LONG(source.dtype.itemsize), BOOL(0)])


class Span:
    """A run of numbers or structs. An index that differs from lane to lane gathers."""

    def __init__(self, address: ir.Value, dtype: np.dtype[Any], length: Lanes) -> None:
        self.pointer, self.dtype, self.length = address, dtype, length

    def address(self, index: Number, count: int = 1) -> ir.Value:
        """Return where `count` items from `index` on lie."""
        if CHECK_BOUNDS:
            with when((lanes(index, LONG) < 0) | (lanes(index, LONG) + count > self.length)):
                call_llvm("trap", ir.VoidType(), [])
        return self._unchecked_address(index)

    def _unchecked_address(self, index: Number) -> ir.Value:
        return builder().gep(self.pointer, [lanes(index, LONG).value], source_etype=_bytes(self.dtype.itemsize))

    def __getitem__(self, index: Number) -> Any:
        if isinstance(index, Lanes) and index.wide:
            return from_lanes([self[index.lane(lane)] for lane in range(width())])
        return _read(self.address(index), self.dtype)

    def __setitem__(self, index: Number, number: Number) -> None:
        _store(self.address(index), lanes(number, _number_type(self.dtype)).value)

    def prefetch(self, index: Number, *, whole: bool = False) -> None:
        """Start bringing an item's first bytes into the cache, or all. It is only a hint, so any index will do."""
        item = Span(self._unchecked_address(index), np.dtype("u1"), self.length)
        for offset in range(0, self.dtype.itemsize if whole else 1, _CACHE_LINE):
            prefetch(Struct(item._unchecked_address(offset), self.dtype))

    def vector(self, index: Number = 0) -> Vector:
        """Read three numbers in a row."""
        return Vector(self[index], self[index + 1], self[index + 2])

    def read(self, index: Number, count: int) -> ir.Value:
        """Read `count` numbers in a row as one LLVM vector."""
        return _load(self.address(index, count), ir.VectorType(_number_type(self.dtype), count))

    def load_three(self, index: Number) -> Lanes:
        """Read three numbers in a row as four lanes, of which the last is 0."""
        three = self.read(index, 3)
        return Lanes(shuffle(three, three.type(None), range(4)))

    def write(self, index: Number, vector: ir.Value) -> None:
        """Write one LLVM vector."""
        _store(self.address(index, vector.type.count), vector)

    def _fit(self, number: Number) -> ir.Value:
        return lanes(number, _number_type(self.dtype)).spread().value

    def load(self, index: Number) -> Lanes:
        """Read a number for each lane, from `index` on."""
        return _widen(Lanes(self.read(index, width())), self.dtype)

    def store(self, index: Number, number: Number) -> None:
        """Write each lane's number, from `index` on."""
        self.write(index, self._fit(number))

    def load_block(self, index: Number, stride: Number, columns: int = 4) -> Lanes:
        """Read a block that is as high as the lanes reach, from an image whose rows are `stride` apart."""
        return Lanes(joined([self.read(index + row * stride, columns) for row in range(width() // columns)]))

    def store_block(self, index: Number, stride: Number, number: Number, columns: int = 4) -> None:
        """Write such a block."""
        for row, piece in enumerate(pieces(self._fit(number), columns)):
            self.write(index + row * stride, piece)

    def or_else(self, condition: Lanes, other: "Span") -> "Span":
        """Return this span if a condition holds, and else another of the same items."""
        address = builder().select(condition.value, self.pointer, other.pointer)
        return Span(address, self.dtype, select(condition, self.length, other.length))

    def first(self, count: Number) -> "Span":
        """Return the span's first `count` items."""
        return Span(self.pointer, self.dtype, minimum(lanes(count, LONG), self.length))

    def after(self, count: Number) -> "Span":
        """Return the span without its first `count` items."""
        return Span(self.address(count, 0), self.dtype, self.length - count)

    def gather_pairs(self, starts: Lanes) -> tuple[Lanes, Lanes]:
        """Read two numbers in a row for each lane, from the span's first 4 GB: half the loads of two gathers."""
        size, pair = self.dtype.itemsize, ir.VectorType(_number_type(self.dtype), 2)
        in_bytes = Span(self.pointer, np.dtype("u1"), self.length * size)  # scales all the indices in one go
        pairs = joined([_load(in_bytes.address(offset, 2 * size), pair) for offset in each_lane(starts * size)])
        first, second = (Lanes(shuffle(pairs, pairs, range(column, 2 * width(), 2))) for column in (0, 1))
        return first, second

    def gather_fours(self, starts: Sequence[Lanes], count: int = 4) -> list[Lanes]:
        """Read `count` numbers in a row for each lane, and up to three more: four at a time, and then transposed."""
        rows, columns = [self.after(start) for start in starts], []
        for offset in range(0, count, 4):
            columns += _transpose([joined([row.read(offset, 4) for row in rows[lane::4]]) for lane in range(4)])
        return [Lanes(column) for column in columns[:count]]

    def most_of_squares(self, starts: Sequence[Lanes], stride: Lanes) -> Lanes:
        """Return the largest of 4 × 4 numbers for each lane, in an image whose rows are `stride` apart."""
        rows = [self.after(row * stride) for row in range(4)]
        columns = [
            maximum(*(Lanes(joined([row.read(start, 4) for start in starts[lane::4]])) for row in rows)).value
            for lane in range(4)
        ]
        most: Lanes = maximum(*map(Lanes, _transpose(columns)))
        return most

    def scatter_fours(self, starts: Sequence[Lanes], columns: Sequence[Number]) -> None:
        """Write numbers in a row for each lane. There must be a multiple of four."""
        rows = [self.after(start) for start in starts]
        for offset in range(0, len(columns), 4):
            for lane, fours in enumerate(_transpose([self._fit(column) for column in columns[offset : offset + 4]])):
                for row, four in zip(rows[lane::4], pieces(fours, 4), strict=True):
                    row.write(offset, four)

    def gather_structs(self, indices: Sequence[Lanes]) -> SimpleNamespace:
        """Read a struct for each lane. It must be made of 32-bit numbers and triples, a multiple of four in all."""
        size, fields = self.dtype.itemsize // 4, {}
        columns = iter(self.reread_as("i4").gather_fours([index * size for index in indices], size))
        for name in self.dtype.names or ():
            field = self.dtype[name]
            parts = [next(columns).bits_as(_number_type(field.base)) for _ in range(field.itemsize // 4)]
            fields[name] = Vector(*parts) if field.shape else parts[0]
        return SimpleNamespace(**fields)

    def scatter_structs(self, indices: Sequence[Lanes], **fields: Any) -> None:
        """Write such a struct for each lane."""
        columns = [part.spread().bits_as(INT) for name in self.dtype.names or () for part in parts_of(fields[name])]
        self.reread_as("i4").scatter_fours([index * len(columns) for index in indices], columns)

    def reread_as(self, item: DTypeLike) -> "Span":
        """Return the same memory as numbers, of which each of its items must hold a whole count."""
        return Span(self.pointer, np.dtype(item), self.length * (self.dtype.itemsize // np.dtype(item).itemsize))


def _transpose(rows: Sequence[ir.Value]) -> list[ir.Value]:
    """Transpose the first four elements of four vectors as a 4 × 4 matrix, the next four as another, and so on."""

    def interleave(first: ir.Value, second: ir.Value) -> list[ir.Value]:
        starts = range(0, width(), 4)
        orders = (
            [start + k + side for start in starts for k in half for side in (0, width())] for half in ((0, 1), (2, 3))
        )
        return [shuffle(first, second, order) for order in orders]

    evens, odds = interleave(rows[0], rows[2]), interleave(rows[1], rows[3])
    return interleave(evens[0], odds[0]) + interleave(evens[1], odds[1])


def each_lane(indices: Lanes) -> list[Lanes]:
    """Return each lane's index on its own, ready for a gather. None may be negative."""
    pairs = indices.spread().reread_as(LONG)  # half as many moves
    return [(pairs.lane(lane // 2) >> 32 * (lane % 2)).to(INT).as_index() for lane in range(width())]


def local_array(item: DTypeLike, count: int) -> Span:
    """Return a small, uninitialised array on the stack of the thread that runs the code."""
    cell = stack_cell(_bytes(np.dtype(item).itemsize * count))
    cell.align, cell.type = 16, POINTER
    return Span(cell, np.dtype(item), lanes(count, LONG))


def constant_array(item: DTypeLike, numbers: Sequence[float]) -> Span:
    """Return a table that is part of the code."""
    data, module = bytearray(np.array(numbers, item).data), builder().module
    table = ir.GlobalVariable(module, _bytes(len(data)), module.get_unique_name("table"))
    table.initializer, table.global_constant, table.align, table.type = _bytes(len(data))(data), True, 16, POINTER
    return Span(table, np.dtype(item), lanes(len(numbers), LONG))


def claim(counter: Span, amount: Number = 1) -> Lanes:
    """Atomic fetch-and-add: return the first number of `counter`, and add to it."""
    return Lanes(builder().atomic_rmw("add", counter.address(0), lanes(amount, LONG).value, "monotonic"))


def peek(flag: Span) -> Lanes:
    """Atomic load: return the first number of `flag`, which another thread may set at any time."""
    return Lanes(builder().load_atomic(flag.address(0), "monotonic", 8, typ=LONG))
