"""Labels, and whether their anchors can be seen."""

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.overlay.canvas import Canvas, beside
from engine3d.scene.annotations import Label
from engine3d.scene.projection import Projection

_SINKING = 3.0  # pixel widths by which an anchor may lie under a surface: in a crease, or under a curved one's facets
_ROUNDING = 1e-5  # of a depth
_LEADER_FROM, _LEADER_GAP = 1.5, 0.2  # in text heights
_AROUND = np.array([(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)])


def in_picture(lens: Projection, places: Floats) -> Bools:
    """Tell which of (n, 3) projected points lie in the picture, and between the near and far planes."""
    inside: Bools = ((places >= (0, 0, lens.near)) & (places <= (*lens.size, lens.far))).all(axis=1)
    return inside


def pixels_round(lens: Projection, places: Floats) -> tuple[Ints, Ints]:
    """Return the (n, 4) rows and columns of the pixels whose centres are the corners of a square round each place."""
    pixels = np.floor(places[:, None, :2] + _AROUND).astype(np.intp).clip(0, np.subtract(lens.size, 1))
    return pixels[..., 1], pixels[..., 0]


def pixel_width(lens: Projection, depths: Floats) -> Floats:
    """Return a pixel's width in the world, at some depths."""
    return (np.ones_like(depths) if lens.orthographic else depths) / min(lens.focal)


def unhidden(lens: Projection, places: Floats, depth: Floats) -> Bools:
    """Tell which of (n, 3) projected points have nothing before them.

    A point on a plane, however steeply that is seen, is no further than the furthest of the four pixels round it. On an
    outline or a tip, one of those shows what is behind.
    """
    own = places[:, 2]
    least = own * (1 - _ROUNDING) - _SINKING * pixel_width(lens, own)
    seen: Bools = depth[pixels_round(lens, places)].max(axis=1) >= least
    return seen


def draw_label(canvas: Canvas, label: Label, anchor: Floats) -> None:
    """Draw a label whose anchor is at (x, y)."""
    pen = canvas.pen(label)
    text, offset = canvas.lettering(label.text, pen), np.multiply(label.offset, (pen.height, -pen.height))
    if (distance := np.hypot(*label.offset)) > _LEADER_FROM:
        leader = np.array([[anchor, anchor + offset * (1 - _LEADER_GAP / distance)]])
        canvas.stroke(leader, pen.width + 2, pen.halo, opacity=0.7)
        canvas.stroke(leader, pen.width, pen.ink)
    canvas.write(text, beside(anchor + offset, offset, text), pen)
