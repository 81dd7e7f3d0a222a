"""How far lines, dots and balls may reach on the screen beyond the points that their clusters' boxes hold."""

from collections.abc import Callable
from typing import NamedTuple

from engine3d.jit.control import Variable, when
from engine3d.jit.functions import maximum, minimum, sqrt, where
from engine3d.jit.lanes import FLOAT, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.pipeline.balls import radii
from engine3d.pipeline.layout import BALLS, FACES

_ROUNDING = 0.02  # samples


class Overhang(NamedTuple):
    """The sum of two distances, in samples."""

    fixed: Lanes
    bulge: Lanes
    """At a depth of 1: in perspective it shrinks with distance."""


def line_overhang(lens: Struct, surface: Struct) -> Overhang:
    """Return that of a surface which has no balls."""
    line_width = maximum(surface.line_width * lens.pixel_size, lens.gap, 1.0)  # none is drawn thinner
    return Overhang(where(surface.primitive == FACES, 0.0, 0.75 * line_width) + _ROUNDING, lanes(0.0))


def overhang_of(
    lens: Struct, surface: Struct, scale_and_size: Callable[[], tuple[Lanes, Lanes]], kind: type[Variable]
) -> Overhang:
    """Return that of any surface. Only for balls is it asked how they are scaled, and how large the largest is."""
    overhang = kind(tuple(line_overhang(lens, surface)))
    with when(surface.primitive == BALLS, rare=True):
        in_samples, in_world = radii(surface, *scale_and_size(), lens.pixel_size, lens.gap)
        focal = _longest_focal_length(lens)
        stretch = where(surface.point_in_pixels != 0, 1.0, (focal / lens.focal[1]).to(FLOAT))
        overhang.value = in_samples * stretch + _ROUNDING, minimum(in_world * focal.to(FLOAT), 1e36)
    return Overhang(*overhang.value)


def _longest_focal_length(lens: Struct) -> Lanes:
    """Perspective stretches a ball by the secant of its angle from the axis, so most at the picture's edge."""
    x, y = (
        maximum(abs(lens.centre[axis]), abs(side - lens.centre[axis])) / lens.focal[axis]
        for axis, side in enumerate((lens.width, lens.height))
    )
    secant = where(lens.orthographic != 0, 1.0, sqrt(1 + maximum(x, y) ** 2))
    focal: Lanes = maximum(lens.focal[0], lens.focal[1]) * secant
    return focal
