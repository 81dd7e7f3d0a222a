"""The kinds of value that records are made of, each declared once for reading and writing.

Parsing and building take the keyword `records`, which turns references into records and back.
"""

from typing import Any

import numpy as np
from construct import (
    Construct,
    ExprAdapter,
    Float64l,
    Int8ul,
    Int32sl,
    Int32ul,
    PrefixedArray,
    Sequence,
    Struct,
    Subconstruct,
)
from construct.core import stream_read

from engine3d_formats.dot_3dt.chunks import ALIGNMENT

ABSENT = object()


class Payload:
    """A stream whose reads are views, not copies, so that a mesh's arrays can stay where they were loaded."""

    def __init__(self, data: memoryview) -> None:
        self.rest, self._size = data, len(data)

    def read(self, count: int) -> memoryview:
        """Return the next `count` bytes, or as many as there are."""
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def tell(self) -> int:
        """Return how many bytes have been read."""
        return self._size - len(self.rest)


class _Blob(Construct):  # type: ignore[misc]
    def _parse(self, stream: Payload, context: Any, path: str) -> bytes:
        return bytes(stream_read(stream, Int32ul._parsereport(stream, context, path), path))

    def _build(self, data: bytes, stream: Any, context: Any, path: str) -> None:
        Int32ul._build(len(data), stream, context, path)
        stream.write(data)


class Table(Construct):  # type: ignore[misc]
    """A count of rows, zeros up to a multiple of 8 bytes, then rows of numbers of one type: a numpy array."""

    def __init__(self, dtype: str, *width: int) -> None:
        super().__init__()
        self._row = np.dtype((dtype, width))

    def _parse(self, stream: Payload, context: Any, path: str) -> Any:
        rows = Int32ul._parsereport(stream, context, path)
        stream_read(stream, -stream.tell() % ALIGNMENT, path)
        return np.frombuffer(stream_read(stream, rows * self._row.itemsize, path), self._row)

    def _build(self, rows: Any, stream: Any, context: Any, path: str) -> None:
        Int32ul._build(len(rows), stream, context, path)
        stream.write(bytes(-stream.tell() % ALIGNMENT))
        stream.write(np.ascontiguousarray(rows, self._row.base))


class Maybe(Subconstruct):  # type: ignore[misc]
    """A byte that is 0 for None, or 1 before a value."""

    def _parse(self, stream: Payload, context: Any, path: str) -> Any:
        return self.subcon._parsereport(stream, context, path) if Bool._parsereport(stream, context, path) else None

    def _build(self, value: Any, stream: Any, context: Any, path: str) -> None:
        Bool._build(value is not None, stream, context, path)
        if value is not None:
            self.subcon._build(value, stream, context, path)


class Later(Subconstruct):  # type: ignore[misc]
    """A field that a record gained after its release. It is `ABSENT` if the payload ends before it."""

    def _parse(self, stream: Payload, context: Any, path: str) -> Any:
        return self.subcon._parsereport(stream, context, path) if stream.rest else ABSENT

    def _build(self, value: Any, stream: Any, context: Any, path: str) -> None:
        if value is not ABSENT:
            self.subcon._build(value, stream, context, path)


def later(*fields: Any) -> Any:
    """Return the layout of named fields that a payload may end before."""
    return Struct(*(field.name / Later(field.subcon) for field in fields))


def converted(layout: Any, decode: Any, encode: Any) -> Any:
    """Return `layout` with `decode` applied after reading, and `encode` before writing."""
    return ExprAdapter(layout, lambda stored, _: decode(stored), lambda value, _: encode(value))


def reference(*tags: bytes) -> Any:
    """Return the layout of the number of an earlier record, which must have one of `tags`."""
    return ExprAdapter(
        Int32sl,
        lambda number, context: context._params.records.record(number, tags),
        lambda record, context: context._params.records.number(record, tags),
    )


def listed(item: Any) -> Any:
    """Return the layout of a count and that many items."""
    return PrefixedArray(Int32ul, item)


def by_name(item: Any) -> Any:
    """Return the layout of a dictionary: a list of names, each followed by its item."""
    return _pairs(Text, item, "name")


def by_reference(tags: tuple[bytes, ...], item: Any) -> Any:
    """Return the layout of a dictionary whose keys are records."""
    return _pairs(reference(*tags), item, "record")


def _pairs(key: Any, item: Any, called: str) -> Any:
    def dictionary(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            raise ValueError(f"a list has the same {called} twice")
        return mapping

    return converted(listed(Sequence(key, item)), dictionary, lambda mapping: list(mapping.items()))


def _truth(byte: int) -> bool:
    if byte > 1:
        raise ValueError(f"a flag must be 0 or 1, not {byte}")
    return bool(byte)


Blob = _Blob()
Bool = converted(Int8ul, _truth, int)
# A name taken from a file system may hold lone surrogates, which strict UTF-8 refuses.
Text = converted(
    Blob, lambda data: data.decode(errors="surrogatepass"), lambda text: text.encode(errors="surrogatepass")
)
Real = Float64l
Vec2, Vec3, Vec4 = (converted(Real[count], tuple, list) for count in (2, 3, 4))
