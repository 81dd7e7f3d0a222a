"""Cutting shapes by planes, at a cost that goes by the clusters which the planes meet.

A shape's clusters that are wholly kept make one new shape, which shares its vertices. What is left of those that are
met makes a second. Both have the vertices that were drawn before, so normals, poses and sizes are as they were.
"""

import ctypes
import math
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from engine3d.jit.addresses import address_of
from engine3d.jit.instances import Table
from engine3d.jit.memory import span_item
from engine3d.jit.trace import WIDTH
from engine3d.maths.arrays import Bools, Floats, Ints, ranges, unit
from engine3d.maths.clipping import Pieces, clip
from engine3d.maths.welding import distinct_rows
from engine3d.pipeline.layout import BALLS, CLUSTER_FACES, CREASES, DOTS, FACES, OUTLINES, SEGMENTS, Z_SORTED
from engine3d.pipeline.layout.scene import ATTRIBUTES, CLUSTER, SHAPE, SURFACE
from engine3d.scene.cutting.planes import Planes

_CORNERS = {FACES: 3, SEGMENTS: 2, DOTS: 1, BALLS: 1, CREASES: 4, OUTLINES: 4}


def trimmed(draws: NDArray[Any], planes: Planes, keeps_plane: Bools) -> tuple[NDArray[Any], Ints, object]:
    """Return up to two draws for each of some, the row that each comes from, and the memory of their new shapes.

    Their old shapes must outlive them. Their boxes stay as they were, to settle ties.
    """
    firsts, numbers = distinct_rows(np.column_stack([draws["shape"], *planes, keeps_plane]))  # instances may share
    shapes, surfaces = _read(draws["shape"][firsts], 1, SHAPE), _read(draws["surface"][firsts], 1, SURFACE)
    attributes = np.transpose([shapes["vertices"][name]["length"] > 0 for name in ATTRIBUTES]).tolist()
    by_layout = defaultdict(list)
    for row, (primitive, has) in enumerate(zip(surfaces["primitive"].tolist(), attributes, strict=True)):
        by_layout[primitive, *has].append(row)
    table = Table.like(shapes.repeat(2))
    for (primitive, *_), rows in by_layout.items():
        own = firsts[rows]
        whole, cut = _trim(shapes[rows], _CORNERS[primitive], planes.picked(own), keeps_plane[own])
        table.rows[::2][rows], table.rows[1::2][rows] = whole.rows, cut.rows
        table.hold((whole, cut))
    table.rows["closedness"] = -1
    new = (2 * numbers[:, None] + (0, 1)).ravel()
    used = np.flatnonzero(table.rows["face_count"][new])
    left, new = draws[used // 2], new[used]
    left["shape"], left["face_count"] = address_of(table.rows)[0] + SHAPE.itemsize * new, table.rows["face_count"][new]
    left["cluster_count"] = np.where(left["queue"] == Z_SORTED, left["face_count"], table.rows["cluster_count"][new])
    return left, used // 2, table


def _trim(shapes: NDArray[Any], width: int, planes: Planes, keeps_plane: Bools) -> tuple[Table, Table]:
    """Return the whole clusters and the cut ones of shapes that have one kind of primitive, and the same attributes."""
    counts = shapes["cluster_count"]
    owners, numbers = np.arange(len(shapes)).repeat(counts), ranges(0, counts)
    clusters = _read(shapes["clusters"]["address"], counts, CLUSTER)
    sizes = _read(shapes["cluster_sizes"]["address"], counts, "f4") if shapes["cluster_sizes"]["length"].any() else None
    face_counts = np.minimum(shapes["face_count"][owners] - CLUSTER_FACES * numbers, CLUSTER_FACES)
    low, high = planes.picked(owners).reach(clusters["centre"], clusters["half_size"])
    kept, met = np.flatnonzero(high < 0), np.flatnonzero((low <= 0) & (high >= 0))

    def read(spans: NDArray[Any], rows: Ints, firsts: Ints, lengths: Ints, item: DTypeLike) -> NDArray[Any]:
        starts = spans["address"][owners[rows]].astype(np.int64) + np.dtype(item).itemsize * firsts[rows].astype(
            np.int64
        )
        return _read(starts, lengths[rows], item)

    def topology(rows: Ints) -> tuple[Ints, Ints]:
        spans = rows, CLUSTER_FACES * numbers, face_counts
        return read(shapes["corners"], *spans, "4u1"), read(shapes["face_numbers"], *spans, "i4")

    # Only a shape's last cluster can be short, and it stays last.
    whole = _shapes(
        shapes, owners[kept], face_counts[kept], *topology(kept), clusters[kept], None if sizes is None else sizes[kept]
    )

    vertices = {
        name: read(shapes["vertices"][name], met, clusters["first_vertex"], clusters["vertex_count"], ("f4", (size,)))
        for name, (_, size) in ATTRIBUTES.items()
        if shapes["vertices"][name]["length"].any()
    }
    (corners, face_numbers), sources, vertex_counts = (
        topology(met),
        met.repeat(face_counts[met]),
        clusters["vertex_count"][met],
    )
    cells = corners[:, :width] + (vertex_counts.cumsum() - vertex_counts).repeat(face_counts[met])[:, None]
    heights = planes.picked(owners[met].repeat(vertex_counts)).heights(vertices["position"])
    pieces = _clip(cells, heights, keeps_plane[owners[sources]])
    sources = sources[pieces.rows]
    return whole, _clustered(
        shapes, owners[sources], pieces, vertices, face_numbers[pieces.rows], None if sizes is None else sizes[sources]
    )


def _clip(cells: Ints, heights: Floats, keeps_plane: Bools) -> Pieces:
    """An edge's wings only tell which way its faces go, so they stay where they are."""
    if cells.shape[1] < 4:
        return clip(cells, heights.take(cells), keeps_plane)
    rows, starts, ends, shares, sides = clip(cells[:, :2], heights[cells[:, :2]], keeps_plane)
    wings = cells[rows, 2:]
    return Pieces(rows, np.hstack([starts, wings]), np.hstack([ends, wings]), np.hstack([shares, 0.0 * wings]), sides)


def _clustered(
    like: NDArray[Any], owners: Ints, pieces: Pieces, vertices: dict[str, Floats], numbers: Ints, sizes: Floats | None
) -> Table:
    """Return shapes of some pieces, in runs. Each piece gets vertices of its own, and no cluster has a normal cone."""
    width, counts = pieces.shares.shape[1], np.bincount(owners, minlength=len(like))
    values = {
        name: pieces.values(rows, np.float32).reshape(-1, rows.shape[1]) for name, rows in vertices.items()
    }
    if "normal" in values:
        values["normal"] = unit(values["normal"])
    places = ranges(0, counts)
    starts = np.flatnonzero(places % CLUSTER_FACES == 0)
    corners = ((places % CLUSTER_FACES * width)[:, None] + np.arange(4) % width).astype(np.uint8)
    clusters, face_counts = np.zeros(len(starts), CLUSTER), np.diff(starts, append=len(places))
    low, high = (extreme.reduceat(values["position"], starts * width) for extreme in (np.minimum, np.maximum))
    clusters["centre"], clusters["half_size"], clusters["cone_sine"] = (low + high) / 2, (high - low) / 2, 1
    clusters["first_vertex"], clusters["vertex_count"] = places[starts] * width, face_counts * width
    largest = None if sizes is None else np.maximum.reduceat(sizes, starts)
    table = _shapes(like, owners[starts], face_counts, corners, numbers, clusters, largest)
    for name, rows in values.items():
        table.hold(_share_out(table.rows["vertices"][name], rows, counts * width))
    return table


def _shapes(
    like: NDArray[Any],
    owners: Ints,
    counts: Ints,
    corners: Ints,
    numbers: Ints,
    clusters: NDArray[Any],
    sizes: Floats | None,
) -> Table:
    """Return copies of shapes with other clusters, each of which has an owner and a count of faces."""
    rows = (table := Table.like(like)).rows
    rows["face_count"], rows["cluster_count"] = (
        np.bincount(owners, counts, len(like)),
        np.bincount(owners, None, len(like)),
    )
    arrays = {"corners": corners, "face_numbers": numbers, "clusters": clusters, "cluster_sizes": sizes}
    for name, array in arrays.items():
        if array is not None:
            table.hold(_share_out(rows[name], array, rows["cluster_count" if "cluster" in name else "face_count"]))
    return table


def _read(addresses: Ints, counts: Ints | int, item: DTypeLike) -> NDArray[Any]:
    """Return a copy of so many items from each address, end to end. Runs that adjoin are read as one."""
    ends = (starts := addresses.astype(np.int64)) + np.int64(np.dtype(item).itemsize) * counts
    starts, ends = starts[starts != np.append(0, ends)[:-1]], ends[ends != np.append(starts, 0)[1:]]
    return np.frombuffer(b"".join(map(ctypes.string_at, starts.tolist(), (ends - starts).tolist())), item)


def _share_out(spans: NDArray[Any], rows: NDArray[Any], counts: Ints) -> object:
    """Point each span at so many of the rows, and return their memory. It is padded, since lanes read beyond the end."""
    size, spare = rows.itemsize * math.prod(rows.shape[1:]), WIDTH + 1
    memory = np.concatenate([rows.ravel().view(np.uint8), np.zeros(spare * size, np.uint8)])
    spans["address"] = address_of(memory)[0] + size * (counts.cumsum() - counts)
    spans["length"] = (counts + spare) * (size // np.dtype(span_item(spans.dtype)).itemsize)
    return memory
