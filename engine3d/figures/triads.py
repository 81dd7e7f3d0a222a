"""The three axes, as arrows with letters."""

from collections.abc import Sequence

import numpy as np

from engine3d import checks, primitives
from engine3d.scene.material import Material
from engine3d.scene.overlays import Label, three_titles
from engine3d.scene.world import TWorld

AXIS_COLORS = ("#d9382e", "#2f9e44", "#2f6fde")
_BEYOND_THE_TIP = 1.16


def triad(length: float = 1.0, titles: Sequence[str] = ("x", "y", "z")) -> TWorld:
    """Return a model of three arrows from the origin, with titles: red along X, green along Y and blue along Z."""
    length, model = checks.named("length", checks.positive, length), TWorld(name="triad")
    titles = checks.named("titles", three_titles, titles)
    for axis, title, color in zip(np.eye(3) * length, titles, AXIS_COLORS, strict=True):
        arrow = model.add(primitives.arrows((0, 0, 0), axis, sides=24), material=Material(color), name=f"{title} axis")
        model.add(Label(title, size=1.2, color=color, parent=arrow, position=axis * _BEYOND_THE_TIP, name=title))
    return model
