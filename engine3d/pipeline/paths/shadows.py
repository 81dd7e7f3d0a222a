"""Shadow rays: how much of some light gets to the vertices of paths."""

from engine3d.jit.calls import call
from engine3d.jit.control import Scalar, Variable, break_if, forever, set_bits, when
from engine3d.jit.functions import exp, maximum, where
from engine3d.jit.lanes import FLOAT, Lanes, lanes
from engine3d.jit.memory import Struct, fill, local_array
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.blocks import load_parts, store_parts
from engine3d.pipeline.layout.paths import FRONT, HAS_ALPHA, IS_GLASS, RAY, STOPS_LIGHT
from engine3d.pipeline.paths.groups import Group
from engine3d.pipeline.paths.hits import Face, ask, bulge, leave, unit
from engine3d.pipeline.paths.lights import Incoming
from engine3d.pipeline.paths.traversal import BLOCKED, CLEAR, VEILED, find_blocker, find_hit, go_past

_NOTHING = 1e-6  # of the light


def unblocked(job: Struct, wave: Struct, group: Group, light: Incoming, wanted: Lanes, **choices: Lanes) -> Vector:
    """Return the share of some light that arrives. `choices` are the other bits of the `SHADOW_RAYS`."""
    rays, shares, wanted = wave.shadow_rays, Variable(as_vector(1.0)), wanted & group.is_live & (light.distance > 0)
    with when(wanted.any()):
        rays.paths.store(0, group.numbers)
        rays.distances.store(0, light.distance)
        store_parts(rays.directions, light.direction)
        store_parts(rays.shares, as_vector(1.0))
        fill(rays, wanted=wanted.as_bits(), **{name: bits.as_bits() for name, bits in choices.items()})
        call(job.stages.shadow, job, wave)
        shares.value = Vector(*load_parts(rays.shares, 3))
    return as_vector(shares.value)


def cast_shadows(job: Struct, wave: Struct) -> None:
    """The kernel that fills in the shares of the wave's `SHADOW_RAYS`."""
    rays, ray = wave.shadow_rays, local_array(RAY, 1)[0]
    fill(ray, needs=STOPS_LIGHT, culls=0)
    for lane in set_bits(rays.wanted):
        vertex, found = wave.vertices[rays.paths[lane].as_index()], Scalar(CLEAR)
        direction = Vector(*(rays.directions[axis * WIDTH + lane] for axis in range(3)))
        leave(ray, vertex, rays.crosses >> lane & 1 != 0)
        ray.veils = HAS_ALPHA | where(rays.passes_glass >> lane & 1 != 0, IS_GLASS, 0)
        with when(rays.is_under >> lane & 1 != 0, rare=True):
            found.value = _rise(job, ray, vertex, direction)
        fill(ray, direction=direction, far=rays.distances[lane])
        with when(found.value != BLOCKED):
            found.value = find_blocker(job, ray)
        share = Scalar(as_vector(where(found.value == BLOCKED, 0.0, 1.0)))
        with when(found.value == VEILED):
            share.value = _through_veils(job, wave.probe, ray)
        for part, value in enumerate(share.value):
            rays.shares[part * WIDTH + lane] = value


def _rise(job: Struct, ray: Struct, vertex: Struct, direction: Vector) -> Lanes:
    """Light that a smooth normal faces, but its flat face does not, is looked for from the curved surface above.

    Else a coarse ball would shadow itself in steps. Return what lies on the way up.
    """
    step = bulge(job, vertex.spot, direction)
    fill(ray, direction=(up := unit(step)), far=maximum(*abs(step)) / maximum(*abs(up), 1e-30))
    found = Scalar(BLOCKED)
    with when(ray.far > 0):
        found.value = find_blocker(job, ray)
    fill(ray, origin=ray.origin.vector() + step)
    ray.leaves.instance = -1
    return lanes(found.value)


def _through_veils(job: Struct, probe: Struct, ray: Struct) -> Vector:
    """Glass tints the light, and absorbs it by Beer's law, but does not bend it."""
    share, entered = Scalar(as_vector(1.0)), Scalar(ray.passed)
    for _ in forever():
        break_if(maximum(*share.value) < _NOTHING)
        break_if(find_hit(job, ray) == 0)
        face, hit = Face(job, ray.spot), probe.hits[0]
        is_glass, physical = face.flags & ray.veils & IS_GLASS != 0, face.instance.surface.physical
        fill(hit, normal=unit(face.normal_in_world(face.blend(face.normals))), face_normal=-ray.direction.vector())
        fill(hit, tangent=(0.0,) * 3, tangent_sign=1.0)
        value = ask(job, probe, where(is_glass, job.stages.tint, job.stages.alpha), ray.spot, lanes(0.0))
        share.value *= where(is_glass, value.vector(), 1 - value[3])
        with when(is_glass & (physical.thickness > 0)):
            with when(ray.priority & FRONT == 0):
                share.value *= exp(physical.absorption.vector() * (entered.value - ray.distance).to(FLOAT))
            entered.value = ray.distance
        go_past(ray)
    return as_vector(where(maximum(*share.value) < _NOTHING, 0.0, share.value))
