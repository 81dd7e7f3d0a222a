"""A section plane that the user sets and slides."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from engine3d import Section, TCamera, TWorld
from engine3d.maths.aiming import aim
from engine3d.maths.arrays import Floats, box_around, unit
from engine3d.scene.cutting.planes import unit_normal
from engine3d.scene.projection import Projection
from engine3d_tools.viewer.inspection.lengths import length_text
from engine3d_tools.viewer.inspection.overrides import Overrides
from engine3d_tools.viewer.inspection.sight import pixel_at
from engine3d_tools.viewer.inspection.styling import Styling
from engine3d_tools.viewer.inspection.upright import Upright

_MARGIN, _ARROW = 0.04, 0.12  # of the model's diagonal
_LEAST_LEFT = 1e-3  # of the way through the model
_GRIP = 0.015  # of the picture's height
_END_ON = 0.2  # the sine of the angle within which a view counts as along the normal
_NO_SECTION = "there is no section: k makes one"


class Grip(NamedTuple):
    """Where the handle was taken hold of, and the section then."""

    point: Floats
    section: Section


class Cutter:
    """Moves the world's `section` within the model's `box`. Each method that changes it says where it is."""

    def __init__(
        self, world: TWorld, overrides: Overrides, upright: Upright, styling: Styling, box: Callable[[], Floats]
    ) -> None:
        self._world, self._overrides, self._upright, self._styling, self._box = world, overrides, upright, styling, box
        self._style = world.section or Section()
        self._axis: int | None = None
        """The model's axis that the plane lies across, unless the plane is the world's own."""
        self._is_moved = False

    def step(self, camera: TCamera) -> str:
        """Cut across X, then Y, then Z, then not at all. The plane goes through the pivot, and the near side goes."""
        self._axis = 0 if self._axis is None else self._axis + 1 if self._axis < 2 else None
        if self._axis is None:
            return self._set(None)
        normal, (low, high) = self._upright.axes[self._axis], self._box()
        is_inside = (np.abs(camera.target - (low + high) / 2) <= 0.45 * (high - low)) @ np.abs(normal)
        side = -1 if camera.axes[2] @ normal > 1e-9 else 1
        point = camera.target if is_inside else (low + high) / 2
        return self._set(self._style.replace(point=point, normal=side * normal + 0.0))

    def flip(self) -> str:
        """Keep the other side."""
        section = self._world.section
        return self._set(section.replace(normal=0.0 - unit_normal(section))) if section else _NO_SECTION

    def deepen(self, share: float) -> str:
        """Cut deeper, by a share of the way through the model."""
        if (section := self._world.section) is None:
            return _NO_SECTION
        return self._slide(section, -share * float(np.ptp(self._corners @ unit_normal(section))))

    def handle(self) -> Floats:
        """Return the (n, 2, 3) lines by which the plane is dragged: a frame round the model, and last a stalk."""
        if (section := self._world.section) is None:
            return np.empty((0, 2, 3))
        normal, corners = unit_normal(section), self._corners - section.point
        across, size = aim(normal)[:2], np.linalg.norm(np.ptp(corners, axis=0))
        (left, bottom), (right, top) = box_around(corners @ across.T) + np.array([[-1], [1]]) * _MARGIN * size
        ring = section.point + np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) @ across
        middle = (ring[0] + ring[1]) / 2
        return np.array([*zip(ring, np.roll(ring, -1, axis=0), strict=True), (middle, middle + normal * _ARROW * size)])

    def grip(self, lens: Projection, x: float, y: float) -> Grip | None:
        """Take hold of the handle, if it is at these shares of a picture's width and height."""
        if (section := self._world.section) is None:
            return None
        lines = self.handle()
        points = np.linspace(lines[:, 0], lines[:, 1], 2 * max(lens.size)).reshape(-1, 3)
        distances = np.linalg.norm(lens.project(points)[:, :2] - np.multiply((x, y), lens.size), axis=1)
        is_within = (distances <= max(_GRIP * lens.size[1], 1.5)).any()
        return Grip(points[np.nanargmin(distances)], section) if is_within else None

    def drag(self, lens: Projection, grip: Grip, x: float, y: float) -> str:
        """Slide the plane until the point that was gripped is as near to the pointer as it can be."""
        normal, (column, row) = unit_normal(grip.section), np.multiply((x, y), lens.size)
        start, end = lens.unproject(column, row, [0, (seen := lens.project(grip.point))[2]])
        ray = unit(end - start)
        if np.linalg.norm(np.cross(unit(grip.point - lens.unproject(seen[0], seen[1], 0)), normal)) < _END_ON:
            towards_eye = (row - seen[1]) * pixel_at(lens, seen[2])  # the normal has no direction on the screen
            return self._slide(grip.section, -towards_eye * np.sign(normal @ ray))
        across = normal - ray * (normal @ ray)
        return self._slide(grip.section, (end - grip.point) @ across / max(across @ across, 1e-6))

    def take_over(self, earlier: "Cutter") -> None:
        """Cut where the user cut an earlier version of the world."""
        if earlier._is_moved:
            self._axis = earlier._axis
            self._set(earlier._world.section)

    @property
    def _corners(self) -> Floats:
        return np.array([*product(*self._box().T)])

    def _slide(self, section: Section, distance: float) -> str:
        normal = unit_normal(section)
        heights = (self._corners - section.point) @ normal
        distance = min(max(distance, heights.min() + _LEAST_LEFT * np.ptp(heights)), heights.max())
        return self._set(section.replace(point=section.point + distance * normal))

    def _set(self, section: Section | None) -> str:
        self._is_moved = True
        self._overrides.lay(self._world, "section", section)
        self._styling.show_backs(section is not None)
        if section is None:
            return "no section"
        point, normal = self._upright.in_model(section.point), self._upright.in_model(unit_normal(section))
        axis, resolution = int(np.abs(normal).argmax()), 1e-4 * float(np.ptp(self._box(), axis=0).max())
        if np.count_nonzero(normal) > 1:
            return f"section at {length_text(float(point @ normal), self._world.unit, resolution)} along its normal"
        return f"section at {'xyz'[axis]} = {length_text(point[axis], self._world.unit, resolution)}"
