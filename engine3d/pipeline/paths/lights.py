"""Drawing a direction from which light comes: from a lamp, from a face that glows, or from the sky."""

import math
from collections.abc import Callable
from typing import NamedTuple

from engine3d.jit.control import Variable, continue_if, loop, set_bits, when
from engine3d.jit.functions import cos, dot, length, maximum, normalize, sin, sqrt, where
from engine3d.jit.lanes import DOUBLE, Lanes, lanes
from engine3d.jit.memory import Struct, each_lane, fill, local_array
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector, as_vector
from engine3d.modes.pbr import SMOOTHEST
from engine3d.pipeline import panorama_sampling
from engine3d.pipeline.blocks import load_parts, store_parts
from engine3d.pipeline.layout.rays import GLOW_VARIES, ONE_SIDED, SPOT
from engine3d.pipeline.paths.hits import ask
from engine3d.pipeline.paths.lobes import CERTAIN
from engine3d.pipeline.paths.sampler import around, on_circle, pick, stretched
from engine3d.pipeline.sampling import Pair
from engine3d.pipeline.shade.lights import Reach, reach_of

POINTED = 30.0
"""The density from which a part of the sky counts as a sun: too small to find by way of glass or a mirror."""

_SHORT_BY, _POSITION_ROUNDING = 2.0**-15, 2.0**-20  # a shadow ray must stop before the face that it is aimed at


class Incoming(NamedTuple):
    """Light that may reach some points."""

    direction: Vector
    light: Vector
    """Its radiance, over `density`."""
    density: Lanes
    distance: Lanes
    """How far the way must be free: 0 if it casts no shadows."""
    is_pointed: Lanes
    """Whether it is a lamp or a sun."""
    least_roughness: Lanes
    """A bounce never hits a lamp, so its glint must be as wide as it is."""


def from_lamp(job: Struct, point: Vector, draws: Pair, merit: Callable[[Struct, Reach, Lanes], Lanes]) -> Incoming:
    """Choose a lamp by its `merit`, in one pass over them. That is given whether it casts shadows."""
    zero, total, draw = as_vector(0.0), Variable(0.0), Variable(draws[0])
    chosen = Variable((Vector(0.0, 0.0, 1.0), zero, 0.0, 0.0))
    for index in loop(0, job.lamps.length):
        lamp, casts = job.lamps[index], job.lamps_cast[index] != 0
        reach = reach_of(lamp, lambda: point)
        own = maximum(merit(lamp, reach, casts), 0.0)
        continue_if(~(own > 0).any())
        total.value += own
        is_taken = draw.value < (chance := where(own > 0, own / total.value, 0.0))
        draw.value = where(
            own > 0, stretched(draw.value, *where(is_taken, (0.0, chance), (chance, 1 - chance))), draw.value
        )
        distance = where(lamp.is_local != 0, length(lamp.vector.vector() - point) * (1 - _SHORT_BY), math.inf)
        light = lamp.radiance.vector() * (math.pi * reach.share / own)
        chosen.value = where(
            is_taken, (reach.direction, light, where(casts, distance, 0.0), lamp.softness), chosen.value
        )
    towards, light, distance, softness = chosen.value
    direction = normalize(towards + around(towards, *on_circle(softness * sqrt(draw.value), draws[1])))
    least_roughness = maximum(sqrt(0.35 * softness), SMOOTHEST)
    return Incoming(direction, light * total.value, lanes(CERTAIN), distance, lanes(True), least_roughness)


def emitter_density(nearness: Lanes, distance: Lanes, cosine: Lanes) -> Lanes:
    """Return how likely a point on a face that glows is drawn, by solid angle."""
    return lanes((nearness * distance) ** 2 / maximum(abs(cosine), 1e-12))


def from_emitter(job: Struct, probe: Struct, point: Vector, draws: Pair) -> Incoming:
    """Choose a face by its power, and a point on it."""
    emitters = job.emitters
    index, draw = pick(emitters.chances, 0, emitters.chances.length - 1, draws[0])
    face = emitters.faces.gather_structs(each_lane(index))
    second, third = sqrt(draw) * (1 - draws[1]), sqrt(draw) * draws[1]
    offset = (face.corner - point + face.to_second * second + face.to_third * third) * (1 / face.size)
    direction = offset * (1 / maximum(sizes := length(offset), 1e-18))
    distance, cosine = sizes * face.size, -dot(direction, face.normal)
    radiance = Variable(face.radiance)
    with when((varies := face.flags & GLOW_VARIES != 0).any()):
        spot, light = local_array(SPOT, 1)[0], local_array("f4", 3 * WIDTH)
        store_parts(light, face.radiance)
        for lane in set_bits(varies.as_bits()):
            parts = {"instance": face.instance, "face": face.face, "second": second, "third": third}
            fill(spot, **{name: part.lane(lane) for name, part in parts.items()})
            glow = ask(job, probe, job.stages.glow, spot, lanes(0, DOUBLE))
            for part in range(3):
                light[part * WIDTH + lane] = glow[part]
        radiance.value = Vector(*load_parts(light, 3))
    density = emitter_density(face.nearness, distance, cosine)
    shines = ((cosine > 0) | (face.flags & ONE_SIDED == 0)) & (density > 0)
    rounding = _POSITION_ROUNDING * (dot(abs(face.normal), abs(point) + abs(face.corner)) + distance) / abs(cosine)
    free = maximum(distance * (1 - _SHORT_BY) - rounding, 0.5 * distance)
    return Incoming(direction, where(shines, radiance.value / density, 0.0), density, free, lanes(False), lanes(0.0))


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
