"""How a view maps the world to pixels: all that the renderer needs to know of a camera."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine3d.maths.arrays import Floats, Vec3
from engine3d.scene.distortion import Distortion


class Oversampling(NamedTuple):
    """How many pixels of a picture that is to be resampled go along one pixel of the finished picture."""

    zooms: Floats
    """Tile by tile, for the widths of lines and dots."""
    gaps: Floats
    """Tile by tile, the longest step between the pixels that are kept; 0 if all are averaged. Nothing is thinner."""
    stride: float
    """For filtering textures. It is 1 if the pixels are averaged, which does that."""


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
    distortion: Distortion | None = None
    """What bends (x, y) / z, in perspective."""
    oversampling: Oversampling | None = field(default=None, compare=False)

    def project(self, points: ArrayLike) -> Floats:
        """Return (..., 3) x, y and depth for world points. x and y are NaN behind the eye or beyond a lens's field."""
        view = (np.asarray(points, np.float64) - self.eye) @ np.transpose(self.axes)
        depth = view[..., 2:]
        divisor = 1.0 if self.orthographic else np.where(depth > 0, depth, np.nan)
        if self.distortion:
            view, divisor = self.distortion.apply(view[..., :2] / divisor), 1.0
        return np.concatenate([view[..., :2] * self.focal / divisor + self.centre, depth], axis=-1)

    def unproject(self, x: ArrayLike, y: ArrayLike, depth: ArrayLike) -> Floats:
        """Return the (..., 3) world points seen at picture positions (x, y) and `depth`."""
        view = np.stack(np.broadcast_arrays(x, y, depth), axis=-1).astype(np.float64)
        with np.errstate(invalid="ignore"):  # an empty pixel's infinite depth gives no point
            view[..., :2] = self.rays(view[..., :2]) * (1.0 if self.orthographic else view[..., 2:])
            points: Floats = view @ np.array(self.axes) + self.eye
        return points

    def rays(self, positions: Floats) -> Floats:
        """Return x and y in view space, at a depth of 1, for (..., 2) picture positions."""
        rays: Floats = (positions - self.centre) / self.focal
        return self.distortion.undo(rays) if self.distortion else rays

    def rays_within(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Return the lowest and highest `rays` of a rectangle that is seen between two corners of a box of pixels."""
        if not self.distortion:
            return self.rays(low), self.rays(high)
        # Grow one of the box's shape from its middle, until a point of its outline leaves the box or the lens's field.
        middle, half = self.rays((low + high) / 2), (high - low) / 2 / self.focal
        halves = np.geomspace(1e-3, 4, 512)[:, None] * half
        grid = np.mgrid[-1:1:17j, -1:1:17j].reshape(2, -1).T
        outlines = middle + halves[:, None] * grid[np.abs(grid).max(axis=1) == 1]
        seen = self.distortion.apply(outlines) * self.focal + self.centre
        fitting = halves[np.logical_and.accumulate(((seen >= low) & (seen <= high)).all(axis=(1, 2)))]
        if not len(fitting):
            raise ValueError("the distortion folds over before the middle of the picture")
        return middle - fitting[-1], middle + fitting[-1]
