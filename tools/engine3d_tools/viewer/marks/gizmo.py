"""The model's axes, in a corner of the picture."""

import numpy as np

from engine3d import TCamera
from engine3d.figures.triads import AXIS_COLORS
from engine3d.maths.arrays import Floats
from engine3d.overlay.canvas import Canvas
from engine3d_tools.viewer.marks.pens import LEGIBLE, pen_for

_LENGTH, _SHORTEST = 2.6, 6.0  # in text heights, and in pixels
_FROM_THE_CORNER = 1.6, 2.4  # in lengths. The status line lies below
_LETTER = 1.3  # in lengths


def draw_gizmo(canvas: Canvas, camera: TCamera, axes: Floats) -> None:
    """Draw three directions, which are rows, as the camera sees them: the farthest first."""
    seen = axes @ camera.axes.T * (1 / camera.pixel_aspect, -1, 1)
    for axis in np.argsort(-seen[:, 2]):
        pen = pen_for(canvas, AXIS_COLORS[axis])
        length = max(_LENGTH * pen.height, _SHORTEST * min(camera.pixel_aspect, 1))
        origin = canvas.size - np.multiply(_FROM_THE_CORNER, length) / (camera.pixel_aspect, 1)
        step = seen[axis, :2] * length
        canvas.stroke(np.array([[origin, origin + step]]), max(pen.height / 6, 1), pen.ink)
        if pen.height >= LEGIBLE and np.hypot(*step) > length / 10:
            letter = origin + step + step / np.hypot(*step) * (_LETTER - 1) * length
            canvas.write(canvas.lettering("XYZ"[axis], pen), letter, pen)
