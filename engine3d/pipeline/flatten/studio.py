"""The built-in studio: soft boxes over a grey surround and a darker floor. It is prefiltered in closed form."""

import math
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Floats
from engine3d.pipeline.flatten.prefilter import ggx_lobe


class _SoftBox(NamedTuple):
    azimuth: float
    """In degrees, as all of these: from -Y towards +X, like a camera's."""
    elevation: float
    width: float
    height: float
    radiance: float


_BOXES = (
    _SoftBox(-35, 50, 52, 40, 2.5),  # key
    _SoftBox(100, 22, 30, 50, 1.2),  # fill
    _SoftBox(205, 35, 60, 22, 1.9),  # rim
    _SoftBox(-105, 10, 14, 50, 1.3),  # strip
)
_WALLS, _FLOOR = 0.36, 0.2
_BOX_EDGE, _HORIZON_EDGE = 0.025, 0.12  # radians
_WIDE_LOBE = 0.15  # the alpha from which a few points stand for a box


def studio_light(directions: Floats, roughness: float) -> Floats:
    """Return the grey light along (3, ...) unit directions, as a surface of some roughness reflects it."""
    alpha = roughness**2
    boxes = _box_from_points if alpha > _WIDE_LOBE else _box_from_edges
    return _surround(directions[2], alpha) + sum(boxes(box, directions, alpha) for box in _BOXES)


def _edge(distance: Floats, softness: float) -> Floats:
    """A step from -1 to 1, convolved with a narrow GGX lobe whose alpha is half of `softness`."""
    step: Floats = distance / np.sqrt(distance * distance + softness**2)
    return step


def _surround(z: Floats, alpha: float) -> Floats:
    softness = _HORIZON_EDGE + 1.5 * alpha
    return (_WALLS + _FLOOR) / 2 + _edge(z, softness) * ((_WALLS - _FLOOR) / 2 * math.hypot(1, softness))


def _axes(box: _SoftBox) -> Floats:
    """Return the ways across a box, up it, and towards it."""
    (sin, cos), (rise, run) = ((math.sin(angle), math.cos(angle)) for angle in map(math.radians, box[:2]))
    return np.array([(cos, sin, 0), (-sin * rise, cos * rise, run), (sin * run, -cos * run, rise)], np.float32)


def _box_from_edges(box: _SoftBox, directions: Floats, alpha: float) -> Floats:
    across, up, towards = np.einsum("ij,j...->i...", _axes(box), directions)
    light = np.where(towards > 0, np.float32(box.radiance / 4), np.float32(0))
    for place, side in ((across, box.width), (up, box.height)):
        half, softness = math.sin(math.radians(side / 2)), _BOX_EDGE + 1.6 * alpha
        light *= _edge(place + half, softness) - _edge(place - half, softness)
    return light


def _box_from_points(box: _SoftBox, directions: Floats, alpha: float) -> Floats:
    half_width, half_height = (math.sin(math.radians(side / 2)) for side in (box.width, box.height))
    across, up = (np.mgrid[-3:4:2, -3:4:2].reshape(2, -1) / 4) * [[half_width], [half_height]]
    towards = np.sqrt(1 - across**2 - up**2)
    points = np.einsum("ip,ij->pj", np.array([across, up, towards], np.float32), _axes(box))
    solid_angles = 4 * half_width * half_height / len(points) / towards
    whole_lobe = math.tau * ggx_lobe((np.arange(512) + 0.5) / 512, alpha).mean()
    weights = (solid_angles * (box.radiance / whole_lobe)).astype(np.float32)
    light: Floats = np.einsum("p,p...->...", weights, ggx_lobe(np.einsum("pj,j...->p...", points, directions), alpha))
    return light
