"""Finding the point of a model that the user means."""

from typing import NamedTuple

import numpy as np

from engine3d import T3DObject, TCamera, TWorld
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import transform_points
from engine3d.scene.cutting.planes import unit_normal
from engine3d.scene.projection import Projection
from engine3d.views.rendering import depths_and_rows

_REACH = 0.011  # of the picture's height: 7 pixels in 640
_DEPTH_SLACK = 3.0  # pixels
_VERTEX_RESOLUTION = 1e-5  # of the view's height: finer digits would show the rounding in a file of float32


class Hit(NamedTuple):
    """A point on an object, in the world."""

    obj: T3DObject
    point: Floats
    resolution: float
    """The least length that is worth telling: a pixel's, unless the point is a vertex."""
    is_vertex: bool = False


def pixel_at(lens: Projection, depth: float) -> float:
    """Return the height of a pixel at some depth, in world units."""
    return (1.0 if lens.orthographic else abs(depth)) / lens.focal[1]


class Sight:
    """What each pixel of a view shows. Places are shares of its width and height."""

    def __init__(self, world: TWorld, camera: TCamera, frame: float) -> None:
        self._world, self._pose, self._lens = world, world.pose(frame), camera.projection()
        self._depth, self._rows = depths_and_rows(world, frame, self._lens, camera.visibility)
        self._reach = max(round(_REACH * camera.size[1]), 1)

    def hit(self, x: float, y: float) -> Hit | None:
        """Return what is seen at a place; failing that, the nearest thing within reach, since lines are hard to hit."""
        place = np.multiply((x, y), self._lens.size)
        around = self._around(place, self._reach)
        if not len(filled := np.argwhere(self._rows[around] >= 0)):
            return None
        centres = filled[:, ::-1] + (around[1].start + 0.5, around[0].start + 0.5)
        column, row = centres[np.linalg.norm(centres - place, axis=1).argmin()]
        depth, obj = float(self._depth[int(row), int(column)]), int(self._rows[int(row), int(column)])
        point = self._lens.unproject(column, row, depth)
        return Hit(self._pose.hierarchy.objects[obj], point, pixel_at(self._lens, depth))

    def snapped(self, hit: Hit) -> Hit:
        """Return a hit moved to the nearest vertex of its object that is within reach and in sight, if there is one."""
        row, pixel = self._world.objects.row_of(hit.obj), hit.resolution
        exact = hit._replace(resolution=_VERTEX_RESOLUTION * pixel * self._lens.size[1], is_vertex=True)
        points = transform_points(self._pose.world_from_mesh[row], self._pose.points(row))
        if hit.obj.mesh is not None and hit.obj.mesh.is_cloud:  # the surface of a ball means nothing
            return exact._replace(point=points[np.linalg.norm(points - hit.point, axis=1).argmin()])
        places, centre = self._lens.project(points), self._lens.project(hit.point)
        near = np.flatnonzero(np.abs(places[:, :2] - centre[:2]).max(axis=1) <= self._reach)
        if section := self._world.section:
            near = near[(points[near] - section.point) @ unit_normal(section) <= 1e-3 * pixel]
        for vertex in near[np.linalg.norm(points[near] - hit.point, axis=1).argsort()][: self._reach**2 + 8]:
            depths = self._depth[self._around(places[vertex, :2], 1)]
            if places[vertex, 2] <= max(depths[depths < np.inf], default=np.inf) + _DEPTH_SLACK * pixel:
                return exact._replace(point=points[vertex])
        return hit

    @staticmethod
    def _around(place: Floats, reach: int) -> tuple[slice, slice]:
        columns, rows = (slice(max(int(part) - reach, 0), max(int(part) + reach + 1, 0)) for part in place)
        return rows, columns
