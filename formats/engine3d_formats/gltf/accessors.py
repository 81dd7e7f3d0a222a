"""A file's buffers, and the arrays in them."""

import base64
from functools import cache
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from engine3d import checks
from engine3d.maths.arrays import Bytes, Ints, read_frozen
from engine3d_formats.gltf.draco import Packing, Stream, declared_counts, packing_of
from engine3d_formats.gltf.items import Item, among, whole
from engine3d_formats.gltf.meshopt import compression_of, decompressed
from engine3d_formats.limits import memory_for
from engine3d_formats.source import Source

_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}


def resolved(item: Item, source: Source) -> bytes | str:
    """Return the bytes in an item's `data:` URI, or the name of its file. Many exporters forget to escape that."""
    if not (uri := item.get("uri", checks.text)).startswith("data:"):
        return uri if source.find(uri) else unquote(uri)
    try:
        return base64.b64decode(uri.partition(",")[2] + "==")
    except ValueError:
        raise source.error("its data is not base64", item.place) from None


class Accessors:
    """Reads buffers and accessors, compressed or not, when first asked, and holds all that it unpacks to the limits."""

    def __init__(self, own_buffer: Bytes | None, source: Source) -> None:
        self._own_buffer, self._source, self._unpacked = own_buffer, source, 0
        self._buffer, self._array = cache(self._read_buffer), cache(self._read_array)
        self._meshopt, self._draco = cache(self._read_meshopt), cache(self._read_draco)

    def view(self, view: Item) -> Bytes:
        """Return the bytes of a buffer view."""
        if part := compression_of(view):
            view.pass_over("buffer", "byteOffset", "byteLength")  # a fallback, which mostly has no data
            return self._meshopt(part)
        return self._stored(view)

    def get(self, item: Item, key: str, *widths: int) -> NDArray[Any]:
        """Return the (count, width) values of the accessor that a field names; normalised ones as fractions.

        An attribute of a primitive comes from its Draco stream, if that has it.
        """
        accessor, packing = item.link(key, "accessors"), item.holder and packing_of(item.holder)
        id = dict(packing.ids).get(key) if packing else None
        values = self._array(accessor) if id is None else self._array(accessor, packing, id)
        if values.shape[1] not in widths:
            raise ValueError(f"{item.place}.{key} must have {widths[0]} numbers to a row, not {values.shape[1]}")
        return values

    def draco_indices(self, primitive: Item) -> Ints | None:
        """Return a primitive's indices, if it is a Draco stream that has them."""
        if (packing := packing_of(primitive)) is None:
            return None
        if len((stream := self._draco(packing)).corners):
            return stream.corners
        return None if packing.indices and "bufferView" in packing.indices else np.arange(stream.points, dtype=np.int32)

    def spend(self, size: int) -> None:
        """Count bytes that are about to be made, since a small file can use the same ones any number of times."""
        self._unpacked += size
        self._source.check_limit("file_bytes", self._unpacked)
        self._source.check_limit("memory", 2 * self._unpacked)

    def _read_array(self, accessor: Item, packing: Packing | None = None, id: int = 0) -> NDArray[Any]:
        count, width = accessor.get("count", whole), accessor.get("type", among(_WIDTHS))
        kind = np.dtype(accessor.get("componentType", among(_TYPES)))
        normalized = accessor.get("normalized", bool, False)
        if packing:
            accessor.pass_over("bufferView", "byteOffset")
            self.spend(count * width * 4)
            values = self._draco(packing).rows(id, kind, normalized)
        else:
            values = self._rows(accessor, count, width, kind)
        if "sparse" in accessor:
            sparse = accessor.child("sparse")
            indices, changed = sparse.child("indices"), sparse.get("count", whole)
            rows = self._rows(indices, changed, 1, np.dtype(indices.get("componentType", among(_TYPES))))[:, 0]
            if rows.dtype.kind != "u" or (rows >= len(values)).any():
                raise ValueError(f"{indices.place} are out of range")
            values = values.copy()
            values[rows] = self._rows(sparse.child("values"), changed, width, kind)
        if normalized and kind.kind != "f":
            values = np.maximum(values / np.float32(np.iinfo(kind).max), -1)
        return values

    def _rows(self, item: Item, count: int, width: int, kind: np.dtype[Any]) -> NDArray[Any]:
        self.spend(count * width * 4)
        start, row_bytes = item.get("byteOffset", whole, 0), width * kind.itemsize
        if "bufferView" not in item or not count:
            return np.zeros((count, width), kind)
        data = self.view(view := item.link("bufferView", "bufferViews"))
        stride = view.get("byteStride", whole, 0) or row_bytes
        if not row_bytes <= stride < 1 << 31 or start + stride * (count - 1) + row_bytes > len(data):
            raise ValueError(f"{item.place} does not fit in {view.place}")
        rows: NDArray[Any] = np.ndarray((count, width), kind, data, start, (stride, kind.itemsize))
        return np.require(rows, requirements=["C_CONTIGUOUS", "ALIGNED"])

    def _read_meshopt(self, part: Item) -> Bytes:
        return decompressed(part, self._stored(part), self.spend)

    def _read_draco(self, packing: Packing) -> Stream:
        data = self.view(packing.view).tobytes()
        points, faces = declared_counts(data, packing.view.place)
        if packing.indices:
            packing.indices.pass_over("componentType", "bufferView", "byteOffset")
            faces = max(faces, packing.indices.get("count", whole) // 3)
        self._source.check_limit("primitives", faces)
        self._source.check_limit("memory", memory_for(primitives=faces, points=points))
        self.spend(12 * faces + 16 * points * len(packing.ids))  # an attribute has at most four floats
        return Stream(data, packing.view.place)

    def _stored(self, view: Item) -> Bytes:
        start, length = view.get("byteOffset", whole, 0), view.get("byteLength", whole)
        if start + length > len(buffer := self._buffer(view.link("buffer", "buffers"))):
            raise self._source.error("runs past the end of its buffer: is that cut short?", view.place)
        return buffer[start : start + length]

    def _read_buffer(self, buffer: Item) -> Bytes:
        if "uri" not in buffer:
            if (data := self._own_buffer) is None:
                raise self._source.error("has no data", buffer.place)
        elif isinstance(found := resolved(buffer, self._source), bytes):
            data = np.frombuffer(found, np.uint8)
        elif file := self._source.find(found):
            self.spend(size := file.stat().st_size)
            with file.open("rb") as opened:
                data = read_frozen(opened, size)
        else:
            raise self._source.error(self._source.not_found("buffer", found))
        if len(data) + 3 < (length := buffer.get("byteLength", whole, 0)):  # some exporters count in the padding
            raise self._source.error(f"is cut short: it has {len(data):,} of its {length:,} bytes", buffer.place)
        return data
