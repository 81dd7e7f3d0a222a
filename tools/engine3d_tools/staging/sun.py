"""Taking the brightest spot out of a panorama and making a light of it, since only lights cast shadows."""

import math

import numpy as np

from engine3d import DirectionalLight, Environment
from engine3d.maths.arrays import Floats
from engine3d.maths.equirectangular import polar_angles, resized, texel_directions
from engine3d.maths.srgb import srgb_from_linear
from engine3d.maths.transforms import plane_turn
from engine3d.scene.panorama import Panorama
from engine3d_tools.staging.studio import shadow_only

_SEARCHED_ROWS = 32
_RADIUS = math.radians(15)
_KEPT = 4.0  # times the mean light; that much stays, so that mirrors still show a window or the glow round the sun
_SOFTNESS = (1.5, 12.0)
_OVERHEAD_BIAS = 0.02  # decides between places that are equally bright


def parted(environment: Environment, panorama: Panorama) -> tuple[Environment, DirectionalLight]:
    """Return an environment without the sun of its panorama, and that sun. Together they give the same light."""
    if parted not in panorama.cache:  # so that a batch prefilters it once
        panorama.cache[parted] = _parted(panorama)
    rest, sun = panorama.cache[parted]
    direction = *plane_turn(environment.rotation) @ sun.direction[:2], sun.direction[2]
    turned = sun.replace(direction=direction, intensity=sun.intensity * environment.intensity)
    return environment.replace(panorama=rest), turned


def _parted(panorama: Panorama) -> tuple[Panorama, DirectionalLight]:
    pixels, (width, height) = panorama.pixels, panorama.size
    towards, mean = _brightest_and_mean(pixels)
    sun = DirectionalLight(-towards, shadows=True, softness=_SOFTNESS[1], name="sun")
    directions = texel_directions(width, height)
    near = np.einsum("i,i...->...", towards, directions) > math.cos(_RADIUS)
    brightness = pixels[near].mean(axis=1, keepdims=True)
    excess = pixels[near] * (np.maximum(brightness - _KEPT * mean, 0) / np.maximum(brightness, 1e-30))
    solid_angles = np.sin(polar_angles(height))[np.nonzero(near)[0]] * (math.tau / width) * (math.pi / height)
    if not (irradiance := solid_angles @ excess).any():
        return panorama, shadow_only(sun)
    weights = solid_angles * excess.sum(axis=1)
    middle = directions[:, near] @ (weights / weights.sum())
    # Over a disc of angular radius r, the mean direction has the length (1 + cos r) / 2.
    radius = math.degrees(math.acos(min(2 * float(np.linalg.norm(middle)) - 1, 1)))
    sun.direction, sun.softness = -middle, min(max(radius, _SOFTNESS[0]), _SOFTNESS[1])
    sun.color, sun.intensity = srgb_from_linear(irradiance / irradiance.max()), irradiance.max() / math.pi
    rest = pixels.copy()
    rest[near] -= excess
    return Panorama(rest, name=panorama.name), sun


def _brightest_and_mean(pixels: Floats) -> tuple[Floats, float]:
    """Return the direction of the most light above the horizon, and the mean light of all directions."""
    small = resized(pixels, 2 * _SEARCHED_ROWS, _SEARCHED_ROWS).mean(axis=2)
    directions = texel_directions(2 * _SEARCHED_ROWS, _SEARCHED_ROWS).reshape(3, -1)
    merit = small.ravel() * (1 + _OVERHEAD_BIAS * directions[2]) * (directions[2] > 0)
    mean = np.average(small.mean(axis=1), weights=np.sin(polar_angles(_SEARCHED_ROWS)))
    return directions[:, merit.argmax()], float(mean)
