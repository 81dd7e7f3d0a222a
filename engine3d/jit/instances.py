"""Structs on Python's side, filled and read by name. numpy's own access by name is ten times as slow."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from struct import Struct as Packer
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine3d.jit import addresses, memory
from engine3d.maths.arrays import Bytes, Ints

Room: TypeAlias = tuple[Bytes, int]
"""A block of memory, and an address within it."""

_NUMBER, _ARRAY, _SPAN, _REFERENCE, _STRUCT = range(5)
_BLOCK_SIZE = 1 << 16
_CODES = {"u1": "B", "i4": "i", "i8": "q", "u8": "Q", "f4": "f", "f8": "d"}


class _Field(NamedTuple):
    kind: int
    offset: int
    packer: Any
    """A `Packer`; for a struct, its own `_Fields`."""


_Fields: TypeAlias = dict[str, _Field]
_known: dict[int, tuple[np.dtype[Any], _Fields]] = {}  # by identity, since spans of different items compare equal


def aligned_zeros(count: int, layout: np.dtype[Any]) -> NDArray[Any]:
    """Return an array that starts on a cache line."""
    room = np.zeros(count * layout.itemsize + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][: count * layout.itemsize].view(layout)


class Instance:
    """One struct, zeroed at first. It keeps alive all that it refers to.

    A span takes a C-ordered array, a reference takes another instance, and a struct within it takes a mapping.
    """

    __slots__ = ("_alive", "_fields", "_view", "address", "bytes")

    def __init__(self, layout: np.dtype[Any], **fields: Any) -> None:
        if id(layout) not in _known:
            _known[id(layout)] = layout, _fields_of(layout, 0)
        self._fields = _known[id(layout)][1]
        self._alive: dict[int, object] = {}
        self.bytes = np.zeros(layout.itemsize, np.uint8)
        if layout.itemsize > 4096:  # one with arrays for SIMD starts on a cache line
            self.bytes = aligned_zeros(layout.itemsize, self.bytes.dtype)
        self._view, self.address = self.bytes.data, addresses.address_of(self.bytes)[0]
        self._fill(self._fields, fields)

    def fill(self, **fields: Any) -> None:
        """Set some fields."""
        self._fill(self._fields, fields)

    def _fill(self, fields: _Fields, values: Mapping[str, Any]) -> None:
        view = self._view
        for name, value in values.items():
            kind, offset, packer = fields[name]
            if kind == _NUMBER:
                packer.pack_into(view, offset, value)
            elif kind == _ARRAY:
                packer.pack_into(view, offset, *value)
            elif kind == _STRUCT:
                self._fill(packer, value)
            else:
                packer.pack_into(view, offset, *(addresses.address_of(value) if kind == _SPAN else (value.address,)))
                self._alive[offset] = value

    def hold(self, owner: object) -> None:
        """Keep something else alive for as long as this is."""
        self._alive[-id(owner)] = owner

    def read(self, *names: str) -> Any:
        """Return a number, by the names that lead to it."""
        packer: Any = self._fields
        for name in names:
            _, offset, packer = packer[name]
        return packer.unpack_from(self._view, offset)[0]


class Table:
    """Many structs, zeroed at first, that are filled a column at a time. It keeps alive all that they refer to."""

    def __init__(self, layout: np.dtype[Any], count: int) -> None:
        self.rows = np.zeros(count, layout)
        self._alive: list[object] = []

    @classmethod
    def like(cls, rows: NDArray[Any]) -> "Table":
        """Return a table of copies of some structs. What they refer to is the caller's to keep alive."""
        twin = cls(rows.dtype, 0)
        twin.rows = copied(rows)
        return twin

    def hold(self, owner: object) -> None:
        """Keep something else alive for as long as this is."""
        self._alive.append(owner)

    def give_scratch(self, lengths: Mapping[str, Any]) -> list[NDArray[Any]]:
        """Give each row uninitialised room for spans of these lengths, and return it: an array for each column."""
        arrays = [end_to_end(column, length)[0] for column, length in _columns(self.rows, lengths)]
        self._alive.append(arrays)
        return arrays

    def refer(self, arrays: Mapping[str, Any]) -> None:
        """Set spans, each from a C-ordered array or None for each row. A struct within takes a mapping."""
        self._alive.append(arrays)
        for column, values in _columns(self.rows, arrays):
            column["address"], column["length"] = addresses.addresses_of(values)

    def allocate(self, lengths: Mapping[str, Any], reused: Sequence[Room | None] = ()) -> list[Room]:
        """Give each row room for spans of these lengths, and return it. It is zeroed, unless it is `reused`.

        Small rows share a block with their neighbours, which is quick; yet one that lives long keeps little alive.
        """
        columns, sizes = list(_columns(self.rows, lengths)), np.zeros(len(self.rows), np.int64)
        for column, length in columns:
            column["address"], column["length"] = sizes, length
            sizes += column["length"] * np.dtype(memory.span_item(column.dtype)).itemsize + 7 & -8
        if any(reused):
            new = iter(_rooms(sizes[[not room for room in reused]]))
            rooms = [room or next(new) for room in reused]
        else:
            rooms = _rooms(sizes)
        starts = np.array([address for _, address in rooms], np.uint64)
        for column, _ in columns:
            column["address"] += starts
        self._alive.append(rooms)
        return rooms


