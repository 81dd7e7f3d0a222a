"""glTF's meshes as ours."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d import Material, Mesh, Rig
from engine3d.maths.arrays import Floats, Ints
from engine3d.maths.srgb import srgb_from_linear
from engine3d_formats.gltf.accessors import Accessors
from engine3d_formats.gltf.draco import packing_of
from engine3d_formats.gltf.items import Item, among
from engine3d_formats.gltf.materials import Finish, Finishes
from engine3d_formats.gltf.rigs import TARGETS, accessors_of_rig, morph_names, read_rig, with_stiff_parts_jointed
from engine3d_formats.limits import memory_for
from engine3d_formats.mending import sound_mesh
from engine3d_formats.pieces import Piece, z_up
from engine3d_formats.polygons import strip_faces
from engine3d_formats.source import Source

_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)
_mode = among({mode: mode for mode in range(7)})
_BYTES_PER_ROW_OF_A_RIG = 12


def _from_bottom(uvs: Floats) -> Floats:
    return np.column_stack([uvs[:, 0], np.float32(1) - uvs[:, 1]])


_FROM_GLTF: dict[str, Callable[[Floats], Floats]] = {
    "normals": z_up,
    "uvs": _from_bottom,
    "colors": lambda colors: srgb_from_linear(colors[:, :3]),
    "alphas": lambda alphas: alphas.clip(0, 1),
    "second_uvs": _from_bottom,
    "tangents": lambda tangents: np.column_stack([z_up(tangents[:, :3]), tangents[:, 3]]),
}


class Meshes:
    """Makes a mesh of each list of primitives, within the limit on memory."""

    def __init__(self, accessors: Accessors, source: Source) -> None:
        self._accessors, self._source, self._report = accessors, source, source.report
        self._finishes, self._cells, self._points = Finishes(accessors, source), 0, 0
        self._made: dict[Hashable, Mesh | None] = {}
        self._rigs: dict[Hashable, Rig | None] = {}
        self.partly_stiff: set[Rig] = set()
        """The rigs whose last joint is no joint of a skin, but the mesh's own node."""

    def read(self, item: Item) -> tuple[Mesh | None, list[Material]]:
        """Return a mesh, unless nothing is left of it, and its materials.

        glTF repeats a mesh to give it other materials. Such repeats are one mesh here, with the first one's name.
        """
        parts, slots, primitives = [], dict[Material, int](), item.children("primitives")
        for primitive in primitives:
            if "POSITION" in primitive.child("attributes"):
                finish = self._finishes.of(primitive)
                parts.append((primitive, finish, slots.setdefault(finish.material, len(slots))))
            else:
                self._report.count("skipped", "primitives without positions")
        names, alone = morph_names(item), len(parts) == 1
        shape = tuple((_shape_of(each, finish), packing_of(each), slot) for each, finish, slot in parts), names
        if shape not in self._made:
            pieces = [replace(self._piece(each, finish, names, alone), slot=slot) for each, finish, slot in parts]
            self._made[shape] = self._joined(pieces, item.name)
        return self._made[shape], list(slots) or [Material()]

    def _joined(self, pieces: list[Piece], name: str) -> Mesh | None:
        # Every piece is filled up to the most morphs and joints that any has.
        widths = [_width(piece.rig) for piece in pieces]
        widest = max(widths, default=0)
        spare = sum(len(piece.points) * (widest - width) for piece, width in zip(pieces, widths, strict=True))
        self._accessors.spend(_BYTES_PER_ROW_OF_A_RIG * spare)
        jointed = with_stiff_parts_jointed(pieces)
        mesh = sound_mesh(jointed or pieces, self._report, crease_angle=0, name=name)  # glTF's bare faces are flat
        if jointed and mesh and mesh.rig and mesh.rig.joint_count > max(p.rig.joint_count for p in pieces if p.rig):
            self.partly_stiff.add(mesh.rig)
        return mesh

    def _piece(self, primitive: Item, finish: Finish, names: tuple[str, ...], alone: bool) -> Piece:
        attributes, mode = primitive.child("attributes"), primitive.get("mode", _mode, _TRIANGLES)
        points = self._accessors.get(attributes, "POSITION", 3)
        normals = self._optional(attributes, "NORMAL", len(points), 3)
        uvs, second_uvs = (self._optional(attributes, f"TEXCOORD_{n}", len(points), 2) for n in finish.tex_coords)
        tangents = self._optional(attributes, "TANGENT", len(points), 4)
        tangents = None if normals is None else tangents  # glTF has flat faces ignore them
        colors = self._optional(attributes, "COLOR_0", len(points), 3, 4)
        alphas = colors[:, 3] if colors is not None and finish.uses_alpha and (colors[:, 3:] < 1).any() else None
        if (order := self._accessors.draco_indices(primitive)) is not None:
            mode = _TRIANGLES if mode == _TRIANGLE_STRIP else mode
        elif "indices" in primitive:
            order = self._accessors.get(primitive, "indices", 1)[:, 0]
            order = order.view("<i4") if order.dtype == "<u4" else order.astype(np.int32)
        else:
            order = np.arange(len(points), dtype=np.int32)
        self._cells += len(order) // (3 if mode == _TRIANGLES else 1)
        self._points += min(len(points), len(order))
        self._source.check_limit("memory", memory_for(primitives=self._cells, points=self._points))
        rig = self._rig(primitive, len(points), min(len(points), len(order)), names)
        cells = self._cells_of(order, mode)
        piece = Piece(0, cells, points, normals, uvs, colors, alphas, second_uvs, tangents, rig=rig)
        # Primitives may share one long list of points. One with a bad index is cut down later, as it is mended.
        if (not alone or len(order) < len(points)) and order.view(np.uint32).max(initial=0) < len(points):
            piece = piece.part()
        arrays = {field: _FROM_GLTF[field](rows) for field, rows in piece.arrays.items()}
        return Piece(0, piece.cells, z_up(piece.points), **arrays, hidden_edges=None, rig=piece.rig)

    def _rig(self, primitive: Item, size: int, used: int, names: tuple[str, ...]) -> Rig | None:
        """Return the rig of `size` points, of which a primitive uses some. Those that share the points share it too."""
        if not (accessors := accessors_of_rig(primitive)):
            return None
        morphed = tuple(name in primitive.child("attributes") for name in TARGETS.values())
        key = accessors, packing_of(primitive), names, size, morphed
        self._accessors.spend(_BYTES_PER_ROW_OF_A_RIG * len(accessors) * (used + size * (key not in self._rigs)))
        if key not in self._rigs:
            self._rigs[key] = read_rig(primitive, size, names, self._optional, self._report)
        return self._rigs[key]

    def _optional(self, attributes: Item, name: str, count: int, *widths: int) -> NDArray[Any] | None:
        values = self._accessors.get(attributes, name, *widths) if name in attributes else None
        if values is not None and len(values) != count:
            self._report.count("dropped", f"{name} of another length than POSITION")
            return None
        return values

    def _cells_of(self, order: Ints, mode: int) -> Ints:
        """Return the faces, segments or points that a primitive's mode makes of its list of indices."""
        if mode in (_LINE_LOOP, _LINE_STRIP):
            return np.column_stack([order, np.roll(order, -1)])[: None if mode == _LINE_LOOP else -1]
        if mode == _TRIANGLE_STRIP:
            return strip_faces(order)
        if mode == _TRIANGLE_FAN:
            return np.column_stack([order[:1].repeat(len(order[2:])), order[1:-1], order[2:]])
        count, spare = divmod(len(order), corners := {_POINTS: 1, _LINES: 2, _TRIANGLES: 3}[mode])
        self._report.count("dropped", "indices that make no whole line or triangle", spare)
        return order[: count * corners].reshape(count, corners)


def _width(rig: Rig | None) -> int:
    """Return about how many rows of three numbers a rig has for each point."""
    return 0 if rig is None else len(TARGETS) * len(rig.morphs) + (0 if rig.joints is None else rig.joints.shape[1])


def _shape_of(primitive: Item, finish: Finish) -> Hashable:
    """Return all that a primitive's piece depends on."""
    attributes = primitive.child("attributes")
    names = ("POSITION", "NORMAL", "TANGENT", "COLOR_0", *(f"TEXCOORD_{number}" for number in finish.tex_coords))
    links = [*((attributes, name) for name in names), (primitive, "indices")]
    accessors = tuple(holder.link(key, "accessors") if key in holder else None for holder, key in links)
    has_alphas = finish.uses_alpha and "COLOR_0" in attributes
    return accessors, accessors_of_rig(primitive), primitive.get("mode", _mode, _TRIANGLES), has_alphas
