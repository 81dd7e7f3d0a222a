"""The size of the viewer's marks, which goes by the picture's."""

from engine3d import Label
from engine3d.overlay.canvas import Canvas, Pen

LEGIBLE = 5.0
"""The height in pixels below which text is left out, as in a terminal."""
_SIZE = 0.7


def pen_for(canvas: Canvas, color: str | None = None) -> Pen:
    """Return a pen of some colour, or in ink that suits the background."""
    return canvas.pen(Label(size=_SIZE, color=color))
