"""Meshes laid out for drawing: a topology of clusters, and float32 vertex attributes."""

from typing import TypeAlias

import numpy as np

from engine3d.jit.instances import separate_rows
from engine3d.maths.arrays import Bytes
from engine3d.pipeline.flatten.clusters import give_topologies, give_vertices
from engine3d.pipeline.flatten.origins import with_origins
from engine3d.pipeline.flatten.pieces import Part, Piece, pieces_of
from engine3d.pipeline.layout.scene import DRAW
from engine3d.scene.mesh import Mesh

Shape: TypeAlias = tuple[bytes, Bytes, Bytes]
"""The primitives of a mesh that have one material slot and one origin: a `DRAW` with only what they decide, and the
memory of their vertices and of their topology. A plain tuple of these costs the garbage collector nothing."""


def shapes_of(meshes: list[Mesh], parts: list[Part]) -> list[dict[int, tuple[Shape, ...]]]:
    """Return a part of each mesh, by material slot. It is made once, and all that are missing are made together."""
    missing: dict[tuple[Mesh, Part], dict[int, tuple[Shape, ...]]]
    missing = {(mesh, part): {} for mesh, part in zip(meshes, parts, strict=True) if part not in mesh.cache}
    if pieces := pieces_of(list(missing)):
        for piece, shape in zip(*_made_of(pieces), strict=True):
            by_slot, slot = missing[piece.mesh, piece.part], piece.primitives.slot
            by_slot[slot] = (*by_slot.get(slot, ()), shape)
    for (mesh, part), by_slot in missing.items():
        mesh.cache[part] = by_slot
    return [mesh.cache[part] for mesh, part in zip(meshes, parts, strict=True)]


def _made_of(pieces: list[Piece]) -> tuple[list[Piece], list[Shape]]:
    pieces, table = with_origins(pieces)
    known = [piece.primitives.topology for piece in pieces]
    topologies = give_topologies(table, known, [piece.part.keeps_order for piece in pieces])
    for piece, topology in zip(pieces, topologies, strict=True):
        piece.primitives.topology = topology
    memory, low, high, checksums = give_vertices(table)

    rows, draws = table.rows, np.zeros(len(pieces), DRAW)
    draws["shape"], draws["origin"] = rows["stored_shape"]["address"], rows["origin"]
    draws["centre"], draws["half_size"] = (low + high) / 2, (high - low) / 2
    rounding = np.where(rows["double_positions"]["length"], np.finfo(np.float64).eps, np.finfo(np.float32).eps)
    draws["origin_rounding"] = np.abs(rows["origin"]).max(axis=1) * rounding
    draws["face_count"], draws["cluster_count"] = rows["shape"]["face_count"], rows["shape"]["cluster_count"]
    draws["fingerprint"] = checksums
    return pieces, list(zip(separate_rows(draws), memory, topologies, strict=True))
