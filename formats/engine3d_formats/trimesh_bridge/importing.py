"""trimesh's objects as a world."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from engine3d import Material, Mesh, T3DObject, TWorld, checks
from engine3d.maths.arrays import Floats
from engine3d_formats.files import warn
from engine3d_formats.frames import Z_UP_FROM, place, up_axis
from engine3d_formats.pieces import Piece, joined, rows_by_value
from engine3d_formats.report import Report
from engine3d_formats.shading import fractions, opacity_and_tints
from engine3d_formats.trimesh_bridge.materials import Importer, given
from engine3d_formats.trimesh_bridge.sharing import shared


def from_trimesh(geometry: trimesh.parent.Geometry, *, up: str = "z") -> TWorld:
    """Return a world of a trimesh `Trimesh`, `PointCloud`, path or `Scene`, whose instances share their meshes.

    The numbers stay as they are, unless `up` names another axis that is to be turned upright.
    """
    checks.named("geometry", checks.instance_of(trimesh.parent.Geometry), geometry)
    world, converter = TWorld(), _Converter(Z_UP_FROM[up_axis(up)])
    if isinstance(geometry, trimesh.Scene):
        _add_scene(geometry, world, converter)
    else:
        mesh, materials = converter.contents(geometry)
        world.add(mesh, materials=materials, name=str(geometry.metadata.get("name") or ""))
    warn(converter.report)
    return world


def _add_scene(scene: trimesh.Scene, world: TWorld, converter: "_Converter") -> None:
    children = defaultdict(list)
    for parent, child, link in scene.graph.to_edgelist():  # type: ignore[no-untyped-call]
        children[parent].append((child, link))
    waiting: list[tuple[object, T3DObject | None]] = [(scene.graph.base_frame, None)]
    for node, parent in waiting:
        for child, link in children.pop(node, ()):
            obj = world.add(name=str(child), parent=parent)
            if link.get("geometry") in scene.geometry:
                obj.mesh, obj.materials = converter.contents(scene.geometry[link["geometry"]])
            place(obj, converter.turn @ np.array(link.get("matrix", np.eye(4))) @ converter.turn.T, world)
            waiting.append((child, obj))


class _Converter:
    """Converts each geometry and material once, so that what was shared stays shared."""

    def __init__(self, turn: Floats) -> None:
        self.turn, self.report = turn, Report(Path("from_trimesh"))
        self._contents: dict[int, tuple[Mesh | None, list[Material]]] = {}
        self._importer = Importer()

    def contents(self, geometry: Any) -> tuple[Mesh | None, list[Material]]:
        if id(geometry) not in self._contents:
            pieces, materials = self._pieces(geometry)
            mesh = shared(joined([piece.moved(self.turn) for piece in pieces])) if pieces else None
            self._contents[id(geometry)] = mesh, materials or [Material()]
        return self._contents[id(geometry)]

    def _pieces(self, geometry: Any) -> tuple[list[Piece], list[Material]]:
        if isinstance(geometry, trimesh.Trimesh):
            return self._faces(geometry)
        if isinstance(geometry, trimesh.PointCloud):
            points, colors = np.array(geometry.vertices), np.asarray(geometry.colors)
            cloud = Piece(0, np.arange(len(points))[:, None], points)
            opacity, arrays = _tints(colors) if colors.size else (1.0, {})
            return [replace(cloud, **arrays)], [Material(opacity=opacity)]
        if hasattr(geometry, "entities"):
            return _lines(geometry)
        self.report.count("skipped", type(geometry).__name__)
        return [], []

    def _faces(self, mesh: Any) -> tuple[list[Piece], list[Material]]:
        visual, faces = mesh.visual, np.array(mesh.faces).reshape(-1, 3)
        # Asked for normals that it was not given, trimesh would make some up that smooth every edge.
        normals = np.array(mesh.vertex_normals) if "vertex_normals" in mesh._cache else None
        whole = Piece(0, faces, np.array(mesh.vertices).reshape(-1, 3), normals)
        if visual.kind == "vertex":
            opacity, arrays = _tints(visual.vertex_colors)
            return [replace(whole, **arrays)], [Material(opacity=opacity)]
        if visual.kind == "face":
            opacity, arrays = _tints(np.repeat(visual.face_colors, 3, axis=0))
            return [whole.split(**arrays)], [Material(opacity=opacity)]
        if visual.kind != "texture":
            return [whole], []
        tints = visual.vertex_attributes.data.get("color")
        opacity, arrays = (1.0, {}) if tints is None else _tints(tints)
        if opacity < 1:  # the material may be shared with other meshes, so it cannot take this one's opacity
            arrays["alphas"] = np.full(len(whole.points), opacity)
        whole = replace(
            whole, uvs=None if visual.uv is None or not len(visual.uv) else np.array(visual.uv)[:, :2], **arrays
        )
        finishes = [self._importer.material(each) for each in getattr(visual.material, "materials", [visual.material])]
        pieces = [whole]
        if visual.face_materials is not None:
            pieces = [whole.part(rows, slot) for slot, rows in rows_by_value(np.asarray(visual.face_materials))]
        opaque = {slot for slot, (_, uses_alpha) in enumerate(finishes) if not uses_alpha}
        pieces = [replace(piece, alphas=None) if piece.slot in opaque else piece for piece in pieces]
        return pieces, [material for material, _ in finishes]


def _tints(colors: Any) -> tuple[float, dict[str, Any]]:
    return opacity_and_tints(fractions(colors))


def _lines(path: Any) -> tuple[list[Piece], list[Material]]:
    pieces: list[Piece] = []
    slots: dict[tuple[float, ...], int] = {}
    for entity in path.entities:
        line = np.array(entity.discrete(path.vertices))
        if len(line) > 1:
            color = tuple(fractions(given(entity.color, [255] * 3))[:3])
            ends = np.arange(len(line) - 1)[:, None] + np.arange(2)
            pieces.append(
                Piece(slots.setdefault(color, len(slots)), ends, np.pad(line, [(0, 0), (0, 3 - line.shape[1])]))
            )
    return pieces, list(map(Material, slots))
