"""Meshes laid out for drawing: a topology of clusters, and float32 vertex attributes."""

import zlib
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from engine3d.jit.instances import Instance
from engine3d.jit.trace import WIDTH
from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.maths.welding import weld
from engine3d.pipeline.flatten.clusters import CHUNK, Topology, bounded_clusters, cluster
from engine3d.pipeline.flatten.origins import by_origin
from engine3d.pipeline.layout.scene import ATTRIBUTES, SHAPE
from engine3d.scene.mesh import Connectivity, Mesh
from engine3d.scene.topology import unique_edges


class Shape:
    """The primitives of a mesh that have one material and one origin, as a `SHAPE`."""

    def __init__(self, mesh: Mesh, topology: Topology, origin: Floats, has_sides: bool) -> None:
        self.topology = topology
        self._vertices = {
            name: _attribute(name, values, topology.sources, origin)
            for name, (field, _) in ATTRIBUTES.items()
            if (values := getattr(mesh, field)) is not None
        }
        clusters = bounded_clusters(topology, self._vertices["position"], has_sides)
        self.struct = Instance(
            SHAPE,
            corners=topology.corners,
            face_numbers=topology.face_numbers,
            face_count=topology.face_count,
            cluster_count=topology.cluster_count,
            vertices=self._vertices,
            clusters=clusters,
        )
        centres, half_sizes = (clusters[name][: topology.cluster_count] for name in ("centre", "half_size"))
        low, high = (centres - half_sizes).min(axis=0), (centres + half_sizes).max(axis=0)
        self.box: dict[str, Any] = {
            "origin": origin,
            "origin_rounding": float(np.abs(origin).max()) * float(np.finfo(mesh.points.dtype).eps),
            "centre": (low + high) / 2,
            "half_size": (high - low) / 2,
        }
        """Those fields of a `DRAW`."""

    @cached_property
    def fingerprint(self) -> int:
        """A checksum of its vertices."""
        return zlib.crc32(repr([zlib.crc32(values.data) for values in self._vertices.values()]).encode())


_shapes: WeakKeyDictionary[Mesh, dict[tuple[str, bool], dict[int, list[Shape]]]] = WeakKeyDictionary()
_topologies: WeakKeyDictionary[Connectivity, dict[tuple[str, bool, int], Topology]] = WeakKeyDictionary()


def shapes_of(mesh: Mesh, part: str, keep_order: bool) -> dict[int, list[Shape]]:
    """Return a mesh's "faces", "segments", "edges" or "points" by material slot. They are made once for each mesh.

    Neighbours are put together unless `keep_order`, which z-sorting needs to settle ties.
    """
    made = _shapes.setdefault(mesh, {})
    if (part, keep_order) not in made:
        made[part, keep_order] = _build(mesh, part, keep_order)
    return made[part, keep_order]


def _build(mesh: Mesh, part: str, keep_order: bool) -> dict[int, list[Shape]]:
    mesh = mesh.with_normals() if part == "faces" and len(mesh.faces) else mesh
    all_corners, slots = _primitives(mesh, part)
    if not len(all_corners):
        return {}
    shapes: dict[int, list[Shape]] = {}
    for slot, slot_corners in [(0, all_corners)] if slots is None else _by_slot(all_corners, slots):
        groups = by_origin(mesh, slot_corners)
        # Edges, points and groups are chosen by position. Any other topology outlasts a change of points.
        lasts = part in ("faces", "segments") and len(groups) == 1
        for origin, corners in groups:
            known = _topologies.setdefault(mesh.connectivity, {}) if lasts else {}
            if (key := (part, keep_order, slot)) not in known:
                known[key] = cluster(mesh.points, corners, origin, keep_order)
            shapes.setdefault(slot, []).append(Shape(mesh, known[key], origin, has_sides=part == "faces"))
    return shapes


def _primitives(mesh: Mesh, part: str) -> tuple[Ints, Ints | None]:
    """Return three corners for each primitive, and its material slot."""
    if part == "faces":
        return mesh.faces, mesh.face_materials
    if part == "segments":
        return mesh.segments[:, [0, 1, 0]], mesh.segment_materials
    if part == "edges":
        edges, faces = unique_edges(mesh.points, mesh.faces)
        return edges[:, [0, 1, 0]], None if mesh.face_materials is None else mesh.face_materials[faces]
    slots = np.zeros(len(mesh.points), np.int32)
    for corners, materials in ((mesh.segments, mesh.segment_materials), (mesh.faces, mesh.face_materials)):
        if materials is not None:
            slots[corners] = materials[:, None]
    points = np.flatnonzero(weld(mesh.points) == np.arange(len(slots)))
    return np.column_stack([points] * 3), slots[points]


def _by_slot(corners: Ints, slots: Ints) -> list[tuple[int, Ints]]:
    order = np.argsort(slots, kind="stable")
    used, starts = np.unique(slots[order], return_index=True)
    return list(zip(used.tolist(), np.split(corners[order], starts[1:]), strict=True))


def _attribute(name: str, values: Floats, sources: Ints, origin: Floats) -> Floats:
    """Return an attribute for each vertex, with rows to spare: lanes read eight vertices, and four numbers of each."""
    result = np.zeros((len(sources) + WIDTH + 1, values.shape[1]), np.float32)
    for start in range(0, len(sources), CHUNK):
        chunk = values.take(sources[start : start + CHUNK], axis=0)
        if name == "position":
            chunk = chunk - origin
        elif name == "normal":
            chunk = unit(chunk.astype(np.float64))
        result[start : start + len(chunk)] = chunk
    return result
