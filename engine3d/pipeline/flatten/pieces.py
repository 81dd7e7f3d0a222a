"""Taking meshes apart into what becomes one shape each."""

import math
from collections.abc import Collection, Sequence
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from engine3d.jit.instances import Room, Table
from engine3d.maths.arrays import Floats, Ints
from engine3d.pipeline.flatten.normals import point_normals, shaded
from engine3d.pipeline.layout.pieces import PIECE
from engine3d.pipeline.layout.scene import ATTRIBUTES
from engine3d.scene.edges import edges_of, places_of
from engine3d.scene.mesh import Mesh
from engine3d.scene.topology import unique_edges

WINGED = ("creases", "outlines")
"""The edges that are always drawn, and those that are drawn where the surface turns away from the eye."""


class Part(NamedTuple):
    """What a mode draws of a mesh."""

    kind: str
    """"faces", "segments", "edges", "points", "balls" or "intersections"; or one of the `WINGED`."""
    keeps_order: bool
    """Whether neighbours must not be put together, since z-sorting settles ties by the mesh's own order."""
    angle: float | None = None
    """That of the `Edges`, for the `WINGED`."""


PAPER_FACES, INTERSECTIONS = Part("faces", False), Part("intersections", False)
"""The faces of a hidden-line drawing, and the lines where they cut through others. The two share their shapes."""


class Pieces(NamedTuple):
    """Sets of primitives that have one mesh and one material slot, column by column. See `PIECE`."""

    meshes: Sequence[Mesh]
    parts: Sequence[Part]
    slots: Sequence[int]
    primitives: Sequence[Ints]
    topologies: Sequence[Room | None]
    """For those that were clustered for another mesh of the same connectivity."""
    first_looseness: Sequence[float]
    """That of those when they were clustered; infinity for the others. See `clusters.give_vertices`."""
    sources: Sequence[Ints | None]
    normals: Sequence[Floats | None]
    cut_from: Sequence[object]
    """The faces, segments or edges that they come from; None if they are chosen by position, and so do not last."""

    def table(self) -> Table:
        """Return a `PIECE` for each, with what is given."""
        attributes = {
            name: self.normals if name == "normal" else list(map(attrgetter(field), self.meshes))
            for name, (field, _) in ATTRIBUTES.items()
        }
        table = Table(PIECE, len(self.meshes))
        table.refer({"primitives": self.primitives, "sources": self.sources, "attributes": attributes})
        rows, is_double = table.rows, np.array([mesh.points.itemsize == 8 for mesh in self.meshes])
        rows["double_positions"][is_double] = rows["attributes"]["position"][is_double]
        rows["attributes"]["position"]["length"][is_double] = 0
        rows["corner_count"] = [each.shape[1] for each in self.primitives]
        if (is_winged := rows["corner_count"] == 4).any():  # they have one colour
            for name in ATTRIBUTES.keys() - {"position"}:
                rows["attributes"][name]["length"][is_winged] = 0
        rows["has_sides"] = [part.kind == "faces" for part in self.parts]
        rows["has_balls"] = [part.kind == "balls" for part in self.parts]
        return table


def pieces_of(wanted: Collection[tuple[Mesh, Part]]) -> Pieces | None:
    """Return a piece for each material slot that each part uses, or None if they are all empty."""
    rows, shading = [], iter(shaded([mesh for mesh, part in wanted if part.kind == "faces"]))
    for mesh, part in wanted:
        cut_from: Any
        normals: Floats | None
        if part.kind == "faces":
            cut_from, sources, normals = next(shading)
        elif part.kind in WINGED:
            cut_from, sources, normals = _winged(mesh, part), None, None
        else:
            cut_from, sources, normals = mesh.segments if part.kind == "segments" else None, None, point_normals(mesh)
        if (known := mesh.connectivity.get(part)) and known[0] is cut_from:
            by_slot = known[1:]
        elif part.kind in WINGED:
            by_slot = _by_slot(*cut_from)
        else:
            by_slot = _by_slot(*(cut_from, mesh.face_materials) if part.kind == "faces" else _CHOICES[part.kind](mesh))
        for slot, primitives, topology, looseness in by_slot:
            rows.append((mesh, part, slot, primitives, topology, looseness, sources, normals, cut_from))
    return Pieces(*zip(*rows, strict=True)) if rows else None


def keep_topologies(pieces: Pieces, topologies: list[Room], looseness: Floats) -> None:
    """Leave the topologies with the meshes' connectivity, for `pieces_of` to find when they get new points."""
    kept: dict[tuple[Mesh, Part], tuple[Any, ...]] = {}
    first = np.where(np.isinf(pieces.first_looseness), looseness, pieces.first_looseness).tolist()
    slots = zip(pieces.slots, pieces.primitives, topologies, first, strict=True)
    for key, cut_from, slot in zip(zip(pieces.meshes, pieces.parts, strict=True), pieces.cut_from, slots, strict=True):
        known = kept.get(key, (cut_from,))
        kept[key] = () if cut_from is None or not known else (*known, slot)
    for (mesh, part), known in kept.items():
        mesh.connectivity[part] = known


def _segments(mesh: Mesh) -> tuple[Ints, Ints | None]:
    return mesh.segments.take([0, 1, 0], axis=1), mesh.segment_materials


def _edges(mesh: Mesh) -> tuple[Ints, Ints | None]:
    edges, faces = unique_edges(places_of(mesh), mesh.faces)
    corners = edges.astype(np.int32).take([0, 1, 0], axis=1)
    return corners, None if mesh.face_materials is None else mesh.face_materials[faces]


def _winged(mesh: Mesh, part: Part) -> tuple[Ints, Ints | None]:
    """Return the very same pair for as long as it holds, so that its topology is kept."""
    edges, bends = edges_of(mesh), mesh.is_deformed or mesh.rig is not None
    known = mesh.connectivity.get((part, bends))
    if known is None or known[0] is not edges:
        rows = edges.are_creases(part.angle) if part.kind == "creases" else edges.may_be_outlines(part.angle, bends)
        slots = None if mesh.face_materials is None else mesh.face_materials[edges.faces[rows]]
        known = mesh.connectivity[part, bends] = edges, (edges.corners[rows], slots)
    chosen: tuple[Ints, Ints | None] = known[1]
    return chosen


def _dots(mesh: Mesh) -> tuple[Ints, Ints | None]:
    slots = np.zeros(len(mesh.points), np.int32)
    for corners, materials in ((mesh.segments, mesh.segment_materials), (mesh.faces, mesh.face_materials)):
        if materials is not None:
            slots[corners] = materials[:, None]
    points = np.arange(len(slots))
    if not mesh.is_cloud:  # their seams repeat points; a cloud's are all meant
        points = np.flatnonzero(places_of(mesh) == points)
    return points.astype(np.int32).repeat(3).reshape(-1, 3), slots[points]


_CHOICES = {"segments": _segments, "edges": _edges, "points": _dots, "balls": _dots}


def _by_slot(corners: Ints, slots: Ints | None) -> list[tuple[int, Ints, None, float]]:
    """Return each slot that is used, with its primitives and no topology yet."""
    if not len(corners):
        return []
    if slots is None or not np.count_nonzero(slots != slots[0]):
        return [(0 if slots is None else int(slots[0]), corners, None, math.inf)]
    order = np.argsort(slots, kind="stable")
    used, starts = np.unique(slots[order], return_index=True)
    return list(zip(used.tolist(), np.split(corners.take(order, axis=0), starts[1:]), repeat(None), repeat(math.inf)))
