"""Polygons cut into triangles, concave ones too, with their winding kept."""

from collections.abc import Sequence

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints


def triangulate(corners: Floats, sizes: Ints) -> tuple[Ints, Ints]:
    """Return (t, 3) indices into `corners`, and each triangle's polygon, in the polygons' order.

    `corners` (c, 3) holds the polygons' corners one after another, and `sizes` how many each has.
    """
    starts = np.cumsum(sizes) - sizes
    parts: list[Ints] = [np.empty((0, 3), np.intp)]
    for size in np.unique(sizes[sizes > 2]).tolist():
        rings = starts[sizes == size, None] + np.arange(size)
        fans = _fans(rings)
        if size > 3:
            folded = np.flatnonzero(_folds(corners, fans))
            other_fans = _fans(np.roll(rings[folded], -1, axis=1))
            mended = ~_folds(corners, other_fans)
            fans[folded[mended]] = other_fans[mended]
            if size > 4:
                parts += [ring[0] + ear_clip([corners[ring]]) for ring in rings[folded[~mended]]]
                fans = np.delete(fans, folded[~mended], axis=0)
        parts.append(fans.reshape(-1, 3))
    triangles = np.concatenate(parts)
    polygons = np.repeat(np.arange(len(sizes)), sizes)[triangles[:, 0]]
    order = np.argsort(polygons, kind="stable")
    return triangles[order], polygons[order]


def ear_clip(rings: Sequence[Floats]) -> Ints:
    """Return the triangles of an outline followed by its holes, as indices into all their corners in a row."""
    from ezdxf.math import Vec2
    from ezdxf.math.triangulation import mapbox_earcut_2d

    normal, corners = area_vector(rings[0]), np.concatenate(rings)
    flat = np.delete(corners - corners[0], np.abs(normal).argmax(), axis=1)
    index_of = {(x, y): index for index, (x, y) in enumerate(flat.tolist())}
    outline, *holes = (
        Vec2.list(ring.tolist()) for ring in np.split(flat, np.cumsum([len(r) for r in rings[:-1]], dtype=int))
    )
    ears = mapbox_earcut_2d(outline, holes)
    triangles = np.array([[index_of[corner.x, corner.y] for corner in ear] for ear in ears], np.intp).reshape(-1, 3)
    backwards = _normals(corners, triangles) @ normal < 0
    triangles[backwards] = triangles[backwards, ::-1]
    return triangles


def area_vector(ring: Floats) -> Floats:
    """Return a polygon's normal, as long as its area is large."""
    spokes = ring - ring[0]
    total: Floats = np.cross(spokes[:-1], spokes[1:]).sum(axis=0) / 2
    return total


def _fans(rings: Ints) -> Ints:
    return np.stack(np.broadcast_arrays(rings[:, :1], rings[:, 1:-1], rings[:, 2:]), axis=-1)


def _normals(corners: Floats, triangles: Ints) -> Floats:
    first, second, third = (corners[triangles[..., corner]] for corner in range(3))
    return np.cross(second - first, third - first)


def _folds(corners: Floats, fans: Ints) -> Bools:
    """Tell which fans have a triangle that faces against the polygon, and so reaches outside it."""
    normals = _normals(corners, fans)
    whole = normals.sum(axis=1, keepdims=True)
    folds: Bools = np.asarray(((normals * whole).sum(axis=2) < -1e-12 * (whole * whole).sum(axis=2)).any(axis=1))
    return folds
