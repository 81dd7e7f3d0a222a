"""A glTF tree and its buffer, as they are put together."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import trimesh
from trimesh.exchange.gltf import export_glb

from engine3d import Material, Texture
from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.maths.srgb import linear_from_srgb
from engine3d_formats.gltf.container import Json, unpack
from engine3d_formats.gltf.materials import material_fields, sampler_fields
from engine3d_formats.pieces import Piece
from engine3d_formats.target import image_file
from engine3d_formats.trimesh_bridge.exporting import as_trimesh

_FLOAT, _UNSIGNED_INT = 5126, 5125
_VERTEX_DATA, _INDEX_DATA = 34962, 34963


class Document:
    """Starts as trimesh's file of the faces of `pieces`, and takes the rest an item at a time."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        faces = [piece for piece in pieces if piece.corners == 3]
        scene, theirs = trimesh.Scene(), Json()
        scene.geometry.update((str(index), as_trimesh(_with_unit_normals(piece))) for index, piece in enumerate(faces))
        self.buffer = bytearray()
        if faces:
            text, buffer = unpack(export_glb(scene, include_normals=True))  # type: ignore[no-untyped-call]
            theirs, self.buffer = json.loads(text), bytearray(buffer or b"")
        self.tree: Json = {"asset": {"version": "2.0", "generator": "engine3d"}}
        self.tree |= {kind: theirs.get(kind, []) for kind in ("accessors", "bufferViews")}
        self._faces = {faces[int(mesh["name"])]: mesh["primitives"][0] for mesh in theirs.get("meshes", ())}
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
            "min": stored.min(axis=0).tolist(),
            "max": stored.max(axis=0).tolist(),
        }
        return self.add("accessors", accessor)

    def primitive(self, piece: Piece, material: Material) -> Json:
        """Return a primitive. Its data is stored once, whatever materials it comes with."""
        geometry: Json = self._geometry(piece)
        return geometry | {"material": self._material(material, piece.uvs is not None)}

    def _add_geometry(self, piece: Piece) -> Json:
        primitive: Json = self._faces.get(piece) or {
            "attributes": {"POSITION": self.accessor(piece.points, _VERTEX_DATA)},
            "indices": self.accessor(piece.cells.reshape(-1, 1), _INDEX_DATA),
            "mode": piece.corners - 1,
        }
        # trimesh would round colours to bytes, too coarse for linear light, and keeps UVs only with its own materials.
        if piece.colors is not None:
            primitive["attributes"]["COLOR_0"] = self.accessor(linear_from_srgb(piece.colors), _VERTEX_DATA)
        if piece.uvs is not None:
            primitive["attributes"]["TEXCOORD_0"] = self.accessor(piece.uvs * (1, -1) + (0, 1), _VERTEX_DATA)
        return primitive

    def _add_material(self, material: Material, has_uvs: bool) -> int:
        texture = self._texture(material.texture) if material.texture is not None and has_uvs else None
        return self.add("materials", material_fields(material, texture))

    def _add_texture(self, texture: Texture) -> int:
        data, suffix = image_file(texture)
        kind = "image/png" if suffix == ".png" else "image/jpeg"
        image = self.add("images", {"name": texture.name, "mimeType": kind, "bufferView": self._view(data)})
        return self.add("textures", {"source": image, "sampler": self.add("samplers", sampler_fields(texture))})

    def _view(self, data: bytes, use: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)}
        self.buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view | ({"target": use} if use else {}))


def _with_unit_normals(piece: Piece) -> Piece:
    assert piece.normals is not None
    return replace(piece, normals=np.where(piece.normals.any(axis=1, keepdims=True), unit(piece.normals), (0, 1, 0)))
