"""Drawing a direction from which light comes: from a lamp, or from a face that glows."""

import math
from collections.abc import Callable
from typing import NamedTuple

from engine3d.jit.control import Variable, continue_if, loop, set_bits, when
from engine3d.jit.functions import dot, length, maximum, normalize, sqrt, where
from engine3d.jit.lanes import DOUBLE, Lanes, lanes
from engine3d.jit.memory import Struct, each_lane, fill, local_array
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector, as_vector
from engine3d.modes.pbr import SMOOTHEST
from engine3d.pipeline.blocks import load_parts, store_parts
from engine3d.pipeline.layout.rays import GLOW_VARIES, ONE_SIDED, SPOT
from engine3d.pipeline.paths.hits import ask_material
from engine3d.pipeline.paths.lobes import CERTAIN
from engine3d.pipeline.paths.sampler import around, on_circle, pick, stretched
from engine3d.pipeline.sampling import Pair
from engine3d.pipeline.shade.lights import Reach, reach_of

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
    """Choose a lamp by reservoir sampling. Its `merit` is given it, its reach, and whether it casts shadows."""
    total, draw = Variable(0.0), Variable(draws[0])
    chosen = Variable((Vector(0.0, 0.0, 1.0), as_vector(0.0), 0.0, 0.0))
    for index in loop(0, job.lamps.length):
        lamp, casts = job.lamps[index], job.lamps_cast[index] != 0
        reach = reach_of(lamp, lambda: point)
        own = maximum(merit(lamp, reach, casts), 0.0)
        continue_if(~(own > 0).any())
        total.value += own
        chance = where(own > 0, own / total.value, 0.0)
        is_taken = draw.value < chance
        draw.value = stretched(draw.value, *where(is_taken, (0.0, chance), (chance, 1 - chance)))
        distance = where(lamp.is_local != 0, length(lamp.vector.vector() - point) * (1 - _SHORT_BY), math.inf)
        light = lamp.radiance.vector() * (math.pi * reach.share / own)
        offered = reach.direction, light, where(casts, distance, 0.0), lamp.softness
        chosen.value = where(is_taken, offered, chosen.value)
    towards, light, distance, softness = chosen.value
    direction = normalize(towards + around(towards, *on_circle(softness * sqrt(draw.value), draws[1])))
    least_roughness = maximum(sqrt(0.35 * softness), SMOOTHEST)
    return Incoming(direction, light * total.value, lanes(CERTAIN), distance, lanes(True), least_roughness)


def emitter_density(root_density: Lanes, distance: Lanes, cosine: Lanes) -> Lanes:
    """Return how likely a point on a face that glows is drawn, by solid angle."""
    return lanes((root_density * distance) ** 2 / maximum(abs(cosine), 1e-12))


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
            glow = ask_material(job, probe, job.stages.glow, spot, lanes(0, DOUBLE))
            for part in range(3):
                light[part * WIDTH + lane] = glow[part]
        radiance.value = Vector(*load_parts(light, 3))
    density = emitter_density(face.root_density, distance, cosine)
    shines = ((cosine > 0) | (face.flags & ONE_SIDED == 0)) & (density > 0)
    rounding = _POSITION_ROUNDING * (dot(abs(face.normal), abs(point) + abs(face.corner)) + distance) / abs(cosine)
    free = maximum(distance * (1 - _SHORT_BY) - rounding, 0.5 * distance)
    return Incoming(direction, where(shines, radiance.value / density, 0.0), density, free, lanes(False), lanes(0.0))
