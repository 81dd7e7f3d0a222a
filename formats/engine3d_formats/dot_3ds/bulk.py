"""Construct fields for the lists of numbers in a file, each unpacked whole."""

import struct
from typing import Any, NamedTuple

import numpy as np
from construct import Bytes, Construct, ExprAdapter, Int16ul
from construct.core import stream_read
from numpy.typing import ArrayLike, NDArray

from engine3d.maths.arrays import Floats, Ints

_SHAPE_BITS = 1 << np.arange(5)
_TRACK_START = struct.Struct("<H8xI")  # the flags, and the count of keys
_KEY_START = 6  # bytes: the frame, then the mask that says which of the five shape numbers follow


class Keys(NamedTuple):
    """A track's keys as the file has them, a row each."""

    frames: Ints
    shapes: Floats
    values: Floats
    flags: int = 0
    """Of the whole track."""


class Rows(Construct):  # type: ignore[misc]
    """A 16-bit count and that many rows of `width` numbers."""

    def __init__(self, dtype: str, width: int) -> None:
        super().__init__()
        self._row = np.dtype((dtype, (width,)))

    def _parse(self, stream: Any, context: Any, path: str) -> Any:
        count = Int16ul._parse(stream, context, path)
        return np.frombuffer(stream_read(stream, count * self._row.itemsize, path), self._row)

    def _build(self, rows: Any, stream: Any, context: Any, path: str) -> None:
        Int16ul._build(len(rows), stream, context, path)
        stream.write(_narrowed(rows, self._row.base.str).tobytes())


class KeyList(Construct):  # type: ignore[misc]
    """A track's flags and its keys, whose values are `width` numbers each. It ends its chunk."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self._width = width
        self._key = np.dtype([("frame", "<i4"), ("mask", "<u2"), ("shape", "<f4", 5), ("value", "<f4", (width,))])
        # For each mask, which bytes of a key with all five shape numbers the file stores.
        self._stored = np.ones((32, self._key.itemsize), bool)
        self._stored[:, _KEY_START : _KEY_START + 20] = np.repeat(np.arange(32)[:, None] & _SHAPE_BITS, 4, axis=1)

    def _parse(self, stream: Any, context: Any, path: str) -> Keys:
        flags, count = _TRACK_START.unpack(stream_read(stream, _TRACK_START.size, path))
        data, end, masks = stream.read(), 0, bytearray()
        while len(masks) < count and end + _KEY_START <= len(data):
            masks.append(mask := data[end + 4] & 0x1F)
            end += _KEY_START + 4 * (mask.bit_count() + self._width)
        if len(masks) < count or not 0 <= len(data) - end < _KEY_START:
            raise ValueError(f"{count} keys do not match its {len(data)} bytes")
        table = np.zeros(count, self._key)
        table.view(np.uint8)[self._stored[np.frombuffer(masks, np.uint8)].ravel()] = np.frombuffer(data, np.uint8, end)
        return Keys(table["frame"].astype(np.int64), table["shape"].astype(float), table["value"].astype(float), flags)

    def _build(self, keys: Keys, stream: Any, context: Any, path: str) -> None:
        table = np.zeros(len(keys.frames), self._key)
        table["frame"], table["mask"], table["shape"] = keys.frames, (keys.shapes != 0) @ _SHAPE_BITS, keys.shapes
        table["value"] = _narrowed(keys.values, "<f4")
        stream.write(_TRACK_START.pack(keys.flags, len(table)))
        stream.write(table.view(np.uint8)[self._stored[table["mask"]].ravel()].tobytes())


def floats(count: int) -> Any:
    """Return the field for a tuple of so many floats."""
    layout = struct.Struct(f"<{count}f")
    return ExprAdapter(Bytes(layout.size), lambda raw, _: layout.unpack(raw), lambda values, _: layout.pack(*values))


def _narrowed(values: ArrayLike, dtype: str) -> NDArray[Any]:
    with np.errstate(over="raise"):
        return np.ascontiguousarray(values, dtype)
