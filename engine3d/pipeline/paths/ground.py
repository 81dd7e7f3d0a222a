"""The kernel that finds the shadows on the ground, for paths from the eye that have hit nothing."""

import math

from engine3d.jit.calls import call
from engine3d.jit.control import Variable, continue_if, loop, otherwise, set_bits, when
from engine3d.jit.functions import clamp, dot, maximum, minimum, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.paths import sampler
from engine3d.pipeline.paths.groups import Group, groups
from engine3d.pipeline.paths.lights import Incoming, from_lamp
from engine3d.pipeline.paths.sampler import by_cosine, random_pair, share_of
from engine3d.pipeline.paths.shadows import ask_shadow_rays
from engine3d.pipeline.paths.sky import from_sky, sky_along
from engine3d.pipeline.paths.vectors import doubles
from engine3d.pipeline.shade.lights import Reach, unfaded

_REACH = 0.3  # of the picture's size


def darken_ground(job: Struct, wave: Struct) -> None:
    """The lamps and the sky each darken it by its opacity, times the share of their light that is blocked.

    These paths have no light of their own. Each is given less than none, and its shadow ray makes up what is free.
    """
    height, opacity = job.background.ground_height, job.background.ground_opacity
    for is_sky in loop(0, 2):
        for group in groups(wave):
            origin, direction = group.hit.origin, group.path.direction
            distance = (height - origin.z) / direction.z
            is_seen = (direction.z < -1e-6) & (distance > 0) & (distance < group.hit.distance) & (group.hit.alpha == 0)
            continue_if(~is_seen.any())
            way = Variable((direction, 0.0, 0.0))
            with when(is_sky == 0):
                _put_on_ground(wave, group, is_seen, height)
                way.value = _to_lamp(job, group, origin + direction * distance)
            with otherwise():
                way.value = *_to_sky(job, group, distance), 1.0
            towards, free, share = way.value
            share = as_vector(where(is_seen & (towards.z > 0) & (free > 0), share, 0.0))
            group.update("paths", group.path, light=-share)
            incoming = Incoming(towards, share, lanes(1.0), free, lanes(True), lanes(0.0))
            ask_shadow_rays(wave, group, incoming, share, {})
        call(job.stages.shadow, job, wave)
        for group in groups(wave):
            sample = group.sample()
            darkness = 1 - (1 - sample.darkness) * (1 + opacity * dot(group.path.light, 1 / 3))
            group.update("samples", sample, darkness=darkness)
            group.update("paths", group.path, light=0.0)


def _put_on_ground(wave: Struct, group: Group, is_seen: Lanes, height: Lanes) -> None:
    for lane in set_bits((is_seen & group.is_live).as_bits()):
        vertex = wave.vertices[number := group.numbers.lane(lane)]
        start, way = vertex.before.vector(), doubles(wave.paths[number].direction.vector())
        fill(vertex, before=start + way * ((height - start.z) / way.z * (1 - 2.0**-20)))


def _to_lamp(job: Struct, group: Group, point: Vector) -> tuple[Vector, Lanes, Lanes]:
    """Return the way to one that casts shadows, its length, and how much cones and fading leave of any."""
    reached = Variable(0.0)

    def merit(lamp: Struct, reach: Reach, casts: Lanes) -> Lanes:
        brought = where(casts, dot(lamp.color.vector(), 1.0) * maximum(reach.direction.z, 0.0) * reach.share, 0.0)
        reached.value = maximum(reached.value, where(brought > 0, unfaded(lamp, reach, point), 0.0))
        return lanes(brought)

    light = from_lamp(job, point, random_pair(group.path, 0, sampler.LAMP), merit)
    return light.direction, light.distance, clamp(reached.value)


def _to_sky(job: Struct, group: Group, distance: Lanes) -> tuple[Vector, Lanes]:
    """Of a direction drawn by its cosine and one drawn by its light, one is kept, by what each brings.

    But for a sun's, its reach is limited, or else a faint shadow would fill the picture and show a cut-out's edges.
    """
    direction, cosine = by_cosine(Vector(0.0, 0.0, 1.0), *random_pair(group.path, 0, sampler.DIRECTION))
    lens, (fate, share) = job.camera.lens, random_pair(group.path, 0, sampler.FATE)
    picture_size = minimum(lens.width, lens.height) / lens.focal[1] * where(lens.orthographic != 0, 1.0, distance)
    chosen = Variable((direction, reach := _REACH * picture_size * (1 - share)))
    with when(job.sky.row_chances.length > 0):
        radiance, density = sky_along(job.sky, direction, lanes(False))
        drawn = from_sky(job.sky, random_pair(group.path, 0, sampler.SKY))
        matte = maximum(drawn.direction.z, 0.0) / math.pi
        first = dot(radiance, 1.0) * share_of(cosine / math.pi, density)
        second = dot(drawn.light, 1.0) * matte * share_of(drawn.density, matte)
        own = drawn.direction, where(drawn.is_pointed, math.inf, reach)
        chosen.value = where(fate * (first + second) < second, own, chosen.value)
    way: tuple[Vector, Lanes] = chosen.value
    return way
