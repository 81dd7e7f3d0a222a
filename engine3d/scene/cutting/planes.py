"""A section's plane, in the space of a mesh."""

from typing import NamedTuple, Self

import numpy as np

from engine3d.maths.arrays import Floats, unit
from engine3d.scene.section import Section

ROUNDING = 2.0**-20  # of a mesh's size: more than float32 loses of the points that are drawn
_MOST_ROUNDING = 2.0**-14  # the same, for a float32 mesh far from its origin


class Plane(NamedTuple):
    """A point's height is its distance in the world from the plane. What is above 0 is cut away."""

    slope: Floats
    offset: float
    tolerance: float
    """A point whose height is within this is on the plane."""

    @classmethod
    def of(cls, section: Section, world_from_mesh: Floats, box: Floats, precision: np.dtype[np.floating]) -> Self:
        """Return the plane for a mesh, given the [lowest, highest] corner of its points, and their type."""
        normal, shift = unit_normal(section), world_from_mesh[:3, 3]
        slope = normal @ world_from_mesh[:3, :3]
        size, reach = np.abs(slope).sum() * (box[1] - box[0]).max(), np.abs(slope) @ np.abs(box).max(axis=0)
        in_mesh = min(float(np.finfo(precision).eps) * reach, _MOST_ROUNDING * size)
        in_world = 2.0**-50 * (reach + np.abs(normal) @ (np.abs(shift) + np.abs(section.point)))
        return cls(slope, float(normal @ (shift - section.point)), float(ROUNDING * size + in_mesh + in_world))

    def heights(self, points: Floats) -> Floats:
        """Return those of (..., 3) points: exactly 0 for any on the plane."""
        heights = self._exact_heights(points)
        return np.where(np.abs(heights) > self.tolerance, heights, 0.0)

    def reach(self, centres: Floats, half_sizes: Floats) -> tuple[Floats, Floats]:
        """Return heights that surely lie below some boxes, and above them. They allow for the tolerance."""
        middle, radius = centres @ self.slope + self.offset, half_sizes @ np.abs(self.slope) + 2 * self.tolerance
        return middle - radius, middle + radius

    def flattened(self, points: Floats) -> Floats:
        """Return points that are on the plane, without their rounding errors across it."""
        way = unit(self.slope / np.abs(self.slope).max())
        flat: Floats = points - (self._exact_heights(points) / (way @ self.slope))[..., None] * way
        return flat

    def measured_from(self, origin: Floats) -> Self:
        """Return the plane for points that are given relative to `origin`."""
        return self._replace(offset=float(self.offset + self.slope @ origin))

    def _exact_heights(self, points: Floats) -> Floats:
        # Unlike a matrix product, this gives equal points equal heights, wherever they are in the array.
        a, b, c = self.slope
        heights: Floats = points[..., 0] * a + points[..., 1] * b + points[..., 2] * c + self.offset
        return heights


def unit_normal(section: Section) -> Floats:
    """Return a section's normal at length 1, however long or short it was given."""
    return unit(np.divide(section.normal, np.abs(section.normal).max()))
