"""Taking meshes apart into what becomes one shape each."""

from typing import NamedTuple

import numpy as np

from engine3d.jit.instances import Table
from engine3d.maths.arrays import Bytes, Floats, Ints
from engine3d.maths.welding import weld
from engine3d.pipeline.flatten.normals import point_normals, shaded
from engine3d.pipeline.layout.pieces import PIECE
from engine3d.pipeline.layout.scene import ATTRIBUTES
from engine3d.scene.mesh import Mesh
from engine3d.scene.topology import unique_edges


class Part(NamedTuple):
    """What a mode draws of a mesh."""

    kind: str
    """"faces", "segments", "edges" or "points"."""
    keeps_order: bool
    """Whether neighbours must not be put together, since z-sorting settles ties by the mesh's own order."""


class Primitives:
    """Three corners each, all of one material slot, and their topology once they are clustered."""

    __slots__ = ("corners", "slot", "topology")

    def __init__(self, slot: int, corners: Ints) -> None:
        self.slot, self.corners = slot, corners
        self.topology: Bytes | None = None


class Piece(NamedTuple):
    """Some primitives of a mesh. See `PIECE`."""

    mesh: Mesh
    part: Part
    primitives: Primitives
    sources: Ints | None
    normals: Floats | None


def pieces_of(wanted: list[tuple[Mesh, Part]]) -> list[Piece]:
    """Return a piece for each material slot that each part uses."""
    pieces, shading = [], iter(shaded([mesh for mesh, part in wanted if part.kind == "faces"]))
    for mesh, part in wanted:
        corners, sources, normals = (
            next(shading) if part.kind == "faces" else (mesh.segments, None, point_normals(mesh))
        )
        if part.kind in ("edges", "points"):  # they are chosen by position; the others outlast a change of points
            by_slot = _by_slot(*_edges(mesh) if part.kind == "edges" else _dots(mesh))
        elif (known := mesh.connectivity.get(part)) and known[0] is corners:
            by_slot = known[1]
        else:
            is_faces = part.kind == "faces"
            by_slot = _by_slot(corners, mesh.face_materials) if is_faces else _by_slot(*_segments(mesh))
            mesh.connectivity[part] = corners, by_slot
        for primitives in by_slot:
            pieces.append(Piece(mesh, part, primitives, sources, normals))
    return pieces


def table_of(pieces: list[Piece]) -> Table:
    """Return a `PIECE` for each, with what is given."""
    meshes, parts, primitives, sources, normals = zip(*pieces, strict=True)
    attributes = {
        name: normals if name == "normal" else [getattr(mesh, field) for mesh in meshes]
        for name, (field, _) in ATTRIBUTES.items()
    }
    table = Table(PIECE, len(pieces))
    table.refer({"primitives": [each.corners for each in primitives], "sources": sources, "attributes": attributes})
    rows, is_double = table.rows, np.array([points.itemsize == 8 for points in attributes["position"]])
    rows["double_positions"][is_double] = rows["attributes"]["position"][is_double]
    rows["attributes"]["position"]["length"][is_double] = 0
    rows["has_sides"] = [part.kind == "faces" for part in parts]
    return table


def _segments(mesh: Mesh) -> tuple[Ints, Ints | None]:
    return mesh.segments.take([0, 1, 0], axis=1), mesh.segment_materials


def _edges(mesh: Mesh) -> tuple[Ints, Ints | None]:
    edges, faces = unique_edges(mesh.points, mesh.faces)
    corners = edges.astype(np.int32).take([0, 1, 0], axis=1)
    return corners, None if mesh.face_materials is None else mesh.face_materials[faces]


def _dots(mesh: Mesh) -> tuple[Ints, Ints | None]:
    slots = np.zeros(len(mesh.points), np.int32)
    for corners, materials in ((mesh.segments, mesh.segment_materials), (mesh.faces, mesh.face_materials)):
        if materials is not None:
            slots[corners] = materials[:, None]
    points = np.flatnonzero(weld(mesh.points) == np.arange(len(slots)))
    return points.astype(np.int32).repeat(3).reshape(-1, 3), slots[points]


def _by_slot(corners: Ints, slots: Ints | None) -> list[Primitives]:
    if not len(corners):
        return []
    if slots is None or not np.count_nonzero(slots != slots[0]):
        return [Primitives(0 if slots is None else int(slots[0]), corners)]
    order = np.argsort(slots, kind="stable")
    used, starts = np.unique(slots[order], return_index=True)
    return list(map(Primitives, used.tolist(), np.split(corners.take(order, axis=0), starts[1:])))
