"""A glTF tree and its buffer, as they are put together."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from engine3d import Material, Texture
from engine3d.maths.arrays import Floats, Ints, box_around, unit
from engine3d.maths.srgb import linear_from_srgb
from engine3d_formats.gltf.container import Json
from engine3d_formats.gltf.material_writing import Wearer, material_fields, sampler_fields
from engine3d_formats.images import image_file
from engine3d_formats.names import file_name
from engine3d_formats.pieces import Piece

_FLOAT, _UNSIGNED_INT = 5126, 5125
_VERTEX_DATA, _INDEX_DATA = 34962, 34963
_MODES = {1: 0, 2: 1, 3: 4}  # by the corners of a cell


class Document:
    """Takes a file's contents an item at a time."""

    def __init__(self) -> None:
        self.tree: Json = {"asset": {"version": "2.0", "generator": "engine3d"}}
        self.buffer = bytearray()
        self._geometry, self._texture = cache(self._add_geometry), cache(self._add_texture)
        self._material, self._sampler = cache(self._add_material), cache(self._add_sampler)
        self._images: dict[int, int] = {}  # by the identity of the cache, which all textures of an image share

    def add(self, kind: str, item: Json) -> int:
        """Append an item to one of the tree's lists, and return its index."""
        self.tree.setdefault(kind, []).append(item)
        return len(self.tree[kind]) - 1

    def accessor(self, rows: Floats | Ints, use: int | None = None) -> int:
        """Store (n, width) numbers, and return their accessor."""
        whole = rows.dtype.kind in "ui"
        stored = rows.astype("<u4" if whole else "<f4")
        accessor = {
            "bufferView": self._view(stored.tobytes(), use),
            "componentType": _UNSIGNED_INT if whole else _FLOAT,
            "type": f"VEC{rows.shape[1]}" if rows.shape[1] > 1 else "SCALAR",
            "count": len(rows),
            **dict(zip(("min", "max"), box_around(stored).tolist(), strict=True)),
        }
        return self.add("accessors", accessor)

    def primitive(self, piece: Piece, material: Material) -> Json:
        """Return a primitive. Its data is stored once, whatever materials it comes with."""
        geometry: Json = self._geometry(piece)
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
        return {
            "attributes": {name: self.accessor(rows, _VERTEX_DATA) for name, rows in arrays.items()},
            "indices": self.accessor(piece.cells.reshape(-1, 1), _INDEX_DATA),
            "mode": _MODES[piece.corners],
        }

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


def _has_alphas(piece: Piece) -> bool:
    return piece.alphas is not None and bool(piece.alphas.min() < 1)


def _extensions_in(part: object) -> Iterator[str]:
    if isinstance(part, dict):
        yield from part.get("extensions", ())
    for inner in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        yield from _extensions_in(inner)
