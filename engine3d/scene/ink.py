"""Ink and paper: the two colours of a material that depend on the ground that a picture is drawn on."""

from typing import Self

from engine3d import checks
from engine3d.checks import ColorLike
from engine3d.maths.arrays import Vec3


class GroundColor(tuple[float, float, float]):
    """`INK` or `PAPER`. As numbers both are white, and they equal and hash as white does: tell them apart with `is`."""

    name: str

    def __new__(cls, name: str) -> Self:
        color = super().__new__(cls, (1.0, 1.0, 1.0))
        color.name = name
        return color

    def __reduce__(self) -> str:
        return repr(self)  # the name of a global, so that a copy or a pickle is the same object

    def __repr__(self) -> str:
        return self.name.upper()


INK = GroundColor("ink")
"""Where it is drawn unlit, black on a light ground and white on a dark one. A lit face in ink is white."""
PAPER = GroundColor("paper")
"""The colour of the ground itself."""
GROUND_COLORS = {color.name: color for color in (INK, PAPER)}


def material_color(value: ColorLike) -> Vec3:
    """A colour, or ink or paper, by its name or its constant."""
    if type(value) is GroundColor:
        return value
    if isinstance(value, str) and value.lower() in GROUND_COLORS:
        return GROUND_COLORS[value.lower()]
    return checks.color(value)


def ground_color_name(color: Vec3) -> str:
    """Return "ink", "paper", or nothing for any other colour. In a key, it tells these two from white."""
    return color.name if type(color) is GroundColor else ""
