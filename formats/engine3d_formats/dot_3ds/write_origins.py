"""Keeping a far-away model precise in float32, by moving origins to where the model is."""

import math

import numpy as np

from engine3d import T3DObject, TWorld
from engine3d.maths.arrays import Floats, box_around
from engine3d.maths.transforms import compose
from engine3d.scene.node import Node
from engine3d_formats.report import Report

_FAR = 1e5  # float32 steps are 1/128 there


class Origins:
    """The point of each node's space that the file takes as its origin. For None, the world's space."""

    def __init__(self, world: TWorld, report: Report) -> None:
        self._origins: dict[Node | None, Floats] = {}
        first, last = world.frame_range()
        frames = {0, first, (first + last) / 2, last}
        boxes = [box for frame in frames if (box := world.bounds(frame, hidden=True)) is not None]
        low, high = box_around(np.vstack(boxes or [np.zeros(3)]))
        self.size = float(np.linalg.norm(high - low)) or 1.0
        self.centre: Floats = (low + high) / 2
        if np.abs(self.centre).max() > min(max(_FAR, 2 * self.size), _FAR * self.size):
            self._origins[None] = offset = np.round(self.centre, 1 - math.floor(math.log10(self.size))) + 0.0
            report.note(f"moved to the origin, as 3DS has only 7 digits: add {tuple(offset.tolist())} to put it back")
        for obj, world_from_mesh in zip(world.objects, world.pose().world_from_mesh, strict=True):
            # An origin that something turns or grows about must stay where it is.
            if not (obj.path and obj.path.tracks.keys() & {"rotation", "scale"}):
                self._adopt(obj, world_from_mesh)

    def _adopt(self, obj: T3DObject, world_from_mesh: Floats) -> None:
        """Move the origin of an object that has it far from its own mesh, or from a model that is being moved."""
        linear = world_from_mesh[:3, :3]
        away = self.centre - (linear @ obj.pivot + world_from_mesh[:3, 3])
        left_behind = None in self._origins and np.linalg.norm(away) > self.size
        if obj.mesh is not None and (box := obj.mesh.bounds) is not None:
            middle, size = box.mean(axis=0) - obj.pivot, np.ptp(box, axis=0).max()
            if left_behind or np.abs(middle).max() > _FAR / 10 * size:
                self._origins[obj] = middle.astype(np.float32).astype(np.float64)
        elif left_behind:
            self._origins[obj] = np.linalg.pinv(linear) @ away

    def of(self, node: Node | None) -> Floats:
        """Return a node's new origin, in its own old space."""
        return self._origins.get(node, np.zeros(3))

    def shift(self, node: Node, parent: Node | None) -> Floats:
        """Return what must be added to a node's position for it to stay in place."""
        shift: Floats = -self.of(parent)
        if isinstance(node, T3DObject) and node in self._origins:
            shift += compose(rotation=node.rotation, scale=node.scale)[:3, :3] @ self.of(node)
        return shift
