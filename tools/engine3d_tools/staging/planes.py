"""A section's plane as text: `x`, `-z=1.2`, `y=30%`, `1,1,0=30%` or `1,1,0@0,0,2`."""

import math
from typing import NamedTuple

from engine3d import checks
from engine3d.maths.arrays import Vec3

_AXES = {"x": (1.0, 0.0, 0.0), "y": (0.0, 1.0, 0.0), "z": (0.0, 0.0, 1.0)}
_SIDES = {"+": 1, "-": -1}


class PlaneText(NamedTuple):
    """What the text says. Only a model can settle the rest."""

    direction: Vec3
    side: int | None
    """1 if what lies that way goes, -1 for the opposite, and None for whichever faces the viewer."""
    point: Vec3 | None = None
    distance: float | None = None
    """From the origin, in that direction."""
    share: float = 0.5
    """Of the way through the model, if neither of those is given."""


def parsed(text: str) -> PlaneText:
    """Return the parts of such a text, or raise `ValueError`."""
    if not isinstance(text, str):
        raise TypeError(f"must be a Section or text such as 'z=1.2', not {text!r}")
    try:
        return _parsed("".join(text.lower().split()))
    except ValueError:
        forms = "x, -y, z=1.2, y=30%, a normal such as 1,1,0=30%, or a normal at a point, such as 1,1,0@0,0,2"
        raise ValueError(f"must be a plane such as {forms}; not {text!r}") from None


def _parsed(text: str) -> PlaneText:
    head, mark, place = text.partition("@" if "@" in text else "=")
    side = _SIDES.get(head[:1])
    if (axis := head[side is not None :]) in _AXES:
        plane = PlaneText(_AXES[axis], side)
    else:
        plane = PlaneText(checks.direction(_numbers(head)), 1)
    if mark == "@":
        return plane._replace(point=checks.vector(_numbers(place)))
    if place.endswith("%"):
        return plane._replace(share=checks.between(0, 100)(float(place[:-1])) / 100)
    if mark and not math.isfinite(float(place)):
        raise ValueError(place)
    return plane._replace(distance=float(place)) if mark else plane


def _numbers(text: str) -> list[float]:
    return list(map(float, text.split(",")))
