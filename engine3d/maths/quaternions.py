"""Rotations as Hamilton quaternions (w, x, y, z), along the last axis."""

from math import cos, radians, sin
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine3d.maths.arrays import Floats, unit

IDENTITY = (1.0, 0.0, 0.0, 0.0)


def _parts(values: ArrayLike) -> Floats:
    return np.moveaxis(np.asarray(values, np.float64), -1, 0)


def multiply(second: ArrayLike, first: ArrayLike) -> Floats:
    """Return the rotation that turns by `first`, then by `second`."""
    (a, b, c, d), (w, x, y, z) = _parts(second), _parts(first)
    return np.stack(
        [
            a * w - b * x - c * y - d * z,
            a * x + b * w + c * z - d * y,
            a * y - b * z + c * w + d * x,
            a * z + b * y - c * x + d * w,
        ],
        axis=-1,
    )


def inverse(rotation: ArrayLike) -> Floats:
    """Return the opposite of a unit rotation."""
    opposite: Floats = np.asarray(rotation, np.float64) * (1, -1, -1, -1)
    return opposite


def exp(half_turn: ArrayLike) -> Floats:
    """Return the rotation for axis × half the angle, in radians."""
    vector = np.asarray(half_turn, np.float64)
    half_angle = np.sqrt(np.einsum("...i,...i->...", vector, vector))[..., None]
    return np.concatenate([np.cos(half_angle), vector * np.sinc(half_angle / np.pi)], axis=-1)


def log(rotation: ArrayLike) -> Floats:
    """Return axis × half the angle, in radians, going the short way round."""
    quaternion = np.asarray(rotation, np.float64)
    w, axis = quaternion[..., :1], quaternion[..., 1:]
    sine = np.sqrt(np.einsum("...i,...i->...", axis, axis))[..., None]
    half_turn: Floats = unit(axis) * np.copysign(np.arctan2(sine, np.abs(w)), w)
    return half_turn


def from_angles(degrees: ArrayLike) -> Floats:
    """Return the rotation for (x, y, z) angles: about Y, then X, then Z."""
    half = np.radians(np.asarray(degrees, np.float64)) / 2
    return np.stack(_from_half_angles(*_parts(np.cos(half)), *_parts(np.sin(half))), axis=-1)


def from_one_set_of_angles(x: float, y: float, z: float) -> tuple[float, float, float, float]:
    """Return `from_angles` for a single rotation, without the cost of making arrays."""
    x, y, z = radians(x) / 2, radians(y) / 2, radians(z) / 2
    return _from_half_angles(cos(x), cos(y), cos(z), sin(x), sin(y), sin(z))


def _from_half_angles(cx: Any, cy: Any, cz: Any, sx: Any, sy: Any, sz: Any) -> tuple[Any, Any, Any, Any]:
    """Return (w, x, y, z) from the cosines and sines of half of each angle, which are numbers or arrays."""
    return (
        cz * cx * cy - sz * sx * sy,
        cz * sx * cy - sz * cx * sy,
        cz * cx * sy + sz * sx * cy,
        cz * sx * sy + sz * cx * cy,
    )


def to_angles(rotation: ArrayLike) -> Floats:
    """Return (x, y, z) angles in degrees, the inverse of `from_angles`, with x within ±90."""
    m = to_matrix(rotation)
    level = np.hypot(m[..., 2, 0], m[..., 2, 2])
    locked = level < 1e-9  # at x = ±90 the other two turn about one axis, so z takes it all
    y = np.where(locked, 0, np.arctan2(-m[..., 2, 0], m[..., 2, 2]))
    z = np.where(locked, np.arctan2(m[..., 1, 0], m[..., 0, 0]), np.arctan2(-m[..., 0, 1], m[..., 1, 1]))
    angles: Floats = np.degrees(np.stack([np.arctan2(m[..., 2, 1], level), y, z], axis=-1))
    return angles


def to_matrix(rotation: ArrayLike) -> Floats:
    """Return the 3 × 3 matrix of a unit rotation, for column vectors."""
    w, x, y, z = _parts(rotation)
    entries = [
        *(1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        *(2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        *(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    ]
    return np.stack(entries, axis=-1).reshape(*np.shape(w), 3, 3)


def from_matrix(matrix: ArrayLike) -> Floats:
    """Return the rotation of a 3 × 3 rotation matrix, with w ≥ 0."""
    rows = np.asarray(matrix, np.float64)
    xx, xy, xz, yx, yy, yz, zx, zy, zz = _parts(rows.reshape(*rows.shape[:-2], 9))
    # Each row is the answer times one of its own parts; the row with the largest part is the most exact.
    products = np.stack(
        [
            np.stack([1 + xx + yy + zz, zy - yz, xz - zx, yx - xy], axis=-1),
            np.stack([zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx], axis=-1),
            np.stack([xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy], axis=-1),
            np.stack([yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz], axis=-1),
        ],
        axis=-2,
    )
    best = np.diagonal(products, axis1=-2, axis2=-1).argmax(axis=-1)
    rotation = unit(np.take_along_axis(products, best[..., None, None], axis=-2)[..., 0, :])
    return np.where(rotation[..., :1] < 0, -rotation, rotation)
