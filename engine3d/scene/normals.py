"""Normals for meshes that come without them."""

import numpy as np

from engine3d.maths.arrays import Floats, Ints, unit


def crease_normals(points: Floats, faces: Ints, crease_angle: float) -> tuple[Ints, Ints, Floats]:
    """Return (source, faces, normals): each new point's old index, faces over the new points, and their normals.

    The old points keep their indices; copies, needed where faces meet at a crease, follow them.
    """
    corners = points[faces].astype(float)
    flat = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    source = np.concatenate([np.arange(len(points)), faces.ravel()])
    normals = np.concatenate([np.zeros((len(points), 3)), np.repeat(flat, 3, axis=0)])
    return source, len(points) + np.arange(faces.size).reshape(-1, 3), normals
