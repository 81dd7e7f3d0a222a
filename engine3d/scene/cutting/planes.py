"""A section's plane, in the spaces of meshes."""

from typing import NamedTuple, Self

import numpy as np

from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.scene.section import Section

ROUNDING = 2.0**-20  # of a mesh's size: more than float32 loses of the points that are drawn


class Planes(NamedTuple):
    """One plane, or an array of them. A point's height is its distance in the world; what is above 0 is cut away."""

    slope: Floats
    offset: Floats
    tolerance: Floats
    """A point whose height is within this is on the plane."""

    @classmethod
    def of(cls, section: Section, world_from_mesh: Floats) -> Self:
        """Return the plane in the space of each of (n, 4, 4) matrices, with no tolerance."""
        normal = unit_normal(section)
        offsets = (world_from_mesh[:, :3, 3] - section.point) @ normal
        return cls(normal @ world_from_mesh[:, :3, :3], offsets, np.zeros(len(offsets)))

    def picked(self, rows: Ints | int) -> "Planes":
        """Return some of them, in an array of the same shape as `rows`."""
        return Planes._make(column.take(rows, axis=0) for column in self)

    def measured_from(self, origins: Floats) -> Self:
        """Return them for points that are given relative to `origins`."""
        return self._replace(offset=self._exact_heights(origins))

    def heights(self, points: Floats) -> Floats:
        """Return those of (..., 3) points: exactly 0 for any on the plane."""
        heights = self._exact_heights(points)
        return np.where(np.abs(heights) > self.tolerance, heights, 0.0)

    def reach(self, centres: Floats, half_sizes: Floats) -> tuple[Floats, Floats]:
        """Return heights that surely lie below some boxes, and above them. They allow for the tolerance."""
        middle, radius = self._exact_heights(centres), _dot(half_sizes, np.abs(self.slope)) + 2 * self.tolerance
        return middle - radius, middle + radius

    def projected(self, points: Floats) -> Floats:
        """Return the nearest points on the plane."""
        normal = _unit(self.slope)
        return points - (self._exact_heights(points) / _dot(normal, self.slope))[..., None] * normal

    def _exact_heights(self, points: Floats) -> Floats:
        return _dot(points, self.slope) + self.offset


def unit_normal(section: Section) -> Floats:
    """Return a section's normal at length 1, however long or short it was given."""
    return _unit(np.array(section.normal))


def _unit(vectors: Floats) -> Floats:
    return unit(vectors / np.abs(vectors).max(axis=-1, keepdims=True))


def _dot(a: Floats, b: Floats) -> Floats:
    """Unlike a matrix product, this gives equal points equal heights, wherever they are in the array."""
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]
