"""4 × 4 transforms that act on column vectors."""

import numpy as np
from numpy.typing import ArrayLike

from engine3d.maths import quaternions
from engine3d.maths.arrays import Bools, Floats


def compose(
    position: ArrayLike = (0, 0, 0), rotation: ArrayLike = quaternions.IDENTITY, scale: ArrayLike = (1, 1, 1)
) -> Floats:
    """Return the matrices that scale, then turn by a quaternion, then move."""
    linear = quaternions.to_matrix(rotation) * np.asarray(scale, np.float64)[..., None, :]
    matrix = np.zeros((*np.broadcast_shapes(linear.shape[:-2], np.shape(position)[:-1]), 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = linear, position, 1
    return matrix


def decompose(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Return position, rotation and scale, with a mirror as a negative X scale. Shear is lost: see `has_shear`."""
    linear = matrix[..., :3, :3]
    scale = np.linalg.norm(linear, axis=-2)
    scale[..., 0] *= np.where(mirrors(matrix), -1, 1)
    # The nearest rotation, which exists even where an axis is scaled to nothing.
    left, _, right = np.linalg.svd(linear / np.where(scale == 0, 1, scale)[..., None, :])
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return matrix[..., :3, 3].copy(), quaternions.from_matrix(left @ right), scale


def mirrors(matrix: Floats) -> Bools:
    """Tell which matrices turn things inside out. Unlike a determinant, this is safe at any scale."""
    axes = np.moveaxis(matrix[..., :3, :3], -1, 0)
    longest = np.abs(axes).max(axis=-1, keepdims=True)
    x, y, z = axes / np.where(longest > 0, longest, 1)
    mirrored: Bools = (x * np.cross(y, z)).sum(axis=-1) < 0
    return mirrored


def has_shear(matrix: Floats, tolerance: float = 1e-6) -> bool:
    """Tell whether any of the matrices is more than a scale, a turn and a move."""
    linear = matrix[..., :3, :3]
    lengths = np.linalg.norm(linear, axis=-2)
    overlap = np.abs(np.swapaxes(linear, -1, -2) @ linear) * (1 - np.eye(3))
    return bool((overlap > tolerance * lengths[..., None] * lengths[..., None, :]).any())


def plane_turn(degrees: float) -> Floats:
    """Return the 2 × 2 matrix that turns counter-clockwise."""
    cos, sin = np.cos(angle := np.radians(degrees)), np.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


def transform_points(matrix: Floats, points: ArrayLike) -> Floats:
    """Apply one matrix to (..., 3) points, in float64."""
    moved: Floats = np.asarray(points, np.float64) @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


def normal_matrix(matrix: Floats) -> Floats:
    """Return the 3 × 3 matrices that carry normals, up to length. Unlike an inverse, they always exist."""
    x, y, z = np.moveaxis(matrix[..., :3, :3], -1, 0)
    cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=-1)
    return np.where(mirrors(matrix)[..., None, None], -cofactors, cofactors)
