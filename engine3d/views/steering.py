"""Where a camera stands and how it is turned, and the moves that change that."""

import math
from typing import Self

import numpy as np

from engine3d import checks
from engine3d.maths.aiming import UPRIGHT, aim, aimed_matrix, carried, orbit_axes, roll_of
from engine3d.maths.arrays import Floats, Vector
from engine3d.maths.transforms import transform_points
from engine3d.scene.aimed import Aimed
from engine3d.scene.node import Node
from engine3d.scene.record import Field


class Steered(Aimed):
    """The pose of a camera.

    The methods that steer it work in the world's space, with its parents as at frame 0, and set its fields: a path
    still overrides those.
    """

    roll = Field(checks.number)

    @property
    def axes(self) -> Floats:
        """The camera's own right, up and forward directions, as rows."""
        if self.mounted and self.parent:
            return carried(self.parent.world_matrix(), self._ahead(), self.roll)
        eye, target = self._ends()
        return aim(target - eye, self.roll)

    @property
    def distance(self) -> float:
        """How far the target is."""
        return math.dist(*self._ends())

    @property
    def azimuth(self) -> float:
        """Degrees round the target: 0 on its -Y side, 90 on its +X side. Right above or below, it includes `roll`."""
        x, y, _ = self.axes[0] if self._at_a_pole else aim(self.axes[2])[0]
        return math.degrees(math.atan2(y, x))

    @property
    def _at_a_pole(self) -> bool:
        return math.hypot(*self.axes[2, :2]) <= UPRIGHT

    @property
    def elevation(self) -> float:
        """Degrees above the target."""
        x, y, z = self.axes[2]
        return math.degrees(math.atan2(-z, math.hypot(x, y)))

    def orbit(
        self,
        azimuth: float | None = None,
        elevation: float | None = None,
        roll: float | None = None,
        distance: float | None = None,
    ) -> Self:
        """Go to a place round the target, looking at it. What is not given stays as it is."""
        kept_roll = 0.0 if self._at_a_pole else roll_of(self.axes[2], self.axes[0]) if self.mounted else self.roll
        right, _, forward = orbit_axes(
            self.azimuth if azimuth is None else checks.named("azimuth", checks.number, azimuth),
            self.elevation if elevation is None else checks.named("elevation", checks.number, elevation),
            kept_roll if roll is None else checks.named("roll", checks.number, roll),
        )
        distance = self.distance if distance is None else checks.named("distance", checks.positive, distance)
        _, target = self._ends()
        return self._look(target - forward * distance, target, right)

    def fly(self, forward: float = 0.0, right: float = 0.0, up: float = 0.0) -> Self:
        """Move along the camera's own axes; the target comes along."""
        step = np.array(checks.vector((right, up, forward))) @ self.axes
        eye, target = self._ends()
        return self._move(eye + step, target + step)

    def turn(self, yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Self:
        """Turn on the spot about the camera's own axes: left by `yaw`, then up by `pitch`, then by `roll`."""
        right, up, forward = self.axes
        turned = orbit_axes(*checks.vector((yaw, -pitch, roll))) @ np.array([right, forward, up])
        eye, _ = self._ends()
        return self._look(eye, eye + turned[2] * self.distance, turned[0])

    def _ends(self) -> tuple[Floats, Floats]:
        return _to_world(self.parent, self.position), _to_world(self.target_anchor, self.target)

    def _move(self, eye: Floats, target: Floats) -> Self:
        self.position, self.target = _from_world(self.parent, eye), _from_world(self.target_anchor, target)
        return self

    def _look(self, eye: Floats, target: Floats, right: Floats) -> Self:
        self.roll = roll_of(target - eye, right)
        self._move(eye, target)
        if self.mounted and self.parent:
            right, _, _ = carried(np.linalg.inv(self.parent.world_matrix()), target - eye, self.roll)
            self.roll = roll_of(self._ahead(), right)
        return self

    def _own_matrix(self) -> Floats:
        if self.parent and not self.mounted:
            eye, target = self._ends()
            parent_from_world = np.linalg.pinv(self.parent.world_matrix())
            return aimed_matrix(self.position, carried(parent_from_world, target - eye, self.roll))
        return aimed_matrix(self.position, aim(self._ahead(), self.roll))

    def _stand(self, position: Floats, axes: Floats) -> None:
        super()._stand(position, axes)
        self.roll = roll_of(self._ahead(), axes[0])

    def at(self, frame: float) -> Self:
        """Return a still copy as the camera is at `frame`, in world space."""
        posed = self._detached(frame, position=self.parent, target=self.target_anchor)
        if self.mounted and self.parent:
            posed.roll = roll_of(posed._ahead(), self.world_matrix(frame)[:3, 0])
        return posed

    def _place(self, frame: float, world_from: dict[Node | None, Floats]) -> Floats:
        keyed = self.keyed(frame)
        position, target, roll = (keyed.get(field, getattr(self, field)) for field in ("position", "target", "roll"))
        eye = transform_points(world_from[self.parent], position)
        if self.mounted:
            return aimed_matrix(eye, carried(world_from[self.parent], np.subtract(target, position), roll))
        return aimed_matrix(eye, aim(transform_points(world_from[self.target_parent], target) - eye, roll))


def _to_world(anchor: Node | None, point: Vector) -> Floats:
    return np.array(point) if anchor is None else transform_points(anchor.world_matrix(), point)


def _from_world(anchor: Node | None, point: Floats) -> Floats:
    return point if anchor is None else transform_points(np.linalg.inv(anchor.world_matrix()), point)
