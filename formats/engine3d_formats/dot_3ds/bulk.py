"""Construct fields for the names and the lists of numbers in a file, each unpacked whole."""

import math
import struct
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from construct import Construct, Int16ul, StreamError, Struct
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
    values: Any
    """Rows of numbers, or names."""
    flags: int = 0
    """Of the whole track."""


class Fields(Struct):  # type: ignore[misc]
    """A `Struct` whose fields do not refer to each other. So it needs no context of its own, which is slow to make."""

    def _parse(self, stream: Any, context: Any, path: str) -> SimpleNamespace:
        values = SimpleNamespace()
        for field in self.subcons:
            if field.name:
                setattr(values, field.name, field.subcon._parse(stream, context, path))
            else:
                field._parse(stream, context, path)
        return values


class Text(Construct):  # type: ignore[misc]
    """A name, up to a zero. No file states its encoding: newer programs write UTF-8, older ones their code page."""

    def _parse(self, stream: Any, context: Any, path: str) -> str:
        data, start = stream.getvalue(), stream.tell()
        if (end := data.find(0, start)) < 0:
            raise StreamError("the text has no end", path)
        stream.seek(end + 1)
        try:
            return str(data[start:end], "utf-8")
        except UnicodeDecodeError:
            context._params.report.note("names that are not UTF-8 were read as Latin-1, as 3DS states no encoding")
            return str(data[start:end], "latin-1")

    def _build(self, text: str, stream: Any, context: Any, path: str) -> None:
        stream.write(text.encode() + b"\0")


class Numbers(Construct):  # type: ignore[misc]
    """A tuple of so many numbers, of a type that is given by its `struct` code."""

    def __init__(self, count: int, code: str) -> None:
        super().__init__()
        self._layout = struct.Struct(f"<{count}{code}")

    def _parse(self, stream: Any, context: Any, path: str) -> tuple[Any, ...]:
        return self._layout.unpack(stream_read(stream, self._layout.size, path))

    def _build(self, values: Any, stream: Any, context: Any, path: str) -> None:
        stream.write(self._layout.pack(*values))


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
    """A track's flags and its keys, whose values are `width` numbers each. It ends its chunk.

    Most tracks only hold something still. So a lone key with a finite value is read as just that value, a tuple.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self._width = width
        self._lone_key = struct.Struct(f"<10xI4xH{width}f")  # the count of keys, the key's mask and its value
        self._key = np.dtype([("frame", "<i4"), ("mask", "<u2"), ("shape", "<f4", 5), ("value", "<f4", (width,))])
        # For each mask, which bytes of a key with all five shape numbers the file stores.
        self._stored = np.ones((32, self._key.itemsize), bool)
        self._stored[:, _KEY_START : _KEY_START + 20] = np.repeat(np.arange(32)[:, None] & _SHAPE_BITS, 4, axis=1)

    def _parse(self, stream: Any, context: Any, path: str) -> Keys | tuple[float, ...]:
        if self._width and len(whole := stream.getvalue()) == self._lone_key.size:
            numbers = self._lone_key.unpack(whole)
            if numbers[:2] == (1, 0) and math.isfinite(sum(numbers)):
                return numbers[2:]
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


class NamedKeyList(Construct):  # type: ignore[misc]
    """A track's flags and its keys, whose values are names."""

    _name = Text()

    def _parse(self, stream: Any, context: Any, path: str) -> Keys:
        flags, count = _TRACK_START.unpack(stream_read(stream, _TRACK_START.size, path))
        if count * _KEY_START > len(stream.getvalue()):
            raise StreamError("too many keys", path)
        frames, shapes, names = np.zeros(count, np.int64), np.zeros((count, 5)), []
        for row in range(count):
            frames[row], mask = struct.unpack("<iH", stream_read(stream, _KEY_START, path))
            if size := 4 * (mask & 0x1F).bit_count():
                shapes[row, (mask & _SHAPE_BITS) > 0] = np.frombuffer(stream_read(stream, size, path), "<f4")
            names.append(self._name._parse(stream, context, path))
        return Keys(frames, shapes, names, flags)


def _narrowed(values: ArrayLike, dtype: str) -> NDArray[Any]:
    with np.errstate(over="raise"):
        return np.ascontiguousarray(values, dtype)
