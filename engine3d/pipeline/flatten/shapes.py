"""Meshes laid out for drawing: a topology of clusters, and float32 vertex attributes."""

import zlib
from collections.abc import Sequence
from itertools import compress
from typing import Any, TypeAlias

import numpy as np

from engine3d.jit.instances import Room, Table, separate_rows
from engine3d.maths.arrays import Floats
from engine3d.pipeline.flatten.clouds import finish_cloud
from engine3d.pipeline.flatten.clusters import give_topologies, give_vertices, room_for_vertices
from engine3d.pipeline.flatten.origins import with_origins
from engine3d.pipeline.flatten.pieces import Part, Pieces, keep_topologies, pieces_of
from engine3d.pipeline.layout.scene import DRAW
from engine3d.scene.mesh import POINT_ARRAYS, Mesh

Shape: TypeAlias = tuple[bytes, Room, Room, tuple[Any, ...]]
"""The primitives of a mesh that have one material slot and one origin: a `DRAW` with only what they decide, and the
memory of their vertices and of their topology. If the mesh has a rig, there follows their `PIECE` with what that
refers to. A plain tuple of these costs the garbage collector nothing."""

_MOST_LOOSENING = 4  # of clusters that are kept for new points, before it pays to make them anew


def shapes_of(meshes: Sequence[Mesh], parts: Sequence[Part]) -> list[dict[int, tuple[Shape, ...]]]:
    """Return a part of each mesh, by material slot. It is made once, and all that are missing are made together."""
    missing: dict[tuple[Mesh, Part], dict[int, tuple[Shape, ...]]] = {}
    found = [
        mesh.cache.get(part) or missing.setdefault((mesh, part), {}) for mesh, part in zip(meshes, parts, strict=True)
    ]
    if pieces := pieces_of(missing):
        pieces, table = with_origins(pieces)
        topologies = give_topologies(table, pieces.topologies, [part.keeps_order for part in pieces.parts])
        vertices = table.allocate(_room_for(table))
        low, high, looseness = give_vertices(table)
        if (scattered := looseness > _MOST_LOOSENING * np.array(pieces.first_looseness)).any():
            for mesh in compress(pieces.meshes, scattered):
                mesh.connectivity.clear()
            return shapes_of(meshes, parts)
        keep_topologies(pieces, topologies, looseness)
        draws = _draws(table, low, high, _finish_clouds(pieces, table, vertices))
        made = zip(draws, vertices, topologies, _for_posing(pieces, table), strict=True)
        for mesh, part, slot, shape in zip(pieces.meshes, pieces.parts, pieces.slots, made, strict=True):
            by_slot = missing[mesh, part]
            by_slot[slot] = (*by_slot.get(slot, ()), shape)
    for (mesh, part), by_slot in missing.items():  # only now, when they are whole, may another thread find them
        mesh.cache[part] = by_slot
    return found


def _room_for(table: Table) -> dict[str, Any]:
    """Balls also need room for their clusters' sizes, and for normals that may be estimated."""
    room, has_balls = room_for_vertices(table), table.rows["has_balls"]
    if has_balls.any():
        shape, vertices = room["shape"], room["shape"]["vertices"]
        shape["cluster_sizes"] = shape["clusters"] * has_balls
        vertices["normal"] = np.where(has_balls & (vertices["size"] == 0), vertices["position"], vertices["normal"])
    return room


def _finish_clouds(pieces: Pieces, table: Table, vertices: list[Room]) -> Floats:
    """Return each piece's largest size."""
    largest = np.zeros(len(vertices))
    for row in np.flatnonzero(table.rows["has_balls"]).tolist():
        largest[row] = finish_cloud(pieces.meshes[row], table.rows["shape"][[row]], vertices[row])
    return largest


def fingerprint_of(mesh: Mesh) -> int:
    """Return a checksum of all that decides what a mesh looks like."""
    if "fingerprint" not in mesh.cache:
        shape = mesh.rest if mesh.is_deformed else mesh  # its own normals would have to be worked out
        held = (getattr(shape if field == "normals" else mesh, field) for field in POINT_ARRAYS)
        arrays = mesh.points, mesh.faces, mesh.segments, *held
        sums = [None if array is None else zlib.crc32(array.data) for array in arrays]
        mesh.cache["fingerprint"] = zlib.crc32(repr((sums, mesh.crease_angle)).encode())
    checksum: int = mesh.cache["fingerprint"]
    return checksum


def _for_posing(pieces: Pieces, table: Table) -> list[tuple[Any, ...]]:
    return [
        () if mesh.rig is None else (table.rows[row].tobytes(), pieces.primitives[row], pieces.sources[row])
        for row, mesh in enumerate(pieces.meshes)
    ]


def _draws(table: Table, low: Floats, high: Floats, largest_sizes: Floats) -> list[bytes]:
    rows, draws = table.rows, np.zeros(len(table.rows), DRAW)
    draws["shape"], draws["origin"] = rows["stored_shape"]["address"], rows["origin"]
    draws["centre"], draws["half_size"] = (low + high) / 2, (high - low) / 2
    draws["largest_size"] = largest_sizes
    rounding = np.where(rows["double_positions"]["length"], np.finfo(np.float64).eps, np.finfo(np.float32).eps)
    draws["origin_rounding"] = np.abs(rows["origin"]).max(axis=1) * rounding
    draws["face_count"], draws["cluster_count"] = rows["shape"]["face_count"], rows["shape"]["cluster_count"]
    return separate_rows(draws)
