"""A glTF tree and its buffer, as they are put together."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d import Material, Texture
from engine3d.maths.arrays import Floats, box_around, unit
from engine3d.maths.srgb import linear_from_srgb
from engine3d_formats.gltf.container import Json
from engine3d_formats.gltf.material_writing import Wearer, material_fields, sampler_fields
from engine3d_formats.gltf.rig_writing import influence_arrays, target_arrays
from engine3d_formats.images import image_file
from engine3d_formats.names import file_name
from engine3d_formats.pieces import Piece

_COMPONENTS = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_VERTEX_DATA, _INDEX_DATA = 34962, 34963
_MODES = {1: 0, 2: 1, 3: 4}  # by the corners of a cell
_SPARSE_BELOW = 3 / 8  # the share of rows at which they take half the room, with their indices


class Document:
    """Takes a file's contents an item at a time."""

    def __init__(self) -> None:
        self.tree: Json = {"asset": {"version": "2.0", "generator": "engine3d"}}
        self.buffer = bytearray()
        self.parents: list[int | None] = []
        """That of each node."""
        self._influences, self._shared = cache(self._add_influences), dict[tuple[str, bytes], int]()
        self._geometry, self._texture = cache(self._add_geometry), cache(self._add_texture)
        self._material, self._sampler = cache(self._add_material), cache(self._add_sampler)
        self._images: dict[int, int] = {}  # by the identity of the cache, which all textures of an image share

    def add(self, kind: str, item: Json) -> int:
        """Append an item to one of the tree's lists, and return its index."""
        self.tree.setdefault(kind, []).append(item)
        return len(self.tree[kind]) - 1

    def node(self, fields: Json, parent: int | None) -> int:
        """Add a node, and return its index."""
        self.parents.append(parent)
        index = self.add("nodes", fields)
        if parent is not None:
            self.tree["nodes"][parent].setdefault("children", []).append(index)
        return index

    def shared_accessor(self, rows: Floats, purpose: str) -> int:
        """Return an accessor for (n, width) numbers. Equal ones are stored once for each purpose."""
        if (key := (purpose, _stored(rows).tobytes())) not in self._shared:
            self._shared[key] = self._accessor(rows)
        return self._shared[key]

    def primitive(self, piece: Piece, material: Material, skinned: bool) -> Json:
        """Return a primitive. Its data is stored once, whatever materials it comes with, and with a skin or without."""
        geometry: Json = self._geometry(piece)
        if skinned:
            geometry = geometry | {"attributes": geometry["attributes"] | self._influences(piece)}
        needs_normal_map = "clearcoat_normal" in material.maps and "TANGENT" not in geometry["attributes"]
        wearer = Wearer(len(uv_sets_of(piece)), _has_alphas(piece), needs_normal_map)
        return geometry | {"material": self._material(material, wearer)}

    def list_extensions(self) -> None:
        """Name in `extensionsUsed` all that the tree has."""
        holders = [self.tree.get("materials", []), {"extensions": self.tree.get("extensions", {})}]
        if used := sorted(set(_extensions_in(holders))):
            self.tree["extensionsUsed"] = used

    def _add_geometry(self, piece: Piece) -> Json:
        arrays = {"POSITION": piece.points}
        if piece.normals is not None:  # each must have length 1, also where we have none
            arrays["NORMAL"] = np.where((normals := unit(piece.normals)).any(axis=1, keepdims=True), normals, (0, 1, 0))
            if piece.tangents is not None and (along := unit(piece.tangents[:, :3])).any(axis=1).all():
                arrays["TANGENT"] = np.column_stack([along, np.where(piece.tangents[:, 3] < 0, -1, 1)])
        if piece.colors is not None:
            arrays["COLOR_0"] = linear_from_srgb(piece.colors)
        if piece.alphas is not None and _has_alphas(piece):
            arrays["COLOR_0"] = np.column_stack([arrays.get("COLOR_0", np.ones(piece.points.shape)), piece.alphas])
        arrays |= {f"TEXCOORD_{number}": uvs * (1, -1) + (0, 1) for number, uvs in enumerate(uv_sets_of(piece))}
        geometry = {
            "attributes": {name: self._accessor(rows, _VERTEX_DATA) for name, rows in arrays.items()},
            "indices": self._accessor(piece.cells.reshape(-1, 1), _INDEX_DATA),
            "mode": _MODES[piece.corners],
        }
        morphs = target_arrays(piece.rig, arrays) if piece.rig else []
        targets = [{name: self._add_offsets(rows) for name, rows in morph.items()} for morph in morphs]
        return geometry | ({"targets": targets} if targets else {})

    def _add_influences(self, piece: Piece) -> Json:
        assert piece.rig is not None
        return {name: self._accessor(rows, _VERTEX_DATA) for name, rows in influence_arrays(piece.rig).items()}

    def _add_offsets(self, rows: Floats) -> int:
        """Store a morph's offsets: only those that are not 0, if they are few. Not every reader takes none at all."""
        stored = _stored(rows)
        moved = np.flatnonzero(stored.any(axis=1)) if stored.any() else np.zeros(1, int)
        if len(moved) >= _SPARSE_BELOW * len(rows):
            return self._accessor(stored, _VERTEX_DATA)
        sparse = {
            "count": len(moved),
            "indices": {"bufferView": self._view(_stored(moved).tobytes()), "componentType": _COMPONENTS["uint32"]},
            "values": {"bufferView": self._view(stored[moved].tobytes())},
        }
        return self.add("accessors", _described(stored) | {"sparse": sparse})

    def _accessor(self, rows: NDArray[Any], use: int | None = None) -> int:
        stored = _stored(rows)
        return self.add("accessors", {"bufferView": self._view(stored.tobytes(), use)} | _described(stored))

    def _add_material(self, material: Material, wearer: Wearer) -> int:
        return self.add("materials", material_fields(material, wearer, self._texture_index))

    def _texture_index(self, texture: Texture) -> int:
        if id(texture.cache) not in self._images:
            data, suffix = image_file(texture)
            kind = "image/png" if suffix == ".png" else "image/jpeg"
            image = {"name": file_name(texture.name), "mimeType": kind, "bufferView": self._view(data)}
            self._images[id(texture.cache)] = self.add("images", image)
        return self._texture(self._images[id(texture.cache)], self._sampler(texture.wraps, texture.filter))

    def _add_texture(self, image: int, sampler: int) -> int:
        return self.add("textures", {"source": image, "sampler": sampler})

    def _add_sampler(self, wraps: tuple[str, str], filter: str) -> int:
        return self.add("samplers", sampler_fields(wraps, filter))

    def _view(self, data: bytes, use: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)}
        self.buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view | ({"target": use} if use else {}))


def uv_sets_of(piece: Piece) -> list[Floats]:
    """Return the sets of UVs to write. glTF has no second one without a first."""
    if piece.second_uvs is None:
        return [] if piece.uvs is None else [piece.uvs]
    return [np.zeros_like(piece.second_uvs) if piece.uvs is None else piece.uvs, piece.second_uvs]


def _stored(rows: NDArray[Any]) -> NDArray[Any]:
    """Return numbers as one of the `_COMPONENTS`. Only unsigned ones keep their size."""
    return rows.astype({"f": "<f4", "i": "<u4"}.get(rows.dtype.kind, rows.dtype.newbyteorder("<")), copy=False)


def _described(stored: NDArray[Any]) -> Json:
    kind = {"componentType": _COMPONENTS[stored.dtype.name], "type": _TYPES[stored.shape[1]], "count": len(stored)}
    return kind | dict(zip(("min", "max"), box_around(stored).tolist(), strict=True))


def _has_alphas(piece: Piece) -> bool:
    return piece.alphas is not None and bool(piece.alphas.min() < 1)


def _extensions_in(part: object) -> Iterator[str]:
    if isinstance(part, dict):
        yield from part.get("extensions", ())
    for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        yield from _extensions_in(inner)
