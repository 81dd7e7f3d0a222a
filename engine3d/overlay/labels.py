"""A label's text, and the line that leads from it to its anchor."""

import numpy as np

from engine3d.maths.arrays import Floats
from engine3d.overlay.canvas import Canvas, beside
from engine3d.scene.overlays import Label

_LEADER_FROM, _LEADER_GAP = 1.5, 0.2  # in text heights


def draw_label(canvas: Canvas, label: Label, anchor: Floats) -> None:
    """Draw a label whose anchor is at (x, y)."""
    pen = canvas.pen(label)
    text, offset = canvas.lettering(label.text, pen), np.multiply(label.offset, (pen.height, -pen.height))
    if (distance := np.hypot(*label.offset)) > _LEADER_FROM:
        leader = np.array([[anchor, anchor + offset * (1 - _LEADER_GAP / distance)]])
        canvas.stroke(leader, pen.width + 2, pen.halo, opacity=0.7)
        canvas.stroke(leader, pen.width, pen.ink)
    canvas.write(text, beside(anchor + offset, offset, text), pen)
