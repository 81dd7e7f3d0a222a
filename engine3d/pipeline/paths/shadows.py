"""Shadow rays: shading asks for them, and their kernel gives each one's path what gets through of its light."""

from functools import partial

from engine3d.jit.control import Scalar, loop, otherwise, when
from engine3d.jit.functions import dot, exp, maximum, sqrt, where
from engine3d.jit.lanes import FLOAT, Lanes, lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.layout.paths import MOST_SHADOW_RAYS, WAVE_SIZE
from engine3d.pipeline.layout.rays import FRONT, HAS_ALPHA, IS_GLASS, IS_MEDIUM, STOPS_LIGHT
from engine3d.pipeline.paths.faces import Face
from engine3d.pipeline.paths.groups import Group
from engine3d.pipeline.paths.hits import ask_material, bulge, leave
from engine3d.pipeline.paths.lights import Incoming
from engine3d.pipeline.paths.traversal import cast_rays, go_past
from engine3d.pipeline.paths.vectors import unit

GOES_THROUGH, IS_UNDER, PASSES_GLASS, IS_GLINT = (WAVE_SIZE << bit for bit in range(4))
"""The flags of a shadow ray. It `GOES_THROUGH` its path's face, or `IS_UNDER` it and only seems to. A glint counts as
glow, since the filter would take it for a spark and spread it."""


def ask_shadow_rays(wave: Struct, group: Group, way: Incoming, light: Vector, flags: dict[int, Lanes]) -> None:
    """Ask for `light` to be added to each path if its way is free."""
    wanted = (group.is_live & (maximum(*abs(light)) > 0)).as_bits()
    with when(wanted != 0):
        count, places = wave.shadow_count, []
        for lane in range(WIDTH):
            places.append(where(wanted >> lane & 1 != 0, count, MOST_SHADOW_RAYS))
            count += wanted >> lane & 1
        bits = sum(where(holds, flag, 0) for flag, holds in (flags | {PASSES_GLASS: way.is_pointed}).items())
        fields = {"direction": way.direction, "distance": way.distance, "light": light, "path": group.numbers | bits}
        wave.shadow_rays.scatter_structs(places, **fields)
        wave.shadow_count = count


def cast_shadows(job: Struct, wave: Struct) -> None:
    """The kernel that casts the wave's shadow rays. Their light is added in order, so sums do not depend on waves."""
    cast_rays(job.scene, wave.walkers, wave.shadow_count, partial(_start, job, wave), partial(_finish, job, wave))
    for index in loop(0, wave.shadow_count):
        number = ((asked := wave.shadow_rays[index]).path & WAVE_SIZE - 1).as_index()
        fill(path := wave.paths[number], light=path.light.vector() + asked.light.vector())
        with when(asked.path & IS_GLINT != 0, rare=True):
            fill(sample := wave.samples[number], glow=sample.glow.vector() + asked.light.vector())
    wave.shadow_count = 0


def _start(job: Struct, wave: Struct, walker: Struct) -> None:
    asked, ray = wave.shadow_rays[walker.item.as_index()], walker.ray
    vertex = wave.vertices[number := (asked.path & WAVE_SIZE - 1).as_index()]
    leave(ray, vertex, asked.path & GOES_THROUGH != 0)
    fill(ray, needs=STOPS_LIGHT, culls=0, in_order=HAS_ALPHA | where(asked.path & PASSES_GLASS != 0, IS_GLASS, 0))
    fill(ray, direction=asked.direction.vector(), far=asked.distance)
    fill(walker.absorbing, rate=as_vector(0.0), since=0.0)
    # Light that a smooth normal faces, but its flat face does not, is looked for from the curved surface above. Else a
    # coarse ball would shadow itself in steps. The way up there must be free too.
    with when(asked.path & IS_UNDER != 0, rare=True):
        step = bulge(job, vertex.spot, -wave.hits[number].face_normal.vector())
        fill(ray, direction=(up := unit(step)), far=maximum(*abs(step)) / maximum(*abs(up), 1e-30))
        fill(asked, light=where(ray.far > 0, asked.light.vector(), 0.0))


def _finish(job: Struct, wave: Struct, walker: Struct) -> Lanes:
    asked, ray, again = wave.shadow_rays[walker.item.as_index()], walker.ray, Scalar(False)
    is_free = ray.spot.instance < 0
    flags = where(is_free, 0, ray.flags & ray.in_order)
    with when(flags != 0, rare=True):
        light = asked.light.vector() * _through(job, wave.probe, walker, flags & IS_GLASS != 0)
        fill(asked, light=light)
        go_past(ray)
        again.value = maximum(*abs(light)) > 0
    with otherwise(), when(asked.path & IS_UNDER != 0, rare=True):
        step = ray.direction.vector() * ray.far
        fill(ray, origin=ray.origin.vector() + step, passed=0.0, passed_tolerance=0.0)
        way = asked.direction.vector() - step * (1 / asked.distance)  # to the same light, from up there
        fill(ray, direction=unit(way), far=asked.distance * sqrt(dot(way, way)))
        asked.path ^= IS_UNDER
        ray.leaves.instance, again.value = -1, is_free
    fill(asked, light=where(is_free | again.value, asked.light.vector(), 0.0))
    return lanes(again.value)


def _through(job: Struct, probe: Struct, walker: Struct, is_glass: Lanes) -> Vector:
    """Return what gets through the face that has been hit. Glass tints and absorbs the light, but does not bend it."""
    ray, hit = walker.ray, probe.hits[0]
    face = Face(job, ray.spot)
    fill(hit, normal=face.normal(), face_normal=-ray.direction.vector(), tangent=as_vector(0.0), tangent_sign=1.0)
    value = ask_material(job, probe, where(is_glass, job.stages.tint, job.stages.alpha), ray.spot, lanes(0.0))
    share = Scalar(where(is_glass, value.vector(), 1 - value[3]))
    with when(is_glass & (ray.flags & IS_MEDIUM != 0)):
        share.value *= _unabsorbed(walker, face.instance.surface.physical.absorption.vector())
    through: Vector = share.value
    return through


def _unabsorbed(walker: Struct, own: Vector) -> Vector:
    """Beer's law, up to a face of a medium. A ray that leaves one which it has not entered was in it from the start."""
    absorbing, distance = walker.absorbing, walker.ray.distance.to(FLOAT)
    before = absorbing.rate.vector()
    after = before + where(walker.ray.priority & FRONT != 0, own, -own)
    depth = before * (distance - absorbing.since) + maximum(-after, 0.0) * distance
    fill(absorbing, rate=maximum(after, 0.0), since=distance)
    return as_vector(exp(-maximum(depth, 0.0)))
