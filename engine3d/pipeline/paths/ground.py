"""The kernel that finds the shadows on the ground, for paths from the eye that have hit nothing."""

import math

from engine3d.jit.control import Variable, continue_if, set_bits, when
from engine3d.jit.functions import clamp, dot, maximum, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.vectors import Vector
from engine3d.pipeline.paths import sampler
from engine3d.pipeline.paths.groups import Group, groups
from engine3d.pipeline.paths.lights import Incoming, from_lamp, from_sky, sky_along
from engine3d.pipeline.paths.sampler import by_cosine, random_pair, share_of
from engine3d.pipeline.paths.shadows import unblocked
from engine3d.pipeline.paths.traversal import doubles
from engine3d.pipeline.shade.lights import Reach, unfaded


def darken_ground(job: Struct, wave: Struct) -> None:
    """The lamps and the sky each darken it by its opacity, times the share of their light that is blocked."""
    height, opacity = job.background.ground_height, job.background.ground_opacity
    for group in groups(wave):
        origin, direction = group.hit.origin, group.path.direction
        distance = (height - origin.z) / direction.z
        is_seen = (direction.z < -1e-6) & (distance > 0) & (distance < group.hit.distance) & (group.hit.alpha == 0)
        continue_if(~is_seen.any())
        for lane in set_bits((is_seen & group.is_live).as_bits()):
            vertex = wave.vertices[number := group.numbers.lane(lane)]
            start, way = vertex.before.vector(), doubles(wave.paths[number].direction.vector())
            fill(vertex, before=start + way * ((height - start.z) / way.z * (1 - 2.0**-20)))
        point, left = origin + direction * distance, Variable(1.0)
        for blocked in (_of_lamps(job, wave, group, point, is_seen), _of_sky(job, wave, group, is_seen)):
            left.value *= 1 - opacity * blocked
        group.update("samples", group.sample(), is_seen, darkness=1 - left.value)


def _blocked(job: Struct, wave: Struct, group: Group, light: Incoming, wanted: Lanes) -> Lanes:
    choices = {"crosses": lanes(False), "is_under": lanes(False), "passes_glass": lanes(True)}
    return 1 - dot(unblocked(job, wave, group, light, wanted & (light.direction.z > 0), **choices), 1 / 3)


def _of_lamps(job: Struct, wave: Struct, group: Group, point: Vector, is_seen: Lanes) -> Lanes:
    """Each that casts shadows counts by what it brings. Where cones and fading leave none, shadows fade too."""
    reached = Variable(0.0)

    def merit(lamp: Struct, reach: Reach, casts: Lanes) -> Lanes:
        brought = where(casts, dot(lamp.color.vector(), 1.0) * maximum(reach.direction.z, 0.0) * reach.share, 0.0)
        reached.value = maximum(reached.value, where(brought > 0, unfaded(lamp, reach, point), 0.0))
        return lanes(brought)

    light = from_lamp(job, point, random_pair(group.path, 0, sampler.LAMP), merit)
    return lanes(_blocked(job, wave, group, light, is_seen) * clamp(reached.value))


def _of_sky(job: Struct, wave: Struct, group: Group, is_seen: Lanes) -> Lanes:
    """Of a direction drawn by its cosine and one drawn by its light, one is kept, by what each brings."""
    direction, cosine = by_cosine(Vector(0.0, 0.0, 1.0), *random_pair(group.path, 0, sampler.DIRECTION))
    chosen = Variable(direction)
    with when(job.sky.row_chances.length > 0):
        radiance, density = sky_along(job.sky, direction)
        drawn = from_sky(job.sky, random_pair(group.path, 0, sampler.SKY))
        matte = maximum(drawn.direction.z, 0.0) / math.pi
        first = dot(radiance, 1.0) * share_of(cosine / math.pi, density)
        second = dot(drawn.light, 1.0) * matte * share_of(drawn.density, matte)
        fate, _ = random_pair(group.path, 0, sampler.FATE)
        chosen.value = where(fate * (first + second) < second, drawn.direction, direction)
    light = Incoming(chosen.value, direction, cosine, lanes(math.inf), lanes(False), lanes(0.0))
    return _blocked(job, wave, group, light, is_seen)
