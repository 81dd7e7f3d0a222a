"""Cutting draws by planes, at a cost that goes by the clusters which the planes meet.

Each run of clusters that is wholly kept becomes a shape that points into the old one. What is left of those that are
met is clustered anew. All have the vertices that were drawn before, so normals, poses and sizes are as they were.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.addresses import address_of, read_at
from engine3d.jit.instances import Table
from engine3d.jit.trace import WIDTH
from engine3d.maths.arrays import Bools, Floats, Ints, ranges, unit
from engine3d.maths.clipping import Pieces, clip
from engine3d.maths.welding import first_alike
from engine3d.pipeline.layout import BALLS, CLUSTER_FACES, CREASES, DOTS, FACES, OUTLINES, SEGMENTS, Z_SORTED
from engine3d.pipeline.layout.scene import ATTRIBUTES, CLUSTER, SHAPE, SURFACE
from engine3d.scene.cutting.planes import Planes

_CORNERS = {FACES: 3, SEGMENTS: 2, DOTS: 1, BALLS: 1, CREASES: 4, OUTLINES: 4}
_PER_CLUSTER = {  # how many items a span has for a whole cluster, and the size of one
    "corners": (4 * CLUSTER_FACES, 1),
    "face_numbers": (CLUSTER_FACES, 4),
    "clusters": (1, CLUSTER.itemsize),
    "cluster_sizes": (1, 4),
}
_SPARE = WIDTH + 1


class _Clusters(NamedTuple):
    """Those of some shapes, end to end."""

    rows: NDArray[Any]
    owners: Ints
    numbers: Ints
    """Within their shapes."""
    face_counts: Ints

    def picked(self, wanted: Bools) -> "_Clusters":
        return _Clusters._make(column[wanted] for column in self)


def trimmed(draws: NDArray[Any], planes: Planes, keeps_plane: Bools) -> tuple[NDArray[Any], list[Table]]:
    """Return draws for what is left of some, and their shapes. The old shapes must outlive those."""
    shapes, primitives = read_at(draws["shape"], 1, SHAPE), read_at(draws["surface"], 1, SURFACE)["primitive"]
    shapes["closedness"], counts = -1, shapes["cluster_count"]
    owners, numbers = np.arange(len(shapes)).repeat(counts), ranges(0, counts)
    face_counts = np.minimum(shapes["face_count"][owners] - CLUSTER_FACES * numbers, CLUSTER_FACES)
    clusters = _Clusters(read_at(shapes["clusters"]["address"], counts, CLUSTER), owners, numbers, face_counts)
    low, high = planes.picked(owners).reach(clusters.rows["centre"], clusters.rows["half_size"])
    made, is_met = [_runs(shapes, clusters.picked(high < 0))], (low <= 0) & (high >= 0)
    layouts = first_alike(primitives, *(np.sign(shapes["vertices"][name]["length"]) for name in ATTRIBUTES))[owners]
    for layout in np.unique(layouts[is_met]):
        met = clusters.picked(is_met & (layouts == layout))
        made.append(_clipped(shapes, met, _CORNERS[primitives[layout]], planes, keeps_plane))

    tables, sources = [table for table, _ in made], np.concatenate([rows for _, rows in made])
    left = draws[sources]  # their boxes stay as they were, to settle ties
    left["shape"] = np.concatenate([_addresses(table.rows, np.arange(len(table.rows))) for table in tables])
    faces, own = (np.concatenate([table.rows[name] for table in tables]) for name in ("face_count", "cluster_count"))
    left["face_count"], left["cluster_count"] = faces, np.where(left["queue"] == Z_SORTED, faces, own)
    return left[sources.argsort(kind="stable")], tables


def _runs(shapes: NDArray[Any], kept: _Clusters) -> tuple[Table, Ints]:
    """Return a shape for each run of clusters, and the row of the shape that it is part of."""
    starts = np.flatnonzero(np.diff(kept.owners, prepend=-1) | np.diff(kept.numbers, prepend=0) - 1)
    rows = (table := Table.like(shapes[kept.owners[starts]])).rows
    rows["face_count"] = np.add.reduceat(kept.face_counts, starts)
    rows["cluster_count"] = np.diff(starts, append=len(kept.owners))
    for name, (items, size) in _PER_CLUSTER.items():
        skipped = kept.numbers[starts] * items * (rows[name]["length"] > 0)
        rows[name]["address"], rows[name]["length"] = _after(rows[name], skipped * size), rows[name]["length"] - skipped
    return table, kept.owners[starts]


def _clipped(
    shapes: NDArray[Any], met: _Clusters, width: int, planes: Planes, keeps_plane: Bools
) -> tuple[Table, Ints]:
    """The same for what is left of some clusters, which have one kind of primitive and the same attributes."""
    of_clusters, vertex_counts = shapes[met.owners], met.rows["vertex_count"]
    vertices = {
        name: read_at(_after(spans, met.rows["first_vertex"] * np.int64(4 * size)), vertex_counts, ("f4", (size,)))
        for name, (_, size) in ATTRIBUTES.items()
        if (spans := of_clusters["vertices"][name])["length"].any()
    }
    corners, face_numbers = (
        read_at(_after(of_clusters[name], 4 * CLUSTER_FACES * met.numbers), met.face_counts, item)
        for name, item in (("corners", "4u1"), ("face_numbers", "i4"))
    )
    sources = np.arange(len(met.owners)).repeat(met.face_counts)
    cells = corners[:, :width] + (vertex_counts.cumsum() - vertex_counts)[sources, None]
    heights = planes.picked(met.owners.repeat(vertex_counts)).heights(vertices["position"])
    pieces = _clip(cells, heights, keeps_plane[met.owners[sources]])
    owners, counts = np.unique(met.owners[sources := sources[pieces.rows]], return_counts=True)

    # Each piece gets vertices of its own, and no cluster has a normal cone.
    table, places = Table.like(shapes[owners]), ranges(0, counts)
    table.rows["face_count"], table.rows["cluster_count"] = counts, (cluster_counts := -(-counts // CLUSTER_FACES))
    vertices = {name: pieces.values(rows, np.float32).reshape(-1, rows.shape[1]) for name, rows in vertices.items()}
    for name, rows in vertices.items():
        _share_out(table, table.rows["vertices"][name], unit(rows) if name == "normal" else rows, counts * width)
    clusters = np.zeros(len(starts := np.flatnonzero(places % CLUSTER_FACES == 0)), CLUSTER)
    low, high = (extreme.reduceat(vertices["position"], starts * width) for extreme in (np.minimum, np.maximum))
    clusters["centre"], clusters["half_size"], clusters["cone_sine"] = (low + high) / 2, (high - low) / 2, 1
    clusters["first_vertex"], clusters["vertex_count"] = (
        places[starts] * width,
        np.diff(starts, append=len(places)) * width,
    )
    corners = ((places % CLUSTER_FACES * width)[:, None] + np.arange(4) % width).astype(np.uint8)
    _share_out(table, table.rows["corners"], corners, counts)
    _share_out(table, table.rows["face_numbers"], face_numbers[pieces.rows], counts)
    _share_out(table, table.rows["clusters"], clusters, cluster_counts)
    if (spans := of_clusters["cluster_sizes"])["length"].any():
        sizes = read_at(_after(spans, 4 * met.numbers), 1, "f4")[sources]
        _share_out(table, table.rows["cluster_sizes"], np.maximum.reduceat(sizes, starts), cluster_counts)
    return table, owners


def _clip(cells: Ints, heights: Floats, keeps_plane: Bools) -> Pieces:
    """An edge's wings only tell which way its faces go, so they stay where they are."""
    if cells.shape[1] < 4:
        return clip(cells, heights.take(cells), keeps_plane)
    rows, starts, ends, shares, sides = clip(cells[:, :2], heights[cells[:, :2]], keeps_plane)
    wings = cells[rows, 2:]
    return Pieces(rows, np.hstack([starts, wings]), np.hstack([ends, wings]), np.hstack([shares, 0.0 * wings]), sides)


def _after(spans: NDArray[Any], sizes: Ints) -> Ints:
    """Return the addresses so many bytes into some spans."""
    addresses: Ints = spans["address"].astype(np.int64) + sizes
    return addresses


def _share_out(table: Table, spans: NDArray[Any], rows: NDArray[Any], counts: Ints) -> None:
    """Point each of a table's spans at so many of the rows. They are padded, since lanes read beyond the end."""
    table.hold(padded := np.zeros((len(rows) + _SPARE, *rows.shape[1:]), rows.dtype))
    padded[: len(rows)] = rows
    spans["address"], spans["length"] = _addresses(padded, counts.cumsum() - counts), (counts + _SPARE) * padded[0].size


def _addresses(array: NDArray[Any], rows: Ints) -> Ints:
    return address_of(array)[0] + array.strides[0] * rows
