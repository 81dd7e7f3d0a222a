"""What the viewer's marks are painted with. Their size goes by the picture's."""

import numpy as np
from PIL import Image

from engine3d import Label, Picture
from engine3d.maths.arrays import Vec3
from engine3d.overlay.canvas import Canvas, Pen

LEGIBLE = 5.0
"""The height in pixels below which text is left out, as in a terminal."""
_SIZE = 0.7


def pen_for(canvas: Canvas, color: str | None = None) -> Pen:
    """Return a pen of some colour, or in ink that suits the background."""
    return canvas.pen(Label(size=_SIZE, color=color))


def wash(picture: Picture, color: Vec3, opacity: Image.Image) -> None:
    """Lay a colour over a picture. For large areas, Pillow is many times quicker than a `Canvas`."""
    if (box := opacity.getbbox()) is None:
        return
    area, opacity = np.s_[box[1] : box[3], box[0] : box[2]], opacity.crop(box)
    painted = Image.fromarray(picture.color[area])
    painted.paste(tuple(round(255 * part) for part in color), mask=opacity)
    picture.color[area] = np.asarray(painted)
    picture.alpha[area] = np.maximum(picture.alpha[area], np.asarray(opacity))
