"""An OBJ file as a world: an object for each `o` and `g` name."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from engine3d import T3DObject, TWorld
from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.scene.mesh import CREASE_ANGLE
from engine3d_formats.dot_obj.materials import Library
from engine3d_formats.dot_obj.statements import Contents
from engine3d_formats.guard import refusing
from engine3d_formats.limits import memory_for
from engine3d_formats.mending import mended, unless_all_dropped
from engine3d_formats.pieces import Piece, joined, rows_by_value, used_points, z_up
from engine3d_formats.shading import fractions
from engine3d_formats.source import Source

_T = TypeVar("_T")

WRITTEN_BY = "# Written by engine3d"
_BYTES_PER_BYTE = 5  # the memory that parsing takes, against the file's size


class _Part(NamedTuple):
    """An object's faces of one smoothing group, or its segments, or its points."""

    cells: Ints
    """(n, corners, 3) indices of v, vt and vn."""
    states: Ints
    crease_angle: float
    hidden_edges: Bools | None = None


def read(source: Source) -> TWorld:
    """Read an OBJ file, with the materials and textures that lie beside it."""
    source.up = "y"
    source.check_limit("memory", _BYTES_PER_BYTE * source.path.stat().st_size)
    with refusing(source):
        contents = Contents(source.path.read_bytes(), source)
        if len(contents.points) > 2:  # more than the padding
            return unless_all_dropped(_Reader(contents, source).read(), source)
    if source.path.read_bytes().strip() != WRITTEN_BY.encode():
        raise source.error("has no vertices: it is empty, or not OBJ")
    return TWorld(name=source.path.stem)


class _Reader:
    def __init__(self, contents: Contents, source: Source) -> None:
        self._contents, self._source, self._report = contents, source, source.report
        self._world, library = TWorld(name=source.path.stem), Library(source, contents.libraries)
        self._materials, self._material_of = _numbered([library[state.material].material for state in contents.states])
        self._uv_transform_of = np.array([library[state.material].uv_transform for state in contents.states], "f4")
        self._whole = Piece(0, np.empty((0, 1), np.intp), z_up(contents.points))
        if contents.colors is not None:
            self._whole = replace(self._whole, colors=fractions(contents.colors, self._report))
        self._normals = z_up(contents.normals.astype(np.float32))
        self._unused = {"uvs": contents.uvs, "normals": contents.normals}
        if not any(state.material for state in contents.states):
            self._report.count("skipped", "materials that no usemtl names", len(library))

    def read(self) -> TWorld:
        parts = self._parts()
        self._source.check_limit("objects", len(parts))
        self._source.check_limit("memory", memory_for(objects=len(parts), meshes=len(parts)))
        made = {names: self._add(names[1] or names[0], own) for names, own in parts.items()}
        for (name, group), obj in list(made.items()):
            if name and group:  # a group within an object hangs from it
                obj.parent = made[name, ""] = made.get((name, "")) or self._world.add(name=name)
        for field, table in self._unused.items():
            self._report.count("skipped", f"{field} that nothing uses", len(table) - 2)
        return self._world

    def _parts(self) -> dict[tuple[str, str], list[_Part]]:
        """Return the parts of each object, by its `o` and `g` names."""
        contents = self._contents
        names, name_of = _numbered([(it.object, "" if it.group == it.object else it.group) for it in contents.states])
        groups, group_of = _numbered([state.smoothing for state in contents.states])
        parts, is_used = defaultdict(list), np.zeros(len(contents.points), bool)
        for keyword in "flp":
            cells, states, hidden = contents.cells(keyword)
            is_used[cells[..., 0]] = True
            # Smoothing groups matter only to faces that lack normals.
            group = np.where(cells[..., 2].all(axis=1) | (keyword != "f"), 0, group_of[states])
            for key, rows in rows_by_value(name_of[states] * len(groups) + group):
                angle = {"": CREASE_ANGLE, "off": 0}.get(groups[key % len(groups)], 180)
                part = _Part(cells[rows], states[rows], angle, None if hidden is None else hidden.take(rows, axis=0))
                parts[key // len(groups)].append(part)
        if not parts and not contents.has_elements:  # a bare list of vertices is a cloud
            cells = np.pad(np.arange(1, len(is_used) - 1)[:, None, None], [(0, 0), (0, 0), (0, 2)])
            return {names[-1]: [_Part(cells, np.full(len(cells), len(contents.states) - 1), CREASE_ANGLE)]}
        self._report.count("skipped", "vertices that nothing uses", len(is_used) - 2 - int(is_used.sum()))
        return {names[index]: parts[index] for index in sorted(parts)}

    def _add(self, name: str, parts: list[_Part]) -> T3DObject:
        if len(parts) > 1 and parts[-1].cells.shape[1] == 1:
            self._report.count("skipped", "points among faces or lines", len(parts.pop().cells))
        pieces = [self._piece(part) for part in parts]
        if sum(piece.corners == 3 for piece in pieces) > 1:
            pieces = [piece.shaded(part.crease_angle) for piece, part in zip(pieces, parts, strict=True)]
        mesh = joined(pieces, parts[0].crease_angle)
        used, slots = used_points(self._material_of[np.concatenate([part.states for part in parts])])
        if len(used) > 1 and pieces[0].corners > 1:
            mesh = mesh.replace(face_materials=slots[: len(mesh.faces)], segment_materials=slots[len(mesh.faces) :])
        elif len(used) > 1:
            self._report.count("skipped", "further materials of a cloud", len(used) - 1)
        materials = [self._materials[index] for index in used.tolist()]
        return self._world.add(mesh, name=name or self._source.path.stem, materials=materials)

    def _piece(self, part: _Part) -> Piece:
        v, vt, vn = np.moveaxis(part.cells, 2, 0)
        if v.shape[1] == 1 and len(self._normals) == len(self._whole.points):
            vn = v  # points cannot name normals, so scanners write one for each vertex
        of_corners: dict[str, Floats] = {}
        if vt.any():
            uvs = self._contents.uvs.take(vt, axis=0).astype(np.float32)
            scale, offset = np.moveaxis(self._uv_transform_of[part.states, None], 2, 0)
            of_corners["uvs"] = (uvs * scale + offset).reshape(-1, 2)
        if vn.any():
            of_corners["normals"] = self._normals.take(vn.ravel(), axis=0)
        self._unused = {field: table for field, table in self._unused.items() if field not in of_corners}
        piece = replace(self._whole, cells=v, hidden_edges=part.hidden_edges)
        piece = mended(piece.part().split(**of_corners), self._report)
        return replace(piece, colors=None) if piece.colors is not None and piece.colors.min(initial=1) == 1 else piece


def _numbered(keys: list[_T]) -> tuple[list[_T], Ints]:
    """Return the distinct keys in order, and each key's index among those."""
    indices: dict[_T, int] = {}
    numbers = [indices.setdefault(key, len(indices)) for key in keys]
    return list(indices), np.array(numbers)
