"""Squared paper under the model, with lines at round coordinates. It is no object, so it takes no part in the world."""

from functools import cache

import numpy as np

from engine3d import Ground, Mesh, Picture, TCamera, TWorld
from engine3d.maths.arrays import Floats
from engine3d.overlay.canvas import Canvas
from engine3d.overlay.ticks import round_step
from engine3d_tools.viewer.marks.pens import pen_for
from engine3d_tools.viewer.navigator import height_seen

_MOST_CELLS, _RADIUS = 14, 1.3  # in the picture's height at the pivot, and in such heights
_MAJOR, _REACH = 10, 25  # cells
_OPACITY, _MINOR_STRENGTH = 0.45, 0.45


def spacing_for(camera: TCamera) -> float:
    """Return the side of a cell, which follows the zoom."""
    return float(round_step(height_seen(camera) / _MOST_CELLS))


def draw_grid(canvas: Canvas, picture: Picture, camera: TCamera, box: Floats, ground: Ground | None) -> None:
    """Draw the grid under a box, or behind it in a view along X or Y. It fades away from the pivot."""
    forward, spacing, lens = camera.axes[2], spacing_for(camera), camera.projection()
    axis = int(np.abs(forward).argmax()) if np.abs(forward).max() > 1 - 1e-9 else 2
    centre = np.array(camera.target)
    centre[axis] = box[int(forward[axis] > 0), axis] if axis < 2 else box[0, 2] if ground is None else ground.height
    origin = np.where(np.arange(3) == axis, centre, np.round(centre / (_MAJOR * spacing)) * _MAJOR * spacing)
    (lines := TWorld(ambient=1, lights=[])).add(_lines(axis), position=origin, scale=spacing, mode="wire")
    strength = camera.replace(visibility="z_buffer").render(lines, antialias=2).color[..., 0]

    rows, columns = np.nonzero(strength)
    starts, ends = (lens.unproject(columns + 0.5, rows + 0.5, depth) - centre for depth in (0, camera.distance))
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = starts[:, axis] / (starts[:, axis] - ends[:, axis])
        distances = np.linalg.norm(starts + (ends - starts) * shares[:, None], axis=1)
    fade = np.nan_to_num(1 - (distances / (_RADIUS * height_seen(camera))) ** 2).clip(0, 1)
    # A face that lies in the grid's plane hides it, whichever way the depths are rounded.
    is_bare = picture.depth[rows, columns] > (shares + 1e-4) * camera.distance
    canvas.blend((rows, columns), strength[rows, columns] / 255 * _OPACITY * fade * is_bare, pen_for(canvas).rule)


@cache
def _lines(axis: int) -> Mesh:
    """Return lines a unit apart, across an axis. Their colour is their strength."""
    steps = np.arange(-_REACH, _REACH + 1)
    ends = np.array([[(step, -_REACH), (step, _REACH)] for step in steps]).reshape(-1, 2)
    points = np.insert(np.concatenate([ends, ends[:, ::-1]]), axis, 0, axis=1)
    strengths = np.tile(np.where(steps % _MAJOR, _MINOR_STRENGTH, 1).repeat(2), 2)
    return Mesh(points, segments=np.arange(len(points)).reshape(-1, 2), colors=strengths[:, None].repeat(3, axis=1))
