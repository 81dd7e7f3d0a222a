"""Meshes laid out for drawing: float32 vertices, and primitives in small clusters that can be culled whole."""

import math
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.lanes import WIDTH
from engine3d.jit.memory import address_of
from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.pipeline.layout import CLUSTER_FACES, CLUSTER_FLOATS, VERTEX_FLOATS
from engine3d.scene.mesh import Mesh
from engine3d.scene.topology import unique_edges, weld

_CHUNK = 512 * CLUSTER_FACES  # faces worked on at once, to keep temporary arrays small


@dataclass(frozen=True, eq=False)
class Shape:
    """The primitives of a mesh that have one material, and the `SHAPE` struct that refers to them."""

    face_count: int
    cluster_count: int
    fields: tuple[Any, ...]
    arrays: tuple[NDArray[Any], ...]


_made: WeakKeyDictionary[Mesh, dict[tuple[str, bool], dict[int, Shape]]] = WeakKeyDictionary()


def shapes_of(mesh: Mesh, part: str, keep_order: bool) -> dict[int, Shape]:
    """Return a mesh's "faces", "segments", "edges" or "points" by material slot: made once, and kept as long as the mesh.

    Neighbours are put together unless `keep_order`, which z-sorting needs to settle ties.
    """
    made = _made.setdefault(mesh, {})
    if (part, keep_order) not in made:
        made[part, keep_order] = _build(mesh, part, keep_order)
    return made[part, keep_order]


def _build(mesh: Mesh, part: str, keep_order: bool) -> dict[int, Shape]:
    mesh = mesh.with_normals() if part == "faces" and len(mesh.faces) else mesh
    corners, slots = _primitives(mesh, part)
    if mesh.bounds is None or not len(corners):
        return {}
    origin = _origin(mesh.bounds)
    vertices = np.zeros((len(mesh.points), VERTEX_FLOATS), np.float32)
    np.subtract(mesh.points, origin, out=vertices[:, :3], casting="same_kind")
    if mesh.normals is not None:
        vertices[:, 3:6] = unit(mesh.normals)
    if mesh.uvs is not None:
        vertices[:, 6:] = mesh.uvs
    colors = np.empty(0, np.float32) if mesh.colors is None else np.pad(mesh.colors, ((0, 0), (0, 1)))

    groups = [(0, corners)] if slots is None else _by_slot(corners, slots)
    return {slot: _shape(group, vertices, colors, origin, keep_order, part == "faces") for slot, group in groups}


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


def _shape(corners: Ints, vertices: Floats, colors: Floats, origin: Floats, keep_order: bool, has_sides: bool) -> Shape:
    count = len(corners)
    cluster_count = -(-count // CLUSTER_FACES)
    # Both arrays have rows to spare, because lanes read eight at a time.
    ordered = np.empty((cluster_count * CLUSTER_FACES if cluster_count > 1 else count) + WIDTH, (np.int32, 3))
    clusters = np.zeros((cluster_count + WIDTH, CLUSTER_FLOATS), np.float32)
    if keep_order or cluster_count == 1:
        ordered[:count] = corners
    else:
        np.take(corners.astype(np.int32, copy=False), _spatial_order(vertices, corners), 0, ordered[:count], "clip")
    ordered[count:] = ordered[count - 1]

    for start in range(0, count, _CHUNK):
        chunk = ordered[start : min(start + _CHUNK, len(ordered) - WIDTH)].reshape(-1, min(count, CLUSTER_FACES), 3)
        rows = clusters[start // CLUSTER_FACES :][: len(chunk)]
        _describe(np.stack([vertices[:, axis][chunk.transpose(2, 0, 1)] for axis in range(3)]), rows, has_sides)
    firsts = np.arange(0, count, CLUSTER_FACES)
    clusters.view(np.int32)[:cluster_count, 10:] = np.column_stack([firsts, np.minimum(count - firsts, CLUSTER_FACES)])

    centres, half_sizes = clusters[:cluster_count, :3], clusters[:cluster_count, 3:6]
    low, high = (centres - half_sizes).min(axis=0), (centres + half_sizes).max(axis=0)
    arrays = vertices, colors, ordered, clusters
    fields = *map(address_of, arrays), cluster_count, count, origin, (low + high) / 2, (high - low) / 2
    return Shape(count, cluster_count, fields, arrays)


def _spatial_order(vertices: Floats, corners: Ints) -> Ints:
    """Order primitives along a Morton curve, which keeps neighbours in space together."""
    low, high = np.array([(column.min(), column.max()) for column in vertices[:, :3].T], np.float64).T
    bits = (63 - len(corners).bit_length()) // 3
    scale = ((1 << min(bits, 16)) - 1) / max((high - low).max(), 1e-300)
    spread = sum((np.arange(256) >> bit & 1) << 3 * bit for bit in range(8))
    keys = np.arange(len(corners))
    for start in range(0, len(corners), _CHUNK):
        for axis in range(3):
            a, b, c = vertices[:, axis][corners[start : start + _CHUNK].T].astype(np.float64)
            cells = (((a + b + c) / 3 - low[axis]) * scale).astype(np.int64)
            code = np.take(spread, cells & 255) | np.take(spread, cells >> 8) << 24
            keys[start : start + _CHUNK] |= code << axis + len(corners).bit_length()
    keys.sort()
    keys &= (1 << len(corners).bit_length()) - 1
    return keys


def _describe(points: Floats, clusters: Floats, has_sides: bool) -> None:
    """Fill in clusters' boxes and normal cones, from points laid out as (axis, corner, cluster, face)."""
    low, high = points.min(axis=1).min(axis=-1).T, points.max(axis=1).max(axis=-1).T
    clusters[:, :3], clusters[:, 3:6], clusters[:, 9] = (low + high) / 2, (high - low) / 2, 1
    if has_sides:
        (ax, ay, az), (bx, by, bz) = (np.subtract(points[:, k], points[:, 0], dtype=np.float64) for k in (1, 2))
        normals = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
        lengths = np.sqrt((normals * normals).sum(axis=0))
        normals /= np.where(lengths > 0, lengths, 1)
        axis = unit((normals.min(axis=-1) + normals.max(axis=-1)).T)
        cosine = np.where(lengths > 0, (normals * axis.T[..., None]).sum(axis=0), 1).min(axis=-1)
        # A face that is nearly edge-on may be turned round by snapping, so the cone is a little wide.
        cosine = np.clip(cosine - 1e-3, 0, 1)
        clusters[:, 6:9], clusters[:, 9] = axis * cosine[:, None], np.sqrt(1 - cosine**2)
