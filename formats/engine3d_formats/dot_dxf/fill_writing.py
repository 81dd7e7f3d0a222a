"""The numbers of the entities that CAD programs show filled: a SOLID or a WIPEOUT for each triangle."""

import numpy as np

from engine3d.maths.arrays import Floats, Ints, area_vectors, unit

_FLAT = 1e-6  # thickness over size
_NEAR_THE_POLE = 1 / 64


def common_normal(points: Floats, faces: Ints) -> Floats | None:
    """Return the normal of faces that lie in one plane, or else None."""
    vectors = area_vectors(points[faces])
    normal = _upwards(vectors[[np.abs(vectors).sum(axis=1).argmax()]])[0]
    offsets = points[faces.ravel()] - points[faces[0, 0]]
    return normal if np.abs(offsets @ normal).max() <= _FLAT * np.abs(offsets).max() else None


def solid_rows(triangles: Floats, normal: Floats | None) -> Floats:
    """Return four corners in the object coordinate system, and then its normal: the one given, or each face's own."""
    axes = _object_axes(triangles, normal)
    corners = triangles[:, [0, 1, 2, 2]] @ axes.transpose(0, 2, 1)
    return np.column_stack([corners.reshape(-1, 12), axes[:, 2]])


def wipeout_rows(triangles: Floats, normal: Floats | None) -> Floats:
    """Return the corner and the two sides of an image of one square pixel, and the closed outline that clips it."""
    axes = _object_axes(triangles, normal)[:, :2]
    flat = (triangles - triangles[:, :1]) @ axes.transpose(0, 2, 1)
    low, side = flat.min(axis=1, keepdims=True), np.ptp(flat, axis=1).max(axis=1)[:, None, None]
    shares = (flat - low) / np.where(side > 0, side, 1)
    outline = (shares[:, [0, 1, 2, 0]] - 0.5) * (1, -1)  # from the pixel's centre, with y running down
    corner = triangles[:, :1] + low @ axes
    return np.column_stack([part.reshape(len(triangles), -1) for part in (corner, axes * side, outline)])


def _object_axes(triangles: Floats, normal: Floats | None) -> Floats:
    """Return the rows x, y and z for each face, by AutoCAD's arbitrary axis algorithm."""
    z = _upwards(area_vectors(triangles)) if normal is None else np.tile(normal, (len(triangles), 1))
    near_the_pole = (np.abs(z[:, :2]) < _NEAR_THE_POLE).all(axis=1, keepdims=True)
    x = unit(np.cross(np.where(near_the_pole, (0, 1, 0), (0, 0, 1)), z))
    return np.stack([x, np.cross(z, x), z], axis=1) + 0.0


def _upwards(vectors: Floats) -> Floats:
    """A fill has no front, and simple programs know only the normal +Z. One without area gets that too."""
    normals = unit(np.where(vectors.any(axis=1, keepdims=True), vectors, (0, 0, 1)))
    return np.where(normals[:, 2:] < 0, -normals, normals)
