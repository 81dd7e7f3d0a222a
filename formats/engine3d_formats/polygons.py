"""Polygons cut into triangles, concave ones too, with their winding kept."""

from collections.abc import Sequence

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d_formats.limits import memory_for
from engine3d_formats.source import Source

_POLYGONS_AT_ONCE = 1 << 15
_IN_A_QUAD = (False, False, True), (True, False, False)  # the diagonal of a fan of two


def faces_of(points: Floats, corners: Ints, sizes: Ints, source: Source) -> tuple[Ints, Ints]:
    """`triangulate` a file's polygons, whose `corners` are indices into `points`, within its limits.

    Those with under three corners are counted as dropped. Bad indices are left for `mending` to find.
    """
    source.check_limit("primitives", count := int((sizes - 2).clip(0).sum()))
    source.check_limit("memory", memory_for(primitives=count))
    source.report.count("dropped", "faces with fewer than three corners", int((sizes < 3).sum()))
    if (sizes == 3).all():
        return np.arange(3 * count, dtype=np.int32).reshape(-1, 3), np.arange(count, dtype=np.int32)
    parts, start = [], 0
    for first in range(0, len(sizes), _POLYGONS_AT_ONCE):
        end = start + int((some := sizes[first : first + _POLYGONS_AT_ONCE]).sum())
        triangles, rows = triangulate(points.take(corners[start:end], axis=0, mode="clip").astype(np.float64), some)
        parts.append(np.column_stack([triangles + start, rows + first]).astype(np.int32))
        start = end
    table = np.concatenate(parts)
    return table[:, :3], table[:, 3]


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


def hidden_edges(triangles: Ints, sizes: Ints, hidden_sides: Bools | None = None) -> Bools:
    """Return a mesh's `hidden_edges` for the triangles that `triangulate` made: the diagonals, and the hidden sides.

    `hidden_sides` has a value for each corner of the polygons, for the side that starts there.
    """
    ends, count = np.cumsum(sizes)[sizes > 0], int(sizes.sum())
    following = np.arange(1, count + 1, dtype=triangles.dtype)
    following[ends - 1] = ends - sizes[sizes > 0]
    heads = triangles.take([1, 2, 0], axis=1)
    backwards = following.take(heads) == triangles
    hidden: Bools = (following.take(triangles) != heads) & ~backwards
    if len(triangles) < (sizes - 2).clip(0).sum():
        # Ear clipping may pass over corners on a straight side. Only an edge that two triangles share is a diagonal.
        tails, tips = triangles[hidden].astype(np.int64), heads[hidden].astype(np.int64)
        hidden[hidden] = np.isin(tails * count + tips, tips * count + tails)
    return hidden if hidden_sides is None else hidden | hidden_sides[np.where(backwards, heads, triangles)]


def diagonals(triangles: Ints, sizes: Ints, rows: Ints | slice = slice(None)) -> Bools | None:
    """Return the `hidden_edges` of some rows of what `faces_of` gave, or None if the polygons were all triangles."""
    if sizes.max(initial=0) <= 3:
        return None
    hidden = np.tile(_IN_A_QUAD, (len(sizes), 1)) if (sizes == 4).all() else hidden_edges(triangles, sizes)
    return hidden[rows]


def strip_faces(corners: Ints) -> Ints:
    """Return the faces of triangle strips, which -1 parts, without those that only stitch them."""
    faces, at = np.column_stack([corners[:-2], corners[1:-1], corners[2:]]), np.arange(len(corners))
    odd = ((at - np.maximum.accumulate(np.where(corners == -1, at, -1))) % 2 == 0)[: len(faces)]
    faces[odd] = faces[odd, ::-1]
    return np.asarray(faces[((faces != -1) & (faces != np.roll(faces, 1, axis=1))).all(axis=1)])


def ear_clip(rings: Sequence[Floats]) -> Ints:
    """Return the triangles of an outline followed by its holes, as indices into all their corners in a row."""
    from mapbox_earcut import triangulate_float64  # ezdxf's port never ends on some outlines that cross themselves

    normal, corners = area_vector(rings[0]), np.concatenate(rings)
    flat = np.delete(corners - corners[0], np.abs(normal).argmax(), axis=1).astype(np.float64, order="C")
    ends = np.unique(np.cumsum([len(ring) for ring in rings], dtype=np.uint32))
    triangles: Ints = triangulate_float64(flat, ends).astype(np.intp).reshape(-1, 3)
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
