"""Where the faces of some objects cross a section's plane."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints, box_around, ranges
from engine3d.maths.clipping import Pieces, crossings
from engine3d.scene.cutting.planes import ROUNDING, Planes, unit_normal
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.posing import Pose
from engine3d.scene.section import Section

_MOST_ROUNDING = 2.0**-14  # of the size of a float32 mesh that is far from its origin
_RUN = 32  # faces in a row that share a box
_WORTH_BOXES = 4096  # faces


class Placed(NamedTuple):
    """An object that has points, as it is posed."""

    mesh: Mesh
    points: Floats
    world_from_mesh: Floats
    materials: Sequence[Material] = ()
    """By slot."""

    @classmethod
    def of(cls, pose: Pose, row: int) -> "Placed":
        """Return the object in a row of a pose."""
        obj = pose.hierarchy.objects[row]
        assert obj.mesh is not None
        return cls(obj.mesh, pose.points(row), pose.world_from_mesh[row], obj.slot_materials())


class Rims(NamedTuple):
    """The segments in which faces cross the plane, object after object, each in its mesh's space."""

    planes: Planes
    """That of each object."""
    is_cut: Bools
    """Whether each object has a face that reaches above the plane. If not, it keeps what lies in the plane."""
    owners: Ints
    """The object of each segment."""
    segments: Pieces
    """By their meshes' faces and points."""
    ends: Floats
    """(n, 2, 3)."""

    def by_object(self) -> list[slice]:
        """Return the rows of each object's segments."""
        starts = self.owners.searchsorted(np.arange(len(self.is_cut) + 1)).tolist()
        return list(map(slice, starts, starts[1:]))


def rims_of(section: Section, objects: Sequence[Placed]) -> Rims:
    """Return those of one or more objects."""
    planes = _planes_for(section, objects)
    near = (_faces_near(obj, planes.picked(number)) for number, obj in enumerate(objects))
    rows, has_more_above = zip(*near, strict=True)
    owners = np.arange(len(objects)).repeat(list(map(len, rows)))
    faces = [obj.mesh.faces.take(own, axis=0) for obj, own in zip(objects, rows, strict=True)]
    corners = np.concatenate([obj.points.take(own, axis=0) for obj, own in zip(objects, faces, strict=True)])
    heights, is_cut = planes.picked(owners[:, None]).heights(corners), np.array(has_more_above)
    is_cut[owners[(heights > 0).any(axis=1)]] = True
    found = crossings(np.arange(heights.size).reshape(-1, 3), heights)
    owners, indices = owners[found.rows], np.concatenate(faces)
    ends = planes.picked(owners[:, None]).projected(found.values(corners.reshape(-1, 3)))
    found = Pieces(np.concatenate(rows)[found.rows], indices.take(found.starts), indices.take(found.ends), *found[3:])
    return Rims(planes, is_cut, owners, found, ends)


def points_left(section: Section, mesh: Mesh, points: Floats, world_from_mesh: Floats) -> Floats:
    """Return the posed `points` of a mesh that a section leaves, and those at which it cuts the faces and segments."""
    heights = _planes_for(section, [Placed(mesh, points, world_from_mesh)]).heights(points)
    if heights.max() <= 0 or heights.min() > 0:
        return points[heights <= 0]
    kept = points[heights < 0 if (heights[mesh.faces] > 0).any() else heights <= 0]
    ends = (crossings(cells, heights[cells]).values(points).reshape(-1, 3) for cells in (mesh.faces, mesh.segments))
    return np.concatenate([kept, *ends])


def _planes_for(section: Section, objects: Sequence[Placed]) -> Planes:
    """The tolerance covers the rounding of what is drawn, of the mesh's own points, and of its place in the world."""
    matrices = np.array([obj.world_from_mesh for obj in objects])
    boxes = np.array([mesh.bounds if points is mesh.points else box_around(points) for mesh, points, *_ in objects])
    planes, epsilons = Planes.of(section, matrices), [np.finfo(obj.mesh.points.dtype).eps for obj in objects]
    size = np.abs(planes.slope).sum(axis=1) * np.ptp(boxes, axis=1).max(axis=1)
    reach = (np.abs(planes.slope) * np.abs(boxes).max(axis=1)).sum(axis=1)
    in_world = 2.0**-50 * (reach + (np.abs(matrices[:, :3, 3]) + np.abs(section.point)) @ np.abs(unit_normal(section)))
    return planes._replace(tolerance=ROUNDING * size + np.minimum(reach * epsilons, _MOST_ROUNDING * size) + in_world)


def _faces_near(obj: Placed, plane: Planes) -> tuple[Ints, bool]:
    """Return the faces that may touch the plane, and whether any of the others is above it."""
    if not (count := len((mesh := obj.mesh).faces)):
        return np.empty(0, np.intp), False
    if count >= _WORTH_BOXES and obj.points is mesh.points and not mesh.is_deformed:  # boxes must serve again
        low, high = plane.reach(*_boxes_of_runs(mesh))
        starts = _RUN * np.flatnonzero((low <= 0) & (high >= 0))
        return ranges(starts, np.minimum(count - starts, _RUN)), bool((low > 0).any())
    first, second, third = np.sign(plane.heights(obj.points)).astype(np.int8).take(mesh.faces).T
    sides = first + second + third
    return np.flatnonzero(np.abs(sides) < 3), bool((sides == 3).any())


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
