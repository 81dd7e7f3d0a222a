"""How compiled code reaches numpy's memory: structs laid out by a dtype, and spans of numbers or structs.

Nothing checks an index unless ENGINE3D_CHECK_BOUNDS is set. Then every access, scalar or lanes, is checked, and the
first one out of bounds stops the process.
"""

import ctypes
import os
from collections.abc import Sequence
from struct import Struct as Packer
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import DTypeLike, NDArray

from engine3d.jit.control import when
from engine3d.jit.lanes import (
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
    shuffle,
)
from engine3d.jit.marks import inline
from engine3d.jit.trace import builder, width
from engine3d.jit.vectors import Vector

CHECK_BOUNDS = bool(os.environ.get("ENGINE3D_CHECK_BOUNDS"))
POINTER = ir.IntType(8).as_pointer()


def struct(**fields: Any) -> np.dtype[Any]:
    """Declare a struct. A field is a number type, (type, count) for an array, a `span`, or another struct."""
    return np.dtype(list(fields.items()), align=True)


def span(item: DTypeLike) -> np.dtype[Any]:
    """Declare a field that refers to an array elsewhere. Fill it with `address_of`."""
    return np.dtype([("address", "u8"), ("length", "i8")], align=True, metadata={"item": np.dtype(item)})


def address_of(array: NDArray[Any]) -> tuple[int, int]:
    """Return what a `span` field holds for a C-ordered array, which the caller must keep alive."""
    # In numpy's C interface the address follows the object's header. `array.ctypes` takes ten times as long.
    return ctypes.c_size_t.from_address(id(array) + object.__basicsize__).value, array.size


def packers(dtype: np.dtype[Any]) -> dict[str, tuple[Packer, int]]:
    """Return, for each field of a struct, what packs all its numbers, and its offset. numpy is far slower at that."""
    return {
        name: (Packer("=" + _pack_format(kind)), offset) for name, (kind, offset, *_) in (dtype.fields or {}).items()
    }


def _pack_format(dtype: np.dtype[Any]) -> str:
    if dtype.subdtype:
        return _pack_format(dtype.subdtype[0]) * int(dtype.shape[0])
    if not dtype.fields:
        return {"i4": "i", "i8": "q", "u8": "Q", "f4": "f", "f8": "d"}[dtype.str[1:]]
    text = ""
    for kind, offset, *_ in dtype.fields.values():
        text += "x" * (offset - Packer("=" + text).size) + _pack_format(kind)
    return text


def span_item(dtype: np.dtype[Any]) -> np.dtype[Any] | None:
    """Return the type of the items if a field is a span or an array, else None."""
    return dtype.subdtype[0] if dtype.subdtype else dtype.metadata["item"] if dtype.metadata else None


def describe(dtype: np.dtype[Any]) -> str:
    """Spell a layout out, with all that its spans refer to."""
    inner = [item] if (item := span_item(dtype)) is not None else [dtype[name] for name in dtype.names or ()]
    return f"{dtype.names}{dtype.str}({', '.join(map(describe, inner))})"


def _number_type(dtype: np.dtype[Any]) -> ir.Type:
    return {"f4": FLOAT, "f8": DOUBLE}.get(dtype.str[1:], ir.IntType(8 * dtype.itemsize))


def _load(address: ir.Value, kind: ir.Type) -> ir.Value:
    return builder().load(builder().bitcast(address, kind.as_pointer()), align=1)


def _store(address: ir.Value, value: ir.Value) -> None:
    builder().store(value, builder().bitcast(address, value.type.as_pointer()), align=1)


def _widen(number: Lanes, dtype: np.dtype[Any]) -> Lanes:
    """Small integers are worked on as 32 bits."""
    if dtype.itemsize >= 4:
        return number
    return number.to(INT) if dtype.kind == "i" else number.to(INT) & (1 << 8 * dtype.itemsize) - 1


