"""Structs on Python's side, filled and read by name. numpy's own access by name is ten times as slow."""

from collections.abc import Iterable, Mapping
from struct import Struct as Packer
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine3d.jit import memory

_NUMBER, _ARRAY, _SPAN, _REFERENCE, _STRUCT = range(5)
_CODES = {"u1": "B", "i4": "i", "i8": "q", "u8": "Q", "f4": "f", "f8": "d"}


class _Field(NamedTuple):
    kind: int
    offset: int
    packer: Any
    """A `Packer`; for a struct, its own `_Fields`."""


_Fields: TypeAlias = dict[str, _Field]
_known: dict[int, tuple[np.dtype[Any], _Fields]] = {}  # by identity, since spans of different items compare equal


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
            spacious = np.zeros(layout.itemsize + 64, np.uint8)
            self.bytes = spacious[-spacious.ctypes.data % 64 :][: layout.itemsize]
        self._view, self.address = self.bytes.data, memory.address_of(self.bytes)[0]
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
                packer.pack_into(view, offset, *(memory.address_of(value) if kind == _SPAN else (value.address,)))
                self._alive[offset] = value

    def read(self, *names: str) -> Any:
        """Return a number, by the names that lead to it."""
        packer: Any = self._fields
        for name in names:
            _, offset, packer = packer[name]
        return packer.unpack_from(self._view, offset)[0]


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
