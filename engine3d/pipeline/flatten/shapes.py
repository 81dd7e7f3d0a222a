"""Meshes laid out for drawing: a topology of clusters, and float32 vertex attributes."""

import zlib
from collections.abc import Iterable

import numpy as np

from engine3d.maths.arrays import Bytes
from engine3d.pipeline.flatten.clusters import Topology, give_topologies, give_vertices
from engine3d.pipeline.flatten.origins import with_origins
from engine3d.pipeline.flatten.pieces import Part, Piece, pieces_of
from engine3d.pipeline.layout.scene import DRAW, SHAPE
from engine3d.scene.mesh import Mesh


class Shape:
    """The primitives of a mesh that have one material slot and one origin."""

    __slots__ = ("_fingerprint", "_memory", "_topology", "draw")

    def __init__(self, draw: bytes, memory: Bytes, topology: Topology) -> None:
        self.draw = draw
        """A `DRAW` with only what the shape decides."""
        self._memory, self._topology, self._fingerprint = memory, topology, 0

    @property
    def fingerprint(self) -> int:
        """A checksum of its clusters and vertices."""
        self._fingerprint = self._fingerprint or zlib.crc32(self._memory[SHAPE.itemsize :].data)
        return self._fingerprint


def make_shapes(wanted: Iterable[tuple[Mesh, Part]]) -> None:
    """Put each part's shapes, by material slot, into its mesh's `cache`. Those that are not there are made together."""
    missing: dict[tuple[Mesh, Part], dict[int, tuple[Shape, ...]]]
    missing = {each: {} for each in wanted if each[1] not in each[0].cache}
    if pieces := pieces_of(list(missing)):
        for (mesh, part, primitives, *_), shape in zip(*_shapes_of(pieces), strict=True):
            by_slot = missing[mesh, part]
            by_slot[primitives.slot] = (*by_slot.get(primitives.slot, ()), shape)
    for (mesh, part), by_slot in missing.items():
        mesh.cache[part] = by_slot


def _shapes_of(pieces: list[Piece]) -> tuple[list[Piece], list[Shape]]:
    pieces, table = with_origins(pieces)
    known = [piece.primitives.topology for piece in pieces]
    topologies = give_topologies(table, known, [piece.part.keeps_order for piece in pieces])
    for piece, topology in zip(pieces, topologies, strict=True):
        piece.primitives.topology = topology
    memory, low, high = give_vertices(table)

    rows, draws = table.rows, np.zeros(len(pieces), DRAW)
    draws["shape"], draws["origin"] = rows["stored_shape"]["address"], rows["origin"]
    draws["centre"], draws["half_size"] = (low + high) / 2, (high - low) / 2
    rounding = np.where(rows["double_positions"]["length"], np.finfo(np.float64).eps, np.finfo(np.float32).eps)
    draws["origin_rounding"] = np.abs(rows["origin"]).max(axis=1) * rounding
    draws["face_count"], draws["cluster_count"] = rows["shape"]["face_count"], rows["shape"]["cluster_count"]
    return pieces, list(map(Shape, draws.view(f"V{DRAW.itemsize}").tolist(), memory, topologies))