def _read(address: ir.Value, dtype: np.dtype[Any]) -> Any:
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
        return builder().gep(self.pointer, [LONG(self.dtype.fields[name][1])], inbounds=True)

    def __getattr__(self, name: str) -> Any:
        if name not in self.dtype.names:
            raise AttributeError(name)
        return _read(self.field_address(name), self.dtype[name])

    def __setattr__(self, name: str, number: Number) -> None:
        _store(self.field_address(name), lanes(number, _number_type(self.dtype[name])).value)


class Span:
    """A run of numbers or structs. An index that differs from lane to lane gathers."""

    def __init__(self, address: ir.Value, dtype: np.dtype[Any], length: Lanes) -> None:
        self.pointer, self.dtype, self.length = address, dtype, length

    def address(self, index: Number, count: int = 1) -> ir.Value:
        """Return where `count` items from `index` on lie."""
        index = lanes(index, LONG)
        if CHECK_BOUNDS:
            with when((index < 0) | (index + count > self.length)):
                call_llvm("trap", ir.VoidType(), [])
        return builder().gep(self.pointer, [(index * self.dtype.itemsize).value])

    def __getitem__(self, index: Number) -> Any:
        if isinstance(index, Lanes) and index.wide:
            return from_lanes([self[index.lane(lane)] for lane in range(width())])
        return _read(self.address(index), self.dtype)

    def __setitem__(self, index: Number, number: Number) -> None:
        _store(self.address(index), lanes(number, _number_type(self.dtype)).value)

    def prefetch(self, index: Number) -> None:
        """Start bringing an item into the cache. It is only a hint, so any index will do."""
        address = builder().gep(self.pointer, [(lanes(index, LONG) * self.dtype.itemsize).value])
        call_llvm("prefetch.p0", ir.VoidType(), [address, INT(0), INT(3), INT(1)])

    def vector(self, index: Number = 0) -> Vector:
        """Read three numbers in a row."""
        return Vector(self[index], self[index + 1], self[index + 2])

    def read(self, index: Number, count: int) -> ir.Value:
        """Read `count` numbers in a row as one LLVM vector."""
        return _load(self.address(index, count), ir.VectorType(_number_type(self.dtype), count))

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

    def load_block(self, index: Number, stride: Number) -> Lanes:
        """Read a block four wide, and as high as the lanes reach, from an image whose rows are `stride` apart."""
        return Lanes(joined([self.read(index + row * stride, 4) for row in range(width() // 4)]))

    def store_block(self, index: Number, stride: Number, number: Number) -> None:
        """Write such a block."""
        for row, four in enumerate(pieces(self._fit(number), 4)):
            self.write(index + row * stride, four)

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

    def gather_fours(self, starts: Sequence[Lanes]) -> list[Lanes]:
        """Read four numbers in a row for each lane: a quarter of the loads of four gathers."""
        rows = [joined([self.read(start, 4) for start in starts[lane::4]]) for lane in range(4)]
        return [Lanes(column) for column in _transpose(rows)]

    def scatter_fours(self, starts: Sequence[Lanes], columns: Sequence[Number]) -> None:
        """Write four numbers in a row for each lane."""
        for lane, row in enumerate(_transpose([self._fit(column) for column in columns])):
            for start, four in zip(starts[lane::4], pieces(row, 4), strict=True):
                self.write(start, four)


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
    pairs = Lanes(builder().bitcast(indices.spread().value, ir.VectorType(LONG, width() // 2)))  # half as many moves
    return [(pairs.lane(lane // 2) >> 32 * (lane % 2)).to(INT).as_index() for lane in range(width())]


@inline
def claim(counter: Span) -> Lanes:
    """Return the first number of `counter` and add 1 to it, in one step that no other thread can come between."""
    cell = builder().bitcast(counter.address(0), LONG.as_pointer())
    return Lanes(builder().atomic_rmw("add", cell, LONG(1), "monotonic"))


@inline
def call(address: Lanes, frame: Struct, tile: Struct, details: Struct) -> None:
    """Call a compiled program on three structs."""
    arguments = frame, tile, details
    signature = ir.FunctionType(ir.VoidType(), [POINTER] * len(arguments))
    builder().call(builder().inttoptr(address.value, signature.as_pointer()), [each.pointer for each in arguments])
