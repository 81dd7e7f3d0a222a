"""Where the faces of an object meet a section's plane."""

from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Floats, Ints, box_around, ranges
from engine3d.scene.cutting.clipping import Clipped, clip, rims
from engine3d.scene.cutting.planes import Plane
from engine3d.scene.mesh import Mesh
from engine3d.scene.section import Section

_RUN = 32  # faces in a row that share a box
_WORTH_BOXES = 4096  # faces


class Crossing(NamedTuple):
    """A mesh and the plane, in the mesh's space."""

    plane: Plane
    is_cut: bool
    """Whether any face reaches above the plane."""
    rims: Clipped
    """Their `rows` are the mesh's faces."""
    ends: Floats
    """(n, 2, 3): those of the rims."""


def crossing_of(section: Section, mesh: Mesh, points: Floats, world_from_mesh: Floats) -> Crossing:
    """Return how a section meets a mesh that has points, when they are posed as `points`."""
    box = mesh.bounds if points is mesh.points and mesh.bounds is not None else box_around(points)
    plane = Plane.of(section, world_from_mesh, box, mesh.points.dtype)
    rows, is_cut = _faces_near(mesh, points, plane)
    faces = mesh.faces.take(rows, axis=0)
    heights = plane.heights(points.take(faces, axis=0))
    found = rims(faces, heights)
    ends = plane.flattened(found.values(points)) if len(found.rows) else np.empty((0, 2, 3))
    return Crossing(plane, is_cut or bool((heights > 0).any()), found._replace(rows=rows[found.rows]), ends)


def points_left(section: Section, mesh: Mesh, points: Floats, world_from_mesh: Floats) -> Floats:
    """Return the posed `points` of a mesh that a section leaves, and those at which it cuts the faces and segments."""
    crossing = crossing_of(section, mesh, points, world_from_mesh)
    heights = crossing.plane.heights(points)
    if heights.max() <= 0:
        return points
    lines, _ = clip(mesh.segments, heights[mesh.segments], not crossing.is_cut)
    kept = points[heights < 0 if crossing.is_cut else heights <= 0]
    return np.concatenate([kept, crossing.ends.reshape(-1, 3), lines.values(points).reshape(-1, 3)])


def _faces_near(mesh: Mesh, points: Floats, plane: Plane) -> tuple[Ints, bool]:
    """Return the faces that may touch the plane, and whether any of the others is above it."""
    count = len(mesh.faces)
    if count < _WORTH_BOXES:
        return np.arange(count), False
    if points is not mesh.points or mesh.is_deformed:  # boxes would serve only once
        first, second, third = np.sign(plane.heights(points)).astype(np.int8).take(mesh.faces).T
        sides = first + second + third
        return np.flatnonzero(np.abs(sides) < 3), bool((sides == 3).any())
    low, high = plane.reach(*_boxes_of_runs(mesh))
    starts = _RUN * np.flatnonzero((low <= 0) & (high >= 0))
    return ranges(starts, np.minimum(count - starts, _RUN)), bool((low > 0).any())


def _boxes_of_runs(mesh: Mesh) -> tuple[Floats, Floats]:
    """Return their centres and half sizes. Most files list neighbouring faces together, so most boxes are small."""
    if "runs" not in mesh.cache:
        corners, starts = mesh.faces.ravel(), np.arange(0, mesh.faces.size, 3 * _RUN)
        low, high = np.empty((2, len(starts), 3))
        for axis in range(3):
            values = mesh.points[:, axis].take(corners)
            low[:, axis], high[:, axis] = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        mesh.cache["runs"] = (low + high) / 2, (high - low) / 2
    boxes: tuple[Floats, Floats] = mesh.cache["runs"]
    return boxes
