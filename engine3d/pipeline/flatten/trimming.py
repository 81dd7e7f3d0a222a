"""Cutting a shape by a plane, at a cost that goes by the clusters which the plane meets.

Clusters that are wholly kept make one shape, which shares its vertices with the uncut one. What is left of those that
are met makes a second. Both have the vertices that were drawn before, so normals, poses and sizes are as they were.
"""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance
from engine3d.jit.trace import WIDTH
from engine3d.maths.arrays import Bools, Floats, Ints, ranges, unit
from engine3d.pipeline.layout import BALLS, CLUSTER_FACES, CREASES, DOTS, FACES, OUTLINES, SEGMENTS
from engine3d.pipeline.layout.scene import ATTRIBUTES, CLUSTER, SHAPE, SURFACE
from engine3d.scene.cutting.clipping import Clipped, clip
from engine3d.scene.cutting.planes import Plane

_CORNERS = {FACES: 3, SEGMENTS: 2, DOTS: 1, BALLS: 1, CREASES: 4, OUTLINES: 4}
_ITEMS = {
    "corners": np.int32,
    "face_numbers": np.int32,
    "clusters": f"V{CLUSTER.itemsize}",
    "cluster_sizes": np.float32,
}


def trimmed(shape_at: int, surface_at: int, plane: Plane, keeps_plane: bool) -> list[Instance]:
    """Return up to two `SHAPE`s for the one at an address, which must outlive them. See `clip`."""
    shape, width = _at(shape_at, SHAPE, 1)[0], _CORNERS[int(_at(surface_at, SURFACE, 1)["primitive"][0])]
    face_count, cluster_count = int(shape["face_count"]), int(shape["cluster_count"])
    arrays = {
        name: _at(shape[name]["address"], item, cluster_count if name.startswith("cluster") else face_count)
        for name, item in _ITEMS.items()
        if shape[name]["length"]
    }
    vertices = {
        name: _at(span["address"], np.float32, span["length"]).reshape(-1, size)
        for name, (_, size) in ATTRIBUTES.items()
        if (span := shape["vertices"][name])["length"]
    }
    clusters = arrays["clusters"].view(CLUSTER)
    low, high = plane.reach(clusters["centre"], clusters["half_size"])
    made = [_whole_clusters(arrays, vertices, is_kept)] if (is_kept := high < 0).any() else []

    starts = CLUSTER_FACES * np.flatnonzero((low <= 0) & ~is_kept)
    rows = ranges(starts, np.minimum(face_count - starts, CLUSTER_FACES))
    cells = arrays["corners"][rows].view(np.uint8).reshape(-1, 4)[:, :width]
    cells = cells + clusters["first_vertex"][rows // CLUSTER_FACES, None]
    ends = cells[:, :2] if width == 4 else cells
    clipped, _ = clip(ends, plane.heights(vertices["position"].take(ends, axis=0)), keeps_plane)
    if width == 4:
        clipped = _with_wings(clipped, cells[clipped.rows, 2:])
    if len(clipped.rows):
        order = clipped.rows.argsort(kind="stable")  # keeps neighbours together
        made.append(_rim(arrays, vertices, clipped.only(order), rows[clipped.rows[order]]))
    return made


def _with_wings(edges: Clipped, wings: Ints) -> Clipped:
    """An edge's wings only tell which way its faces go, so they stay where they are."""
    rows, starts, ends, shares = edges
    return Clipped(rows, np.hstack([starts, wings]), np.hstack([ends, wings]), np.hstack([shares, 0.0 * wings]))


def _at(address: int, item: Any, count: int) -> NDArray[Any]:
    size = int(count) * np.dtype(item).itemsize
    return np.frombuffer((ctypes.c_char * size).from_address(int(address)), item)


def _whole_clusters(arrays: dict[str, NDArray[Any]], vertices: dict[str, Floats], is_kept: Bools) -> Instance:
    """Only the last cluster can be short, and it stays last."""
    of_faces = is_kept.repeat(CLUSTER_FACES)[: len(arrays["corners"])]
    return _shape(
        {name: rows[is_kept if name.startswith("cluster") else of_faces] for name, rows in arrays.items()}, vertices
    )


def _rim(arrays: dict[str, NDArray[Any]], vertices: dict[str, Floats], clipped: Clipped, sources: Ints) -> Instance:
    """Each primitive gets vertices of its own, and no cluster has a normal cone."""
    count, width = clipped.shares.shape
    values = {
        name: clipped.values(rows).reshape(count * width, -1).astype(np.float32) for name, rows in vertices.items()
    }
    if "normal" in values:
        values["normal"] = unit(values["normal"])
    corners = ((np.arange(count) % CLUSTER_FACES * width)[:, None] + np.arange(4) % width).astype(np.uint8)
    clusters = np.zeros(len(starts := np.arange(0, count, CLUSTER_FACES)), CLUSTER)
    low, high = (extreme.reduceat(values["position"], starts * width) for extreme in (np.minimum, np.maximum))
    clusters["centre"], clusters["half_size"], clusters["cone_sine"] = (low + high) / 2, (high - low) / 2, 1
    clusters["first_vertex"], clusters["vertex_count"] = (
        starts * width,
        np.minimum(count - starts, CLUSTER_FACES) * width,
    )
    own = {"corners": corners.view(np.int32).ravel(), "face_numbers": arrays["face_numbers"][sources]}
    own["clusters"] = clusters.view(_ITEMS["clusters"])
    if "cluster_sizes" in arrays:
        own["cluster_sizes"] = np.maximum.reduceat(arrays["cluster_sizes"][sources // CLUSTER_FACES], starts)
    return _shape(own, {name: _padded(rows) for name, rows in values.items()})


def _shape(arrays: dict[str, NDArray[Any]], vertices: dict[str, Floats]) -> Instance:
    spans = {name: _padded(rows) for name, rows in arrays.items()}
    spans["corners"] = spans["corners"].view(np.uint8)
    counts = {"face_count": len(arrays["corners"]), "cluster_count": len(arrays["clusters"])}
    return Instance(SHAPE, **spans, **counts, vertices=vertices, closedness=-1)


def _padded(rows: NDArray[Any]) -> NDArray[Any]:
    """Lanes read beyond the last row."""
    return np.concatenate([rows, np.zeros((WIDTH + 1, *rows.shape[1:]), rows.dtype)])
