"""A glTF tree and its buffer, as they are put together."""

from functools import cache

import numpy as np

from engine3d import Material, Texture
from engine3d.maths.arrays import Floats, Ints, box_around, unit
from engine3d.maths.srgb import linear_from_srgb
from engine3d_formats.gltf.container import Json
from engine3d_formats.gltf.materials import material_fields, sampler_fields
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
        self._material = cache(self._add_material)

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
        return geometry | {"material": self._material(material, piece.uvs is not None)}

    def _add_geometry(self, piece: Piece) -> Json:
        arrays = {"POSITION": piece.points}
        if piece.normals is not None:  # each must have length 1, also where we have none
            arrays["NORMAL"] = np.where((normals := unit(piece.normals)).any(axis=1, keepdims=True), normals, (0, 1, 0))
        if piece.colors is not None:
            arrays["COLOR_0"] = linear_from_srgb(piece.colors)
        if piece.uvs is not None:
            arrays["TEXCOORD_0"] = piece.uvs * (1, -1) + (0, 1)
        return {
            "attributes": {name: self.accessor(rows, _VERTEX_DATA) for name, rows in arrays.items()},
            "indices": self.accessor(piece.cells.reshape(-1, 1), _INDEX_DATA),
            "mode": _MODES[piece.corners],
        }

    def _add_material(self, material: Material, has_uvs: bool) -> int:
        texture = self._texture(material.texture) if material.texture is not None and has_uvs else None
        return self.add("materials", material_fields(material, texture))

    def _add_texture(self, texture: Texture) -> int:
        data, suffix = image_file(texture)
        kind = "image/png" if suffix == ".png" else "image/jpeg"
        image = self.add("images", {"name": file_name(texture.name), "mimeType": kind, "bufferView": self._view(data)})
        return self.add("textures", {"source": image, "sampler": self.add("samplers", sampler_fields(texture))})

    def _view(self, data: bytes, use: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)}
        self.buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view | ({"target": use} if use else {}))