def end_to_end(spans: NDArray[Any], lengths: Ints) -> tuple[NDArray[Any], Ints]:
    """Point a column of spans into one uninitialised array. Return that, to be kept alive, and where each starts."""
    ends = np.cumsum(lengths)
    array, starts = np.empty(ends[-1], memory.span_item(spans.dtype)), ends - lengths
    spans["address"], spans["length"] = addresses.address_of(array)[0] + starts * array.itemsize, lengths
    return array, starts


def copied(rows: NDArray[Any]) -> NDArray[Any]:
    """Return a copy of some structs. numpy's own goes field by field."""
    return np.frombuffer(bytearray(rows.view(np.uint8).data), rows.dtype)


def _rooms(sizes: Ints) -> list[Room]:
    rooms, address, end = [], 0, 0
    for size, needed in zip(sizes.tolist(), sizes[::-1].cumsum()[::-1].tolist(), strict=True):
        if address + size > end:
            address, length = addresses.address_of(block := np.zeros(max(size, min(needed, _BLOCK_SIZE)), np.uint8))
            end = address + length
        rooms.append((block, address))
        address += size
    return rooms


def _columns(rows: NDArray[Any], values: Mapping[str, Any]) -> Iterator[tuple[NDArray[Any], Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _columns(rows[name], value)
        else:
            yield rows[name], value


def separate_rows(rows: NDArray[Any]) -> list[bytes]:
    """Give each struct memory of its own, so that one that lives long does not keep the others alive."""
    separate: list[bytes] = rows.view(f"V{rows.itemsize}").tolist()
    return separate


def table(layout: np.dtype[Any], rows: Iterable[Instance]) -> NDArray[Any]:
    """Copy structs into an array. What they refer to lives only as long as they do."""
    return np.frombuffer(bytearray().join(row.bytes.data for row in rows), layout)


def _fields_of(layout: np.dtype[Any], start: int) -> _Fields:
    fields = {}
    for name, (kind, offset, *_) in (layout.fields or {}).items():
        if kind.metadata:
            is_span = "item" in kind.metadata
            fields[name] = _Field(_SPAN if is_span else _REFERENCE, start + offset, Packer("Qq" if is_span else "Q"))
        elif kind.names:
            fields[name] = _Field(_STRUCT, start + offset, _fields_of(kind, start + offset))
        elif code := _CODES.get(kind.base.str[1:]):  # native packing turns a float that is too large into infinity
            packer = Packer(f"{kind.shape[0] if kind.shape else ''}{code}")
            fields[name] = _Field(_ARRAY if kind.shape else _NUMBER, start + offset, packer)
    return fields
