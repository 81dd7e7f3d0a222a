"""What shows where nothing is drawn."""

import numbers
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from engine3d import checks
from engine3d.checks import ColorLike
from engine3d.maths.arrays import Vec3
from engine3d.scene.environment import Environment
from engine3d.scene.record import Immutable
from engine3d.scene.texture import Texture, TextureLike, as_texture


class Gradient(Immutable):
    """A background that runs from `top` to `bottom`, through `middle` at the share `midpoint` of the way up."""

    top: Vec3
    middle: Vec3
    bottom: Vec3
    midpoint: float

    def __init__(
        self, top: ColorLike, bottom: ColorLike, *, middle: ColorLike | None = None, midpoint: float = 0.5
    ) -> None:
        top, bottom = checks.named("top", checks.color, top), checks.named("bottom", checks.color, bottom)
        middle = checks.named("middle", checks.color, np.add(top, bottom) / 2 if middle is None else middle)
        midpoint = checks.named("midpoint", checks.fraction, midpoint)
        vars(self).update(top=top, middle=middle, bottom=bottom, midpoint=midpoint)

    def __repr__(self) -> str:
        return f"Gradient({self.top}, {self.bottom}, middle={self.middle}, midpoint={self.midpoint})"


Background: TypeAlias = Vec3 | Gradient | Texture | Environment | None
BackgroundLike: TypeAlias = ColorLike | Gradient | TextureLike | Environment | None


def as_background(value: BackgroundLike) -> Background:
    """A colour, a `Gradient`, an image stretched over the picture, an `Environment`, or None (also "transparent")."""
    if value is None or isinstance(value, Gradient | Environment):
        return value
    if isinstance(value, str):
        if value.lower() == "transparent":
            return None
        return Texture(value) if Path(value).suffix[1:].isalpha() else checks.color(value)
    if isinstance(value, numbers.Real | Sequence | np.ndarray) and np.ndim(value) < 2 and not isinstance(value, bytes):
        return checks.color(value)
    return as_texture(value)  # type: ignore[arg-type]
