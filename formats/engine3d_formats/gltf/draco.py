"""Primitives whose faces and attributes are in a Draco stream."""

import io
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine3d import checks
from engine3d.maths.arrays import Ints
from engine3d_formats.gltf.items import Item, whole

DRACO = "KHR_draco_mesh_compression"

_START = b"DRACO"
_POINT_CLOUD, _SEQUENTIAL, _HAS_METADATA = 0, 0, 0x8000
_FIRST_FLOAT_TYPE = 9  # the codes below it are whole numbers


class Packing(NamedTuple):
    """Where a primitive's stream is, the id that each attribute has in it, and the accessor of its indices."""

    view: Item
    ids: tuple[tuple[str, int], ...]
    indices: Item | None


def packing_of(primitive: Item) -> Packing | None:
    """Return how a primitive is compressed, if it is."""
    if "extensions" not in primitive or DRACO not in primitive.child("extensions"):
        return None
    part = primitive.extension(DRACO)
    indices = primitive.link("indices", "accessors") if "indices" in primitive else None
    return Packing(part.link("bufferView", "bufferViews"), part.get("attributes", _ids), indices)


def _ids(value: Any) -> tuple[tuple[str, int], ...]:
    return tuple((name, whole(id)) for name, id in checks.instance_of(dict)(value).items())


class Stream:
    """What a stream holds. Its counts overrule those of the accessors, which many exporters fill in before encoding."""

    def __init__(self, data: bytes, place: str) -> None:
        import DracoPy

        try:
            geometry = DracoPy.decode(data)
            self._attributes = {attribute["unique_id"]: attribute for attribute in geometry.attributes}
            self.points = len(geometry.points)
            faces = geometry.faces if isinstance(geometry, DracoPy.DracoMesh) else ()
        except MemoryError:
            raise
        except Exception:
            raise _damaged(place) from None
        self.corners: Ints = np.asarray(faces, np.int32).ravel()
        """Three for each face. A point cloud has none."""
        self._place = place

    def rows(self, id: int, kind: np.dtype[Any], normalized: bool) -> NDArray[Any]:
        """Return an attribute as an accessor of that kind would hold it."""
        if (attribute := self._attributes.get(id)) is None or (values := attribute["data"]) is None:
            raise ValueError(f"the Draco stream in {self._place} has no attribute {id}")
        if values.dtype.kind != "f" or kind.kind == "f":
            return np.asarray(values, kind)
        # DracoPy gives signed numbers as floats, and divides them itself if the stream too calls them normalised.
        if normalized and (attribute["data_type"] >= _FIRST_FLOAT_TYPE or np.abs(values).max(initial=0) <= 1):
            values = values * np.iinfo(kind).max
        return np.asarray(values.round(), kind)


def declared_counts(data: bytes, place: str) -> tuple[int, int]:
    """Return the points and faces that a stream's header announces. The decoder makes room for them unseen."""
    if not data.startswith(_START):
        raise ValueError(f"{place} is not a Draco stream")
    header = _Header(data, place)
    major, minor, geometry, method, flags = map(header.number, (1, 1, 1, 1, 2))
    if major != 2:
        raise ValueError(f"{place} is Draco {major}.{minor}, and only version 2 can be read")
    if flags & _HAS_METADATA:
        for _ in range(header.varint()):
            header.varint()  # the attribute that it is about
            header.skip_metadata()
        header.skip_metadata()
    if geometry == _POINT_CLOUD:
        return header.number(4), 0
    if method == _SEQUENTIAL:
        faces, points = (header.varint() if minor >= 2 else header.number(4) for _ in range(2))
        return points, faces
    header.number(1)  # the kind of traversal
    if minor < 2:
        header.varint()  # the points added at seams
    return header.varint(), header.varint()


class _Header:
    def __init__(self, data: bytes, place: str) -> None:
        self._file, self._place = io.BytesIO(data), place
        self._file.seek(len(_START))

    def number(self, size: int) -> int:
        if len(data := self._file.read(size)) < size:
            raise _damaged(self._place)
        return int.from_bytes(data, "little")

    def varint(self) -> int:
        value = 0
        for shift in range(0, 35, 7):
            value |= ((byte := self.number(1)) & 127) << shift
            if byte < 128:
                return value
        raise _damaged(self._place)

    def skip_metadata(self) -> None:
        """Go past a table of names and values, and the named tables within it."""
        waiting = self._skip_entries()
        while waiting:
            self._file.seek(self.number(1), io.SEEK_CUR)
            waiting += self._skip_entries() - 1

    def _skip_entries(self) -> int:
        for _ in range(self.varint()):
            self._file.seek(self.number(1), io.SEEK_CUR)
            self._file.seek(self.varint(), io.SEEK_CUR)
        return self.varint()


def _damaged(place: str) -> ValueError:
    return ValueError(f"the Draco stream in {place} is cut short or damaged")
