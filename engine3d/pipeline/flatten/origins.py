"""Choosing the points that float32 positions are measured from, so that map coordinates lose no detail."""

import math

import numpy as np

from engine3d.maths.arrays import Floats, Ints
from engine3d.scene.mesh import Mesh

_SAMPLE = 512
_MOST_GROUPS = 64
# float32 is good to 2⁻²⁴ of a distance, so these many spans or sizes from an origin still leave a fine grid.
_SPANS_FOR_ANY_ORIGIN = 256
_SPANS_IN_A_GROUP = 1024
_SIZES_IN_A_GROUP = 4096
_SPANS_IN_A_BOX = 1 << 20


def by_origin(mesh: Mesh, corners: Ints) -> list[tuple[Floats, Ints]]:
    """Return (origin, corners) for each group of some (n, 3) primitives. Almost always there is one group.

    Where a mesh reaches far beyond its bulk, the origin goes to the bulk, and small primitives far from it start
    another group.
    """
    assert mesh.bounds is not None
    extent = float((mesh.bounds[1] - mesh.bounds[0]).max())
    middle, span = _bulk(mesh.points, corners)
    if not span or extent <= _SPANS_FOR_ANY_ORIGIN * span:
        return [(_rounded(mesh.bounds.mean(axis=0), extent), corners)]
    groups: list[tuple[Floats, Ints]] = []
    while True:
        origin = _rounded(middle, span)
        nearest, farthest = _distances(mesh.points, corners, origin)
        near = nearest <= _SPANS_IN_A_GROUP * span
        sizes = np.ptp(mesh.points[corners[~near]], axis=1).max(axis=1, initial=0)
        near[~near] = (nearest[~near] <= _SIZES_IN_A_GROUP * sizes) | (len(groups) >= _MOST_GROUPS)
        # Clip space is scaled to a shape's box, so what reaches very far gets a box of its own.
        reaching = farthest > _SPANS_IN_A_BOX * span
        groups += [(origin, corners[part]) for part in (near & ~reaching, near & reaching) if part.any()]
        if not len(corners := corners[~near]):
            return groups
        middle, own_span = _bulk(mesh.points, corners)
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


def _rounded(point: Floats, size: float) -> Floats:
    """Return a round number within `size` or so of a point: 0 if it can be, so that neighbouring meshes round alike."""
    step = math.ldexp(2.0, math.frexp(max(size, 1e-100))[1])
    origin: Floats = np.rint(point / step) * step
    return origin
