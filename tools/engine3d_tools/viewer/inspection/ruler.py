"""The points that were clicked, and the distance between two."""

from typing import NamedTuple

import numpy as np

from engine3d import T3DObject, TWorld
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import transform_points
from engine3d.scene.posing import Pose
from engine3d_tools.viewer.inspection.lengths import length_text, vector_text
from engine3d_tools.viewer.inspection.sight import Hit
from engine3d_tools.viewer.inspection.upright import Upright

_LONGEST_NAME = 60


class Pin(NamedTuple):
    """A point that stays on its object, as that moves and bends."""

    obj: T3DObject
    vertex: int | None
    """The nearest one, if the mesh deforms."""
    offset: Floats
    """From that vertex or else from the origin, in the mesh's space."""
    resolution: float


class Ruler:
    """Holds no pin, one, or two."""

    def __init__(self, world: TWorld, upright: Upright) -> None:
        self._world, self._upright = world, upright
        self.pins: tuple[Pin, ...] = ()

    def pin(self, hit: Hit, frame: float) -> str:
        """Add a pin, or start anew after two. Return the part's name and the point, and any distance."""
        pose, row = self._world.pose(frame), self._world.objects.row_of(hit.obj)
        matrix, vertex = pose.world_from_mesh[row], None
        offset = np.linalg.pinv(matrix[:3, :3]) @ (hit.point - matrix[:3, 3])
        if hit.obj.deforms:
            vertex = int(np.linalg.norm(offsets := offset - pose.points(row), axis=1).argmin())
            offset = offsets[vertex]
        earlier = self.pins if len(self.pins) == len(self.points(frame)) == 1 else ()
        self.pins = (*earlier, Pin(hit.obj, vertex, offset, hit.resolution))
        place = vector_text(self._upright.in_model(hit.point), self._world.unit, hit.resolution)
        text = f"{hit.obj.name[:_LONGEST_NAME]}: {'vertex ' * hit.is_vertex}{place}"
        if len(points := self.points(frame)) < 2:
            return text
        step = vector_text(self._upright.in_model(points[1] - points[0]), None, self._resolution)
        return f"distance {self.length_between(points)} {step} to {text}"

    def points(self, frame: float) -> Floats:
        """Return where the pins are in the world, but for those whose objects no longer show."""
        if not self.pins:
            return np.empty((0, 3))
        pose = self._world.pose(frame)
        places = (self._place(pin, pose) for pin in self.pins)
        return np.reshape([place for place in places if place is not None], (-1, 3))

    def length_between(self, points: Floats) -> str:
        """Return the distance between the two `points` as text."""
        return length_text(float(np.linalg.norm(points[1] - points[0])), self._world.unit, self._resolution)

    @property
    def _resolution(self) -> float:
        return max(pin.resolution for pin in self.pins)

    def _place(self, pin: Pin, pose: Pose) -> Floats | None:
        if (row := self._world.objects.row_of(pin.obj)) < 0 or not pose.visible[row]:
            return None
        start = np.zeros((1, 3)) if pin.vertex is None else pose.points(row)[pin.vertex : pin.vertex + 1]
        return transform_points(pose.world_from_mesh[row], start[0] + pin.offset) if len(start) else None
