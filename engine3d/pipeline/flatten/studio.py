"""The built-in studio: soft boxes over a grey surround and a darker floor. It is prefiltered in closed form."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Floats
from engine3d.pipeline.flatten.prefilter import ggx_lobe


class _SoftBox(NamedTuple):
    """A flat rectangle of light, which dims towards its edges by the cosine. Its angles are in degrees."""

    azimuth: float
    """From -Y towards +X, like a camera's."""
    elevation: float
    width: float
    height: float
    radiance: float
    softness: float = 0.03
    """About the half width of its edges, in radians."""


_BOXES = (
    _SoftBox(-40, 50, 58, 44, 2.1),  # key
    _SoftBox(85, 18, 34, 56, 1.7),  # fill
    _SoftBox(162, 30, 34, 40, 1.5),  # rim
    _SoftBox(-112, 8, 16, 64, 1.7),  # strip
    _SoftBox(-140, 30, 50, 44, 0.35, softness=0.2),  # what flat tops reflect to the default camera
    _SoftBox(-20, -48, 80, 56, 0.36, softness=0.2),  # two pools of light on the floor, for upright faces to reflect
    _SoftBox(140, -48, 70, 56, 0.26, softness=0.2),
)
_WALLS, _FLOOR, _HORIZON_SOFTNESS = 0.27, 0.1, 0.08
_WIDE_LOBE = 0.15  # the alpha from which a few points stand for a box
_POINTS_ALONG = 4
_SOFTENING, _LOST_IN_TAILS = 2.4, 1.8  # by alpha, for a narrower lobe. Fitted to the integral


def studio_light(directions: Floats, roughness: float) -> Floats:
    """Return the grey light along (3, ...) unit directions, as a surface of some roughness reflects it."""
    alpha = roughness**2
    if alpha > _WIDE_LOBE:
        return _surround(directions[2], alpha) + _boxes_from_points(directions, alpha)
    return _surround(directions[2], alpha) + sum(_box_from_edges(box, directions, alpha) for box in _BOXES)


def _edge(distance: Floats, softness: float) -> Floats:
    """A step from -1 to 1, convolved with a narrow GGX lobe whose alpha is about half of `softness`."""
    step: Floats = distance / np.sqrt(distance * distance + softness**2)
    return step


def _surround(z: Floats, alpha: float) -> Floats:
    softness = _HORIZON_SOFTNESS + 1.5 * alpha
    return (_WALLS + _FLOOR) / 2 + _edge(z, softness) * ((_WALLS - _FLOOR) / 2 * math.hypot(1, softness))


@cache
def _axes(box: _SoftBox) -> Floats:
    """Return the ways across a box, up it, and towards it."""
    (sin, cos), (rise, run) = ((math.sin(angle), math.cos(angle)) for angle in map(math.radians, box[:2]))
    return np.array([(cos, sin, 0), (-sin * rise, cos * rise, run), (sin * run, -cos * run, rise)], np.float32)


def _box_from_edges(box: _SoftBox, directions: Floats, alpha: float) -> Floats:
    across, up, towards = np.einsum("ij,j...->i...", _axes(box), directions)
    light: Floats = np.maximum(towards, 0) * (box.radiance / 4 * (1 + _LOST_IN_TAILS * alpha))
    softness = math.hypot(box.softness, _SOFTENING * alpha)
    for place, half_angle in ((across, math.radians(box.width / 2)), (up, math.radians(box.height / 2))):
        middle, half = place * math.cos(half_angle), towards * math.sin(half_angle)
        light *= _edge(middle + half, softness) - _edge(middle - half, softness)
    return light


def _boxes_from_points(directions: Floats, alpha: float) -> Floats:
    points, powers = _point_lights()
    whole_lobe = math.tau * float(ggx_lobe((np.arange(512) + 0.5) / 512, alpha).mean())
    light: Floats = np.zeros_like(directions[0])
    for box_points, box_powers in zip(points, powers / whole_lobe, strict=True):
        light += np.einsum(
            "p,p...->...", box_powers, ggx_lobe(np.einsum("pj,j...->p...", box_points, directions), alpha)
        )
    return light


@cache
def _point_lights() -> tuple[Floats, Floats]:
    """Return a grid of directions over each box, and the radiance times the solid angle that each stands for."""
    points, powers = [], []
    grid = (np.indices((_POINTS_ALONG,) * 2).reshape(2, -1) + 0.5) * (2 / _POINTS_ALONG) - 1
    for box in _BOXES:
        half_sides = np.tan(np.radians([[box.width], [box.height]]) / 2)
        on_box = np.vstack([grid * half_sides, np.ones_like(grid[0])])
        cosines = 1 / np.linalg.norm(on_box, axis=0)
        points.append(np.einsum("ip,ij->pj", on_box * cosines, _axes(box)))
        powers.append(box.radiance * cosines**4 * (4 * half_sides.prod() / _POINTS_ALONG**2))
    return np.array(points, np.float32), np.array(powers, np.float32)
