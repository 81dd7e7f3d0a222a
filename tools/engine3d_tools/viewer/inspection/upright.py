"""Standing a model on another of its sides."""

import numpy as np
from numpy.typing import ArrayLike

from engine3d import T3DObject, TWorld
from engine3d.maths.arrays import Floats
from engine3d_formats.frames import Z_UP_FROM
from engine3d_tools.viewer.exhibit import frames_through, ground_level
from engine3d_tools.viewer.inspection.overrides import Overrides

UP_AXES = ("z", "y", "x", "-z", "-y", "-x")


class Upright:
    """Turns all objects by a group above them, since the ground and the environment know only Z as up.

    The model keeps its own axes in all that the user is told.
    """

    def __init__(self, world: TWorld, overrides: Overrides) -> None:
        self._world, self._overrides = world, overrides
        self._group: T3DObject | None = None
        self.axes: Floats = np.eye(3)
        """The model's own X, Y and Z in the world, as rows."""

    def is_ours(self, obj: object) -> bool:
        """Tell whether an object is the group that does the turning."""
        return obj is self._group

    def in_model(self, points: ArrayLike) -> Floats:
        """Return points or directions of the world by the model's own axes."""
        return np.asarray(np.asarray(points) @ self.axes.T + 0.0)

    def stand(self, up: str) -> None:
        """Have one of `UP_AXES` point up. The section turns along, and the ground stays under the model."""
        world, overrides = self._world, self._overrides
        if np.array_equal(axes := Z_UP_FROM[up][:3, :3].T, self.axes):
            return
        if section := world.section:
            point, normal = self.in_model([section.point, section.normal]) @ axes
            overrides.lay(world, "section", section.replace(point=point, normal=normal))
        self.axes = axes
        overrides.lift("parent", "ground")
        if self._group is not None:
            world.remove(self._group)
            self._group = None
        if up != "z":
            roots, self._group = world.children(None), world.add(T3DObject(name="up", matrix=Z_UP_FROM[up]))
            for obj in roots:
                overrides.lay(obj, "parent", self._group)
            if world.ground is not None:
                overrides.lay(world, "ground", world.ground.replace(height=ground_level(world, frames_through(world))))
