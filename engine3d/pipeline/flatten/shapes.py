"""Meshes laid out for drawing: a topology of clusters, and float32 vertex attributes."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from engine3d.jit.instances import Room, Table, separate_rows
from engine3d.pipeline.flatten.clusters import give_topologies, give_vertices
from engine3d.pipeline.flatten.origins import with_origins
from engine3d.pipeline.flatten.pieces import Part, keep_topologies, pieces_of
from engine3d.pipeline.layout.scene import DRAW
from engine3d.scene.mesh import Mesh

Shape: TypeAlias = tuple[bytes, Room, Room]
"""The primitives of a mesh that have one material slot and one origin: a `DRAW` with only what they decide, and the
memory of their vertices and of their topology. A plain tuple of these costs the garbage collector nothing."""


def shapes_of(meshes: Sequence[Mesh], parts: Sequence[Part]) -> list[dict[int, tuple[Shape, ...]]]:
    """Return a part of each mesh, by material slot. It is made once, and all that are missing are made together."""
    missing: dict[tuple[Mesh, Part], dict[int, tuple[Shape, ...]]] = {}
    found = [
        mesh.cache.get(part) or missing.setdefault((mesh, part), {}) for mesh, part in zip(meshes, parts, strict=True)
    ]
    if pieces := pieces_of(missing):
        pieces, table = with_origins(pieces)
        topologies = give_topologies(table, pieces.topologies, [part.keeps_order for part in pieces.parts])
        made = zip(*_draws_and_vertices(table), topologies, strict=True)
        keep_topologies(pieces, topologies)
        for mesh, part, slot, shape in zip(pieces.meshes, pieces.parts, pieces.slots, made, strict=True):
            by_slot = missing[mesh, part]
            by_slot[slot] = (*by_slot.get(slot, ()), shape)
    for (mesh, part), by_slot in missing.items():  # only now, when they are whole, may another thread find them
        mesh.cache[part] = by_slot
    return found


def _draws_and_vertices(table: Table) -> tuple[list[bytes], list[Room]]:
    vertices, low, high, checksums = give_vertices(table)
    rows, draws = table.rows, np.zeros(len(vertices), DRAW)
    draws["shape"], draws["origin"] = rows["stored_shape"]["address"], rows["origin"]
    draws["centre"], draws["half_size"], draws["fingerprint"] = (low + high) / 2, (high - low) / 2, checksums
    rounding = np.where(rows["double_positions"]["length"], np.finfo(np.float64).eps, np.finfo(np.float32).eps)
    draws["origin_rounding"] = np.abs(rows["origin"]).max(axis=1) * rounding
    draws["face_count"], draws["cluster_count"] = rows["shape"]["face_count"], rows["shape"]["cluster_count"]
    return separate_rows(draws), vertices
