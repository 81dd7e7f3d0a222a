"""Between OpenCV's description of a camera and ours."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.maths import quaternions
from engine3d.maths.aiming import roll_of
from engine3d.maths.arrays import Floats
from engine3d.scene.distortion import COEFFICIENT_COUNTS
from engine3d.scene.projection import Projection


def coefficients(value: ArrayLike | None) -> tuple[float, ...]:
    """Check distortion coefficients. OpenCV hands them out as a row or a column, and takes None for none."""
    numbers = np.ravel(() if value is None else value).tolist()
    if numbers and len(numbers) not in COEFFICIENT_COUNTS:
        raise ValueError(f"must be OpenCV's 4, 5, 8, 12 or 14 coefficients, not {len(numbers)}")
    return tuple(map(checks.number, numbers))


def camera_fields(
    intrinsics: ArrayLike, rotation: ArrayLike, translation: ArrayLike, size: tuple[int, int]
) -> dict[str, Any]:
    """Return the fields of a `TCamera`."""
    matrix = np.asarray(intrinsics, np.float64)
    turn: Floats = np.asarray(rotation, np.float64)
    if matrix.shape != (3, 3) or matrix[[1, 2, 2], [0, 0, 1]].any() or min(matrix.diagonal()) <= 0:
        raise ValueError("intrinsics must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]] with fx and fy above 0")
    if turn.size == 3:
        turn = quaternions.to_matrix(quaternions.exp(turn.ravel() / 2))
    checks.named("rotation", checks.turn, turn)
    eye = -np.linalg.solve(turn, checks.named("translation", checks.vector, np.ravel(translation)))
    (fx, skew, cx), (_, fy, cy), (width, height) = *matrix[:2], size
    return {
        "position": eye,
        "target": eye + turn[2],
        "roll": roll_of(eye + turn[2] - eye, turn[0]),
        "fov": math.degrees(2 * math.atan(height / 2 / fy)),
        "size": size,
        "shift": ((cx + 0.5) / width - 0.5, (cy + 0.5) / height - 0.5),
        "pixel_aspect": fy / fx,
        "skew": skew / fx,
    }


def matrices_of(lens: Projection) -> tuple[Floats, Floats, Floats]:
    """Return the intrinsics, the rotation matrix and the translation."""
    if lens.orthographic:
        raise ValueError("an orthographic camera has no OpenCV intrinsics")
    return intrinsics_of(lens), (rotation := np.array(lens.axes)), -rotation @ lens.eye


def intrinsics_of(lens: Projection) -> Floats:
    """Return the matrix K. OpenCV's first pixel is centred on 0."""
    (fx, fy), (cx, cy), skew = lens.focal, lens.centre, lens.distortion.skew if lens.distortion else 0
    return np.array([[fx, skew * fx, cx - 0.5], [0, fy, cy - 0.5], [0, 0, 1]])
