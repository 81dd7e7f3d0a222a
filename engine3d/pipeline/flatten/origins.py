"""Choosing the points that float32 positions are measured from, so that map coordinates lose no detail."""

import math
from operator import is_not

import numpy as np

from engine3d.jit.instances import Table
from engine3d.maths.arrays import Floats, Ints
from engine3d.pipeline.flatten.clusters import survey
from engine3d.pipeline.flatten.pieces import Pieces

_SAMPLE = 512
_MOST_GROUPS = 64
# float32 is good to 2⁻²⁴ of a distance, so these many spans or sizes from an origin still leave a fine grid.
_SPANS_FOR_ANY_ORIGIN = 256
_SPANS_IN_A_GROUP = 1024
_SIZES_IN_A_GROUP = 4096
_SPANS_IN_A_BOX = 1 << 20


def with_origins(pieces: Pieces) -> tuple[Pieces, Table]:
    """Return the pieces, and their table with the origins filled in. Almost always, that is the middle of the mesh.

    Where a mesh reaches far beyond a piece's bulk, the origin goes to the bulk, and small primitives far from it make
    another piece.
    """
    rows = (table := pieces.table()).rows
    rows["measures_box"] = [True, *map(is_not, pieces.meshes[1:], pieces.meshes)]
    survey(table)
    boxes = rows["box"][np.flatnonzero(rows["measures_box"])[rows["measures_box"].cumsum() - 1]]
    extents = (boxes[:, 3:] - boxes[:, :3]).max(axis=1)
    rows["origin"] = origins = _rounded((boxes[:, :3] + boxes[:, 3:]) / 2, extents[:, None])
    split: dict[int, list[tuple[Floats, Ints]]] = {}
    for row in np.flatnonzero(extents > _SPANS_FOR_ANY_ORIGIN * rows["close_up"]).tolist():
        points, sources, corners = pieces.meshes[row].points, pieces.sources[row], pieces.primitives[row]
        middle, span = _bulk(points := points if sources is None else points.take(sources, axis=0), corners)
        if span and extents[row] > _SPANS_FOR_ANY_ORIGIN * span:
            groups = _groups(points, corners, middle, span)
            rows["origin"][row] = origins[row] = groups[0][0]
            split |= {row: groups} if len(groups) > 1 else {}
    if not split:
        return pieces, table
    placed = []
    for row, (mesh, part, slot, *rest) in enumerate(zip(*pieces, strict=True)):
        for origin, corners in split.get(row, ()):
            shading = pieces.sources[row], pieces.normals[row]
            placed.append((origin, mesh, part, slot, corners, None, math.inf, *shading, None))
        placed += [] if row in split else [(origins[row], mesh, part, slot, *rest)]
    new_origins, *columns = zip(*placed, strict=True)
    table = (pieces := Pieces(*columns)).table()
    table.rows["origin"] = new_origins
    return pieces, table


def _groups(points: Floats, corners: Ints, middle: Floats, span: float) -> list[tuple[Floats, Ints]]:
    """Return (origin, corners) for each group of some primitives, starting from their bulk."""
    groups: list[tuple[Floats, Ints]] = []
    while True:
        origin = _rounded(middle, span)
        nearest, farthest = _distances(points, corners, origin)
        near = nearest <= _SPANS_IN_A_GROUP * span
        sizes = np.ptp(points[corners[~near]], axis=1).max(axis=1, initial=0)
        near[~near] = (nearest[~near] <= _SIZES_IN_A_GROUP * sizes) | (len(groups) >= _MOST_GROUPS)
        # Clip space is scaled to a shape's box, so what reaches very far gets a box of its own.
        reaching = farthest > _SPANS_IN_A_BOX * span
        groups += [(origin, corners[part]) for part in (near & ~reaching, near & reaching) if part.any()]
        if not len(corners := corners[~near]):
            return groups
        middle, own_span = _bulk(points, corners)
        span = own_span or span


def _bulk(points: Floats, corners: Ints) -> tuple[Floats, float]:
    """Return a corner amid a sample of the primitives, and the span of a close-up: the bulk's size, or 64 details."""
    sample = points.take(corners[:: 1 + len(corners) // _SAMPLE].ravel(), axis=0).astype(np.float64)
    steps = np.abs(sample[1:] - sample[:-1]).max(axis=1)
    steps = np.sort(steps[steps > 0])
    ordered, strays = np.sort(sample, axis=0), len(sample) // 8
    sizes = ordered[-1 - strays] - ordered[strays]
    middle = sample[sample[:, sizes.argmax()].argsort()[len(sample) // 2]]
    return middle, min(64 * steps[len(steps) // 4], sizes.max() or math.inf) if len(steps) else 0.0


def _distances(points: Floats, corners: Ints, origin: Floats) -> tuple[Floats, Floats]:
    """Return how far each primitive's nearest corner is from the origin, and its farthest."""
    distances = np.abs(points - origin).max(axis=1)[corners]
    return distances.min(axis=1), distances.max(axis=1)


def _rounded(point: Floats, size: Floats | float) -> Floats:
    """Return a round number within `size` or so of a point: 0 if it can be, so that neighbouring meshes round alike."""
    step = np.ldexp(2.0, np.frexp(np.maximum(size, 1e-100))[1])
    origin: Floats = np.rint(point / step) * step
    return origin
