"""Cutting primitives into clusters, or meshlets: small runs of neighbours, which are culled whole."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.trace import WIDTH
from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.pipeline.layout import CLUSTER_FACES
from engine3d.pipeline.layout.scene import CLUSTER

CHUNK = 256 * CLUSTER_FACES
"""How many rows are worked on at once, to keep temporary arrays small."""

_LONGEST_RUN = 16 * CLUSTER_FACES
_SPREAD = np.array([sum((byte >> bit & 1) << 3 * bit for bit in range(8)) for byte in range(256)])


@dataclass(frozen=True)
class Topology:
    """Clustered primitives. It holds no positions, so it serves a mesh wherever its points go."""

    face_count: int
    sources: Ints
    """The mesh's point for each vertex. A cluster's vertices are a run of their own, so they are projected once."""
    corners: Ints
    """The last face is repeated to fill its cluster, and then for lanes that read past the end."""
    face_numbers: Ints
    """Each face's place before it was clustered."""
    vertex_starts: Ints
    """Where each cluster's vertices begin, and where the last one's end."""

    @property
    def cluster_count(self) -> int:
        """How many clusters there are."""
        return len(self.vertex_starts) - 1


def cluster(points: Floats, corners: Ints, origin: Floats, keep_order: bool) -> Topology:
    """Cluster (n, 3) corners: by where their points are now, unless `keep_order`."""
    size, count = min(len(corners), CLUSTER_FACES), -(-len(corners) // CLUSTER_FACES)
    order = np.arange(len(corners)) if keep_order or len(corners) <= _LONGEST_RUN else _morton_order(points, corners)
    renumbered, numbers = np.empty((count * size + WIDTH, 3), np.int32), np.empty(count * size, np.int32)
    sources, starts, vertex_count = [], [], 0
    for start in range(0, len(corners), CHUNK):
        stop, faces = min(start + CHUNK, count * size), order[start : start + CHUNK]
        if not keep_order and len(faces) > CLUSTER_FACES:
            a, b, c = (points.take(corners.take(faces, axis=0).T, axis=0) - origin).astype(np.float32)
            faces = faces.take(_median_split((a + b + c).T.copy()))
        numbers[start:stop] = faces.take(np.arange(stop - start), mode="clip")
        used, vertices = _own_vertices(corners.take(numbers[start:stop], axis=0).reshape(-1, 3 * size))
        renumbered[start:stop] = vertices.reshape(-1, 3) + vertex_count
        starts.append(vertices.min(axis=1) + vertex_count)
        sources.append(used)
        vertex_count += len(used)
    renumbered[-WIDTH:] = renumbered[-WIDTH - 1]
    return Topology(
        len(corners), np.concatenate(sources), renumbered, numbers, np.concatenate([*starts, [vertex_count]])
    )


def bounded_clusters(topology: Topology, positions: Floats, has_sides: bool) -> NDArray[Any]:
    """Return a `CLUSTER` for each, and some to spare. Only what `has_sides` can be culled by facing away."""
    size, count = min(topology.face_count, CLUSTER_FACES), topology.cluster_count
    table = np.zeros(count + WIDTH, CLUSTER)
    table["first_vertex"][:count] = topology.vertex_starts[:-1]
    table["vertex_count"][:count] = topology.vertex_starts[1:] - topology.vertex_starts[:-1]
    for start in range(0, count * size, CHUNK):
        corners = topology.corners[start : min(start + CHUNK, count * size)]
        points = positions.take(corners, axis=0).T.reshape(3, 3, -1, size)
        _bound(np.ascontiguousarray(points), table[start // size :][: points.shape[2]], has_sides)
    return table


def _morton_order(points: Floats, corners: Ints) -> Ints:
    """Order primitives along a Morton curve, which keeps neighbours in space together."""
    index_bits = len(corners).bit_length()
    # The box goes by a sample, less its extremes, so that a stray point cannot squeeze the rest into one cell.
    sample = np.sort(points[corners[:: 1 + len(corners) // 4096, 0]].astype(np.float64), axis=0)
    low, high, last_cell = sample[2], sample[-3], (1 << min((63 - index_bits) // 3, 16)) - 1
    scale = last_cell / max((high - low).max(), 1e-200)
    keys = np.arange(len(corners))
    for start in range(0, len(corners), CHUNK):
        a, b, c = points.take(corners[start : start + CHUNK].T, axis=0) - low
        cells = ((a + b + c) * (scale / 3)).clip(0, last_cell).astype(np.int64)
        x, y, z = (_SPREAD.take(cells & 255) | _SPREAD.take(cells >> 8) << 24).T
        keys[start : start + CHUNK] |= (x | y << 1 | z << 2) << index_bits
    keys.sort()
    keys &= (1 << index_bits) - 1
    return keys


def _median_split(centres: Floats) -> Ints:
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


def _bound(points: Floats, clusters: NDArray[Any], has_sides: bool) -> None:
    """Fill in clusters' boxes and normal cones, from points laid out as (axis, corner, cluster, face)."""
    low, high = points.min(axis=1).min(axis=-1).T, points.max(axis=1).max(axis=-1).T
    clusters["centre"], clusters["half_size"], clusters["cone_sine"] = (low + high) / 2, (high - low) / 2, 1
    if has_sides and points.shape[-1] == CLUSTER_FACES:  # for a smaller mesh, it would cost more than it saves
        (ax, ay, az), (bx, by, bz) = (np.subtract(points[:, k], points[:, 0], dtype=np.float64) for k in (1, 2))
        normals = np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
        lengths = np.sqrt((normals * normals).sum(axis=0))
        normals /= np.where(lengths > 0, lengths, 1)
        axis = unit((normals.min(axis=-1) + normals.max(axis=-1)).T)
        cosine = np.where(lengths > 0, (normals * axis.T[..., None]).sum(axis=0), 1).min(axis=-1)
        # A face that is nearly edge-on may be turned round by snapping, so the cone is a little wide.
        cosine = np.clip(cosine - 1e-3, 0, 1)
        clusters["cone_axis"], clusters["cone_sine"] = axis * cosine[:, None], np.sqrt(1 - cosine**2)
