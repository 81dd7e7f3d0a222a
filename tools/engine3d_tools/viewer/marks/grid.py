"""Squared paper under the model, with lines at round coordinates. It is no object, so it takes no part in the world."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageChops

from engine3d import Mesh, Picture, TCamera, TWorld
from engine3d.maths.arrays import Floats, Vec3
from engine3d.overlay.ticks import round_step
from engine3d_tools.viewer.marks.pens import wash
from engine3d_tools.viewer.navigator import height_seen

_MOST_CELLS, _RADIUS = 14, 1.3  # in the picture's height at the pivot, and in such heights
_MAJOR = 10  # cells
_MAJOR_OPACITY, _MINOR_OPACITY = 0.45, 0.2


def spacing_for(camera: TCamera) -> float:
    """Return the side of a cell, which follows the zoom."""
    return float(round_step(height_seen(camera) / _MOST_CELLS))


def draw_grid(picture: Picture, camera: TCamera, box: Floats, color: Vec3, antialias: bool) -> None:
    """Draw the grid under a box, or behind it in a view along X or Y. It fades away from the pivot."""
    forward, spacing = camera.axes[2], spacing_for(camera)
    axis = int(np.abs(forward).argmax()) if np.abs(forward).max() > 1 - 1e-9 else 2
    centre = np.array(camera.target)
    centre[axis] = box[int(axis < 2 and forward[axis] > 0), axis]
    origin = np.where(np.arange(3) == axis, centre, np.round(centre / (_MAJOR * spacing)) * _MAJOR * spacing)
    middle = np.delete(centre - origin, axis) / spacing
    lines = _lines(axis, *middle.round(1).tolist(), round(_RADIUS * height_seen(camera) / spacing, 1))
    lines.objects[0].position, lines.objects[0].scale = origin, spacing
    seen = camera.replace(visibility="z_buffer").render(lines, antialias=2 if antialias else 1)
    opacity = Image.fromarray(seen.color).getchannel(0)
    # All of the model is on one side of the plane, so no depths are needed to tell which hides which.
    if axis < 2 or (forward[2] < 0 if camera.ortho_height else camera.position[2] > centre[2]):
        opacity = ImageChops.multiply(opacity, Image.fromarray(~picture.alpha))
    wash(picture, color, opacity)


@lru_cache(maxsize=1)
def _lines(axis: int, middle_x: float, middle_y: float, radius: float) -> TWorld:
    """Return lines a unit apart across an axis, round a middle. Their colour is their opacity."""
    steps = np.arange(-(reach := int(radius) + _MAJOR), reach + 1)
    level = np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1).reshape(-1, 2)
    points = np.concatenate([level, level[:, ::-1]])  # those of the lines along one axis, then along the other
    fade = (1 - ((points - (middle_x, middle_y)) ** 2).sum(axis=1) / radius**2).clip(0)
    opacity = fade * np.tile(np.where(level[:, 0] % _MAJOR, _MINOR_OPACITY, _MAJOR_OPACITY), 2)
    starts = np.flatnonzero(fade[:-1] + fade[1:])
    segments, colors = np.column_stack([starts, starts + 1]), opacity[:, None].repeat(3, axis=1)
    world = TWorld(ambient=1, lights=[])
    world.add(Mesh(np.insert(points, axis, 0, axis=1), segments=segments, colors=colors), mode="wire")
    return world
