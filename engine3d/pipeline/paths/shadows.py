"""Shadow rays: shading asks for them, and their kernel gives each one's path what gets through of its light."""

from functools import partial

from engine3d.jit.control import Scalar, loop, otherwise, when
from engine3d.jit.functions import exp, maximum, where
from engine3d.jit.lanes import FLOAT, Lanes, lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.paths import MOST_SHADOW_RAYS, WAVE_SIZE
from engine3d.pipeline.layout.rays import FRONT, HAS_ALPHA, IS_GLASS, STOPS_LIGHT
from engine3d.pipeline.paths.groups import Group
from engine3d.pipeline.paths.hits import Face, ask, bulge, leave, unit
from engine3d.pipeline.paths.lights import Incoming
from engine3d.pipeline.paths.traversal import cast_rays, go_past

_CROSSES, _IS_UNDER, _PASSES_GLASS = (WAVE_SIZE << bit for bit in range(3))


def ask_shadow_rays(wave: Struct, group: Group, way: Incoming, light: Vector, crosses: Lanes, is_under: Lanes) -> None:
    """Ask for `light` to be added to each path if its way is free. That may go through its face, or only seem to."""
    wanted = (group.is_live & (way.distance > 0) & (maximum(*abs(light)) > 0)).as_bits()
    with when(wanted != 0):
        count, places = wave.shadow_count, []
        for lane in range(WIDTH):
            places.append(where(wanted >> lane & 1 != 0, count, MOST_SHADOW_RAYS))
            count += wanted >> lane & 1
        bits = where(crosses, _CROSSES, 0) | where(is_under, _IS_UNDER, 0) | where(way.is_pointed, _PASSES_GLASS, 0)
        fields = {"direction": way.direction, "distance": way.distance, "light": light, "path": group.numbers | bits}
        wave.shadow_rays.scatter_structs(places, **fields)
        wave.shadow_count = count


def cast_shadows(job: Struct, wave: Struct) -> None:
    """The kernel that casts the wave's shadow rays. Their light is added in order, so sums do not depend on waves."""
    cast_rays(job.scene, wave.walkers, wave.shadow_count, partial(_start, job, wave), partial(_finish, job, wave))
    for index in loop(0, wave.shadow_count):
        path = wave.paths[((asked := wave.shadow_rays[index]).path & WAVE_SIZE - 1).as_index()]
        fill(path, light=path.light.vector() + asked.light.vector())
    wave.shadow_count = 0


def _start(job: Struct, wave: Struct, walker: Struct) -> None:
    asked, ray = wave.shadow_rays[walker.item.as_index()], walker.ray
    vertex = wave.vertices[number := (asked.path & WAVE_SIZE - 1).as_index()]
    leave(ray, vertex, asked.path & _CROSSES != 0)
    fill(ray, needs=STOPS_LIGHT, culls=0, in_order=HAS_ALPHA | where(asked.path & _PASSES_GLASS != 0, IS_GLASS, 0))
    fill(ray, direction=asked.direction.vector(), far=asked.distance)
    walker.carried = 0.0
    # Light that a smooth normal faces, but its flat face does not, is looked for from the curved surface above. Else a
    # coarse ball would shadow itself in steps. The way up there must be free too.
    with when(asked.path & _IS_UNDER != 0, rare=True):
        step = bulge(job, vertex.spot, -wave.hits[number].face_normal.vector())
        fill(ray, direction=(up := unit(step)), far=maximum(*abs(step)) / maximum(*abs(up), 1e-30))
        fill(asked, light=where(ray.far > 0, asked.light.vector(), 0.0))


def _finish(job: Struct, wave: Struct, walker: Struct) -> Lanes:
    asked, ray, again = wave.shadow_rays[walker.item.as_index()], walker.ray, Scalar(False)
    is_free = ray.spot.instance < 0
    flags = where(is_free, 0, ray.flags & ray.in_order)
    with when(flags != 0, rare=True):
        fill(asked, light=(light := asked.light.vector() * _through(job, wave.probe, walker, flags & IS_GLASS != 0)))
        go_past(ray)
        again.value = maximum(*abs(light)) > 0
    with otherwise(), when(asked.path & _IS_UNDER != 0, rare=True):
        fill(ray, origin=ray.origin.vector() + ray.direction.vector() * ray.far, passed=0.0, passed_tolerance=0.0)
        fill(ray, direction=asked.direction.vector(), far=asked.distance)
        asked.path, ray.leaves.instance, again.value = asked.path ^ _IS_UNDER, -1, is_free
    fill(asked, light=where(is_free | again.value, asked.light.vector(), 0.0))
    return lanes(again.value)


def _through(job: Struct, probe: Struct, walker: Struct, is_glass: Lanes) -> Vector:
    """Return what gets through the face that has been hit. Glass tints and absorbs the light, but does not bend it."""
    ray, hit = walker.ray, probe.hits[0]
    face = Face(job, ray.spot)
    fill(hit, normal=unit(face.normal_in_world(face.blend(face.normals))), face_normal=-ray.direction.vector())
    fill(hit, tangent=(0.0,) * 3, tangent_sign=1.0)
    value = ask(job, probe, where(is_glass, job.stages.tint, job.stages.alpha), ray.spot, lanes(0.0))
    share, physical = Scalar(where(is_glass, value.vector(), 1 - value[3])), face.instance.surface.physical
    with when(is_glass & (physical.thickness > 0)):
        with when(ray.priority & FRONT == 0):
            share.value *= exp(physical.absorption.vector() * (walker.carried - ray.distance).to(FLOAT))
        walker.carried = ray.distance
    through: Vector = share.value
    return through
