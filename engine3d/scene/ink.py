"""Ink and paper: the two colours of a material that depend on the ground that a picture is drawn on."""

from typing import Self

import numpy as np

from engine3d import checks
from engine3d.checks import ColorLike
from engine3d.maths.arrays import Bytes, Vec3

LUMA = np.array([0.2126, 0.7152, 0.0722])
_SAMPLES = 32  # along a side of an image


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


def is_light(ground: Vec3) -> bool:
    """Tell whether dark ink suits a ground better than light ink does."""
    return bool(LUMA @ ground > 0.45)


def prevailing_color(image: Bytes, alpha: Bytes | None = None) -> Vec3:
    """Return the median of some of an image's pixels: with an `alpha`, of the uncovered ones if there are any."""
    some = np.s_[:: 1 + image.shape[0] // _SAMPLES, :: 1 + image.shape[1] // _SAMPLES]
    seen = image[some][..., :3]
    if alpha is not None and (empty := alpha[some] == 0).any():
        seen = seen[empty]
    red, green, blue = (np.median(seen.reshape(-1, 3), axis=0) / 255).tolist()
    return red, green, blue
