"""A file's buffers, and the arrays in them."""

import base64
import io
import json
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from trimesh.exchange.gltf import load_gltf

from engine3d_formats.gltf.container import Json, entry
from engine3d_formats.pieces import check_indices
from engine3d_formats.source import Source

_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_SIZES = {5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4}


def embedded(uri: str) -> bytes | None:
    """Return the bytes of a `data:` URI, or None if it names a file."""
    return base64.b64decode(uri.partition(",")[2]) if uri.startswith("data:") else None


def file_name(uri: str, source: Source) -> str:
    """Return the name under which to look for a URI's file. Many exporters forget to escape it."""
    return uri if source.find(uri) else unquote(uri)


class Arrays:
    """Reads buffers and accessors when first asked, and counts all that it unpacks against the limit on bytes."""

    def __init__(self, tree: Json, own_buffer: bytes | None, source: Source) -> None:
        self._tree, self._source = tree, source
        self._own_buffer, self._unpacked = own_buffer, 0
        self._buffers: dict[int, bytes] = {}
        self._arrays: dict[int, NDArray[Any]] = {}

    def view(self, index: int) -> memoryview:
        """Return the bytes of a buffer view."""
        view = entry(self._tree, "bufferViews", index)
        start, length = view.get("byteOffset", 0), view["byteLength"]
        if not 0 <= start <= start + length <= len(buffer := self._buffer(view["buffer"])):
            raise ValueError(f"bufferViews[{index}] runs past the end of its buffer: is that cut short?")
        return memoryview(buffer)[start : start + length]

    def __getitem__(self, index: int) -> NDArray[Any]:
        """Return an accessor's (count, width) values; normalised whole numbers as fractions."""
        if index not in self._arrays:
            accessor = entry(self._tree, "accessors", index)
            if "bufferView" not in accessor and "sparse" not in accessor:
                raise ValueError(f"accessors[{index}] has no data")
            values = self._dense(accessor)
            if sparse := accessor.get("sparse"):
                rows = self._dense(sparse["indices"] | {"count": sparse["count"], "type": "SCALAR"})[:, 0]
                check_indices(rows, len(values))
                values = values.copy()
                values[rows] = self._dense(accessor | {"byteOffset": 0, "count": sparse["count"]} | sparse["values"])
            if accessor.get("normalized") and values.dtype.kind in "ui":
                values = np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
            self._arrays[index] = values
        return self._arrays[index]

    def spend(self, size: int) -> None:
        """Count bytes that are about to be made, since a small file can use the same ones any number of times."""
        self._unpacked += size
        self._source.check_limit("file_bytes", self._unpacked)

    def _dense(self, accessor: Json) -> NDArray[Any]:
        count, width, kind = accessor["count"], _WIDTHS[accessor["type"]], accessor["componentType"]
        if not isinstance(count, int) or count < 1:
            raise ValueError("an accessor's count must be a whole number, at least 1")
        self.spend(count * (row_bytes := width * _SIZES[kind]))
        if "bufferView" in accessor:
            stride = entry(self._tree, "bufferViews", accessor["bufferView"]).get("byteStride") or row_bytes
            start, length = accessor.get("byteOffset", 0), stride * (count - 1) + row_bytes
            data = bytes(self.view(accessor["bufferView"])[start : start + length])
            if start < 0 or stride < row_bytes or len(data) != length:
                raise ValueError(f"an accessor does not fit in bufferViews[{accessor['bufferView']}]")
        else:
            self._source.check_limit("primitives", count)
            stride, data = row_bytes, bytes(count * row_bytes)
        layout = {"bufferView": 0, "count": count, "type": accessor["type"], "componentType": kind}
        return _decoded(data, stride, layout).reshape(count, width)

    def _buffer(self, index: int) -> bytes:
        if index not in self._buffers:
            uri = entry(self._tree, "buffers", index).get("uri")
            data = self._own_buffer if uri is None else embedded(uri)
            if data is None and uri and (file := self._source.find(file_name(uri, self._source))):
                self.spend(file.stat().st_size)
                data = file.read_bytes()
            if data is None:
                raise ValueError(f"buffer {uri or index!r} was not found in the model's folder")
            self._buffers[index] = data
        return self._buffers[index]


def _decoded(data: bytes, stride: int, accessor: Json) -> NDArray[Any]:
    """Have trimesh read one accessor, as the points of a file of its own.

    Given the whole file, it would ignore sparse and normalised values, drop fans, strips of lines and all that hangs
    from a camera, and make up zeros for compressed meshes.
    """
    tree = {
        "buffers": [{"uri": "data"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data), "byteStride": stride}],
        "accessors": [accessor],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 0}]}],
    }
    (cloud,) = load_gltf(io.BytesIO(json.dumps(tree).encode()), resolver={"data": data})["geometry"].values()
    return np.asarray(cloud["vertices"])
