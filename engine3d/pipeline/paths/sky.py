"""The light from all round: along a direction, and drawn by its strength."""

import math

from engine3d.jit.control import Variable, when
from engine3d.jit.functions import cos, maximum, normalize, sin, sqrt, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline import panorama_sampling
from engine3d.pipeline.paths.lights import Incoming
from engine3d.pipeline.paths.sampler import pick
from engine3d.pipeline.sampling import Pair

POINTED = 30.0
"""The density from which a part of the sky counts as a sun: too small to find by way of glass or a mirror."""


def place_in(panorama: Struct, direction: Vector) -> Pair:
    """Return where a direction lies in a `TURNED_PANORAMA`."""
    (x, y, z), cosine, sine = direction, panorama.cosine, panorama.sine
    return panorama_sampling.place_in_panorama(Vector(x * cosine + y * sine, y * cosine - x * sine, z))


def light_in(panorama: Struct, place: Pair) -> Vector:
    """Return the light at a place in a `TURNED_PANORAMA`."""
    return panorama_sampling.bilinear(panorama.image, *place) * lanes(panorama.intensity)


def _sky_density(sky: Struct, place: Pair, direction: Vector) -> Lanes:
    sine = sqrt(maximum(direction.x**2 + direction.y**2, 1e-12))
    return lanes(panorama_sampling.bilinear(sky.densities, *place).x / (math.tau * math.pi * sine))


def sky_along(sky: Struct, direction: Vector, is_sharp: Lanes) -> tuple[Vector, Lanes]:
    """Return the light along a direction, and how likely `from_sky` draws that."""
    light, density = Variable(sky.even.vector()), Variable(0.0)
    with when(sky.panorama.image.texels.length > 0):
        light.value += light_in(sky.panorama, place := place_in(sky.panorama, direction))
        with when((sky.sharp.texels.length > 0) & is_sharp.any()):
            sharp = panorama_sampling.bilinear(sky.sharp, *place) * sky.panorama.intensity
            light.value = where(is_sharp, sky.even.vector() + sharp, light.value)
        with when(sky.densities.texels.length > 0):
            density.value = _sky_density(sky, place, direction)
    return light.value, density.value


def from_sky(sky: Struct, draws: Pair) -> Incoming:
    """Choose a texel, and a place round it by the tent that bilinear filtering spreads it over."""
    width, height, panorama = sky.densities.width, sky.densities.height, sky.panorama
    row, down = pick(sky.row_chances, 0, sky.row_chances.length - 1, draws[0])
    column, across = pick(sky.column_chances, row * sky.stride, sky.stride - 1, draws[1])
    across, down = (column + 0.5 + _tent(across)) / width, (row + 0.5 + _tent(down)) / height
    sine, turn = sin(down * math.pi), (across - 0.5) * math.tau
    x, y = sine * sin(turn), sine * cos(turn)
    x, y = x * panorama.cosine - y * panorama.sine, y * panorama.cosine + x * panorama.sine
    direction = normalize(Vector(x, y, cos(down * math.pi)))
    density = _sky_density(sky, (across, down), direction)
    light = where(density > 0, (sky.even.vector() + light_in(panorama, (across, down))) / density, 0.0)
    return Incoming(direction, light, density, lanes(math.inf), density > POINTED, lanes(0.0))


def _tent(draw: Lanes) -> Lanes:
    return lanes(where(draw < 0.5, sqrt(2 * draw) - 1, 1 - sqrt(2 - 2 * draw)))
