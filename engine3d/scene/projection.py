"""How a view maps the world to pixels: all that the renderer needs to know of a camera."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine3d.maths.arrays import Floats, Vec3


@dataclass(frozen=True)
class Projection:
    """An eye, its axes and its lens.

    View space is OpenCV's: x right, y down, z (depth) forward. A point lands at `focal · (x, y) / z + centre`, or at
    `focal · (x, y) + centre` if orthographic. Pixel (0, 0) covers 0..1 on both axes, so its centre is (0.5, 0.5).
    """

    eye: Vec3
    axes: tuple[Vec3, Vec3, Vec3]
    """Right, down and forward, in world space."""
    size: tuple[int, int]
    focal: tuple[float, float]
    centre: tuple[float, float]
    orthographic: bool
    near: float
    far: float

    def project(self, points: ArrayLike) -> Floats:
        """Return (..., 3) x, y and depth for world points. In perspective, x and y are NaN behind the eye."""
        view = (np.asarray(points, np.float64) - self.eye) @ np.transpose(self.axes)
        depth = view[..., 2:]
        divisor = 1.0 if self.orthographic else np.where(depth > 0, depth, np.nan)
        return np.concatenate([view[..., :2] * self.focal / divisor + self.centre, depth], axis=-1)

    def unproject(self, x: ArrayLike, y: ArrayLike, depth: ArrayLike) -> Floats:
        """Return the (..., 3) world points seen at picture positions (x, y) and `depth`."""
        view = np.stack(np.broadcast_arrays(x, y, depth), axis=-1).astype(np.float64)
        with np.errstate(invalid="ignore"):  # an empty pixel's infinite depth gives no point
            view[..., :2] = (view[..., :2] - self.centre) / self.focal * (1.0 if self.orthographic else view[..., 2:])
            points: Floats = view @ np.array(self.axes) + self.eye
        return points
