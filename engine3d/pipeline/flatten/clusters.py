"""Cutting primitives into clusters: small runs of neighbours, which are culled whole and have vertices of their own."""

from dataclasses import dataclass

import numpy as np

from engine3d.jit.trace import WIDTH
from engine3d.maths.arrays import Floats, Ints, box_around, unit
from engine3d.pipeline.layout import CLUSTER_FACES, CLUSTER_FLOATS

CHUNK = 256 * CLUSTER_FACES
"""How many rows are worked on at once, to keep temporary arrays small."""

_LONGEST_RUN = 16 * CLUSTER_FACES
_SPREAD = np.array([sum((byte >> bit & 1) << 3 * bit for bit in range(8)) for byte in range(256)])


@dataclass(frozen=True)
class Clusters:
    """Clustered primitives. `corners` and `table` have rows to spare, because lanes read eight at a time."""

    count: int
    sources: Ints
    """The mesh's point for each vertex. A cluster's vertices are a run of their own, so they are projected once."""
    corners: Ints
    table: Floats
    box: tuple[Floats, Floats]
    """The centre and half size of them all."""


def make_clusters(points: Floats, corners: Ints, origin: Floats, keep_order: bool, has_sides: bool) -> Clusters:
    """Cluster (n, 3) corners. Boxes are relative to `origin`; only what `has_sides` can be culled by facing away."""
    size, count = min(len(corners), CLUSTER_FACES), -(-len(corners) // CLUSTER_FACES)
    order = np.arange(len(corners)) if keep_order or len(corners) <= _LONGEST_RUN else _spatial_order(points, corners)
    renumbered = np.empty((count * size + WIDTH, 3), np.int32)
    table = np.zeros((count + WIDTH, CLUSTER_FLOATS), np.float32)
    sources, vertex_count = [], 0
    for start in range(0, len(corners), CHUNK):
        stop = min(start + CHUNK, count * size)
        chunk = corners.take(order[start:stop], axis=0)
        places = (points.take(chunk, axis=0) - origin).astype(np.float32).T.copy()  # by axis, corner and face
        within = np.arange(len(chunk)) if keep_order else _halved(places[:, 0] + places[:, 1] + places[:, 2])
        within = within.take(np.arange(stop - start), mode="clip").reshape(-1, size)  # the last fills its cluster up
        rows = table[start // size : stop // size]
        _describe(places.take(within, axis=2), rows, has_sides)
        used, vertices = _own_vertices(chunk.take(within, axis=0).reshape(len(rows), -1))
        renumbered[start:stop] = vertices.reshape(-1, 3) + vertex_count
        rows.view(np.int32)[:, 10], rows.view(np.int32)[:, 11] = (
            vertices.min(axis=1) + vertex_count,
            np.ptp(vertices, 1) + 1,
        )
        sources.append(used)
        vertex_count += len(used)
    renumbered[-WIDTH:] = renumbered[-WIDTH - 1]
    low, high = (
        (table[:count, :3] - table[:count, 3:6]).min(axis=0),
        (table[:count, :3] + table[:count, 3:6]).max(axis=0),
    )
    return Clusters(count, np.concatenate(sources), renumbered, table, ((low + high) / 2, (high - low) / 2))


def _spatial_order(points: Floats, corners: Ints) -> Ints:
    """Order primitives along a Morton curve, which keeps neighbours in space together."""
    index_bits = len(corners).bit_length()
    low, high = box_around(points if len(points) < corners.size else points[corners.ravel()])
    scale = ((1 << min((63 - index_bits) // 3, 16)) - 1) / max((high - low).max(), 1e-300)
    keys = np.arange(len(corners))
    for start in range(0, len(corners), CHUNK):
        a, b, c = points.take(corners[start : start + CHUNK].T, axis=0) - low
        cells = ((a + b + c) * (scale / 3)).astype(np.int64)
        x, y, z = (_SPREAD.take(cells & 255) | _SPREAD.take(cells >> 8) << 24).T
        keys[start : start + CHUNK] |= (x | y << 1 | z << 2) << index_bits
    keys.sort()
    keys &= (1 << index_bits) - 1
    return keys


def _halved(centres: Floats) -> Ints:
    """Return an order for (3, n) centres that halves runs of them across their longest side, down to clusters.

    A Morton curve alone leaves clusters ragged, so that they reach into more tiles.
    """
    count = centres.shape[1]
    run = min(_LONGEST_RUN, 1 << (count - 1).bit_length())
    order: Ints = np.arange(count + -count % run)
    while run > CLUSTER_FACES:
        order = order.reshape(-1, run)
        rows, runs = np.arange(len(order)), centres.take(order, axis=1, mode="clip")
        along = np.where(order < count, runs[np.ptp(runs, axis=2).argmax(axis=0), rows], np.inf)
        run //= 2
        order = order.take(along.argpartition(run, axis=1) + 2 * run * rows[:, None])
    return order.compress(order.ravel() < count)


def _own_vertices(corners: Ints) -> tuple[Ints, Ints]:
    """Return the points that each row uses, row after row, and the corners as indices into that list."""
    keys = corners.astype(np.int64) << 8 | np.arange(corners.shape[1])
    keys.sort(axis=1)
    points = keys >> 8
    is_new = np.ones(keys.shape, bool)
    is_new[:, 1:] = points[:, 1:] != points[:, :-1]
    vertices = np.empty(keys.shape, np.int32)
    vertices[np.arange(len(keys))[:, None], keys & 255] = is_new.cumsum().reshape(keys.shape) - 1
    return points[is_new].astype(np.int32), vertices


def _describe(points: Floats, clusters: Floats, has_sides: bool) -> None:
    """Fill in clusters' boxes and normal cones, from points laid out as (axis, corner, cluster, face)."""
    low, high = points.min(axis=1).min(axis=-1).T, points.max(axis=1).max(axis=-1).T
    clusters[:, :3], clusters[:, 3:6], clusters[:, 9] = (low + high) / 2, (high - low) / 2, 1
    if has_sides and points.shape[-1] == CLUSTER_FACES:  # for a smaller mesh, it would cost more than it saves
        (ax, ay, az), (bx, by, bz) = (np.subtract(points[:, k], points[:, 0], dtype=np.float64) for k in (1, 2))
        normals = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
        lengths = np.sqrt((normals * normals).sum(axis=0))
        normals /= np.where(lengths > 0, lengths, 1)
        axis = unit((normals.min(axis=-1) + normals.max(axis=-1)).T)
        cosine = np.where(lengths > 0, (normals * axis.T[..., None]).sum(axis=0), 1).min(axis=-1)
        # A face that is nearly edge-on may be turned round by snapping, so the cone is a little wide.
        cosine = np.clip(cosine - 1e-3, 0, 1)
        clusters[:, 6:9], clusters[:, 9] = axis * cosine[:, None], np.sqrt(1 - cosine**2)
