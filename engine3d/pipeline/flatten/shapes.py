"""Meshes laid out for drawing: float32 vertices, and primitives in small clusters that can be culled whole."""

import math
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.memory import address_of
from engine3d.jit.trace import WIDTH
from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.maths.welding import weld
from engine3d.pipeline.flatten.clusters import CHUNK, make_clusters
from engine3d.pipeline.layout import VERTEX_FLOATS
from engine3d.scene.mesh import Mesh
from engine3d.scene.topology import unique_edges


@dataclass(frozen=True, eq=False)
class Shape:
    """The primitives of a mesh that have one material, and the `SHAPE` struct that refers to them."""

    face_count: int
    cluster_count: int
    fields: tuple[Any, ...]
    arrays: tuple[NDArray[Any], ...]

    def rank(self) -> tuple[Any, ...]:
        """Return a key that orders shapes by a sample of their vertices and colours, not by when they were added."""
        return tuple(array[:: 1 + len(array) // 99].tobytes() for array in self.arrays[:2])


_made: WeakKeyDictionary[Mesh, dict[tuple[str, bool], dict[int, Shape]]] = WeakKeyDictionary()


def shapes_of(mesh: Mesh, part: str, keep_order: bool) -> dict[int, Shape]:
    """Return a mesh's "faces", "segments", "edges" or "points" by material slot. They are made once for each mesh.

    Neighbours are put together unless `keep_order`, which z-sorting needs to settle ties.
    """
    made = _made.setdefault(mesh, {})
    if (part, keep_order) not in made:
        made[part, keep_order] = _build(mesh, part, keep_order)
    return made[part, keep_order]


def _build(mesh: Mesh, part: str, keep_order: bool) -> dict[int, Shape]:
    mesh = mesh.with_normals() if part == "faces" and len(mesh.faces) else mesh
    corners, slots = _primitives(mesh, part)
    if not len(corners):
        return {}
    groups = [(0, corners)] if slots is None else _by_slot(corners, slots)
    return {slot: _shape(mesh, group, keep_order, part == "faces") for slot, group in groups}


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


def _origin(bounds: Floats) -> Floats:
    """Return a round number near the mesh: 0 if it can be, so that meshes that share an edge round it alike."""
    step = math.ldexp(2.0, math.frexp(max(float((bounds[1] - bounds[0]).max()), 1e-100))[1])
    origin: Floats = np.rint(bounds.mean(axis=0) / step) * step
    return origin


def _by_slot(corners: Ints, slots: Ints) -> list[tuple[int, Ints]]:
    order = np.argsort(slots, kind="stable")
    used, starts = np.unique(slots[order], return_index=True)
    return list(zip(used.tolist(), np.split(corners[order], starts[1:]), strict=True))


def _shape(mesh: Mesh, corners: Ints, keep_order: bool, has_sides: bool) -> Shape:
    assert mesh.bounds is not None
    origin, count = _origin(mesh.bounds), len(corners)
    clusters = make_clusters(mesh.points, corners, origin, keep_order, has_sides)
    vertices = np.zeros((len(clusters.sources) + WIDTH, VERTEX_FLOATS), np.float32)
    colors = np.zeros((0 if mesh.colors is None else len(vertices), 4), np.float32)
    for start in range(0, len(clusters.sources), CHUNK):
        sources = clusters.sources[start : start + CHUNK]
        rows = slice(start, start + len(sources))
        vertices[rows, :3] = mesh.points.take(sources, axis=0) - origin
        if mesh.normals is not None:
            vertices[rows, 3:6] = unit(mesh.normals.take(sources, axis=0).astype(np.float64))
        if mesh.uvs is not None:
            vertices[rows, 6:] = mesh.uvs.take(sources, axis=0)
        if mesh.colors is not None:
            colors[rows, :3] = mesh.colors.take(sources, axis=0)
    arrays = vertices, colors, clusters.corners, clusters.table
    fields = *map(address_of, arrays), clusters.count, count, origin, *clusters.box
    return Shape(count, clusters.count, fields, arrays)
