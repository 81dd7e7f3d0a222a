"""Next-event estimation: at each vertex, one direction is drawn for each kind of light that the world has.

A bounce may find the same light, and multiple importance sampling weighs the two. Lamps and suns are too small to be
found once a scattered path has met glass or a mirror. So their shadow rays go straight through glass, and to such a
path a mirror reflects them as if it were rough. All else is unbiased.
"""

from collections.abc import Callable
from functools import partial

from engine3d.jit.control import Variable, set_bits, when
from engine3d.jit.functions import dot, maximum, where
from engine3d.jit.lanes import LONG, Lanes, lanes
from engine3d.jit.memory import Span, Struct
from engine3d.jit.vectors import Vector, as_vector
from engine3d.modes.pbr import SMOOTHEST
from engine3d.pipeline.paths import sampler
from engine3d.pipeline.paths.background import faces_background
from engine3d.pipeline.paths.finishes import Lobes
from engine3d.pipeline.paths.lights import Incoming, from_emitter, from_lamp
from engine3d.pipeline.paths.lobes import CERTAIN
from engine3d.pipeline.paths.sampler import random_pair, share_of
from engine3d.pipeline.paths.shadows import GOES_THROUGH, IS_GLINT, IS_UNDER, ask_shadow_rays
from engine3d.pipeline.paths.sky import from_sky
from engine3d.pipeline.paths.vertices import LEAST_RISE, Vertices
from engine3d.pipeline.sampling import Pair
from engine3d.pipeline.shade.lights import Reach

_CAUSTIC_ROUGHNESS = 0.35
_GLINT = 3.0  # times its albedo: ten times what a matte face can send one way
_FAINT_MERIT = 0.02  # of a lamp at the horizon, whose glint may still be bright


def look_for_light(at: Vertices, lobes: Lobes) -> None:
    """Ask for the shadow rays."""
    job, wave, point = at.job, at.wave, at.group.point
    kinds: dict[int, tuple[Span, Callable[[Pair], Incoming]]] = {
        sampler.LAMP: (job.lamps, partial(from_lamp, job, point, merit=partial(_merit, at, lobes))),
        sampler.EMITTER: (job.emitters.faces, partial(from_emitter, job, wave.probe, point)),
        sampler.SKY: (job.sky.row_chances, partial(from_sky, job.sky)),
    }
    present = sum((sources.length > 0).to(LONG) << kind for kind, (sources, _) in kinds.items())
    for use in set_bits(lanes(present)):  # a loop, so that the lobes are compiled once
        draws = random_pair(at.path, wave.bounce, use)
        incoming = Variable((as_vector(0.0), as_vector(0.0), 0.0, 0.0, False, 0.0))
        for kind, (_, draw_light) in kinds.items():
            with when(use == kind):
                incoming.value = tuple(draw_light(draws))
        _ask_for(at, lobes, Incoming(*incoming.value), use)


def _merit(at: Vertices, lobes: Lobes, lamp: Struct, reach: Reach, casts: Lanes) -> Lanes:
    facing = dot(lobes.normal, reach.direction)
    facing = where(at.point.material.transmission > 0, abs(facing), facing) + lamp.softness
    strength = reach.share * dot(abs(lamp.radiance.vector()), 1.0)
    return lanes(where(facing > 0, facing + _FAINT_MERIT, 0.0) * strength)


def _ask_for(at: Vertices, lobes: Lobes, incoming: Incoming, kind: Lanes) -> None:
    share, crosses = _scattered(at, lobes, incoming, kind)
    light = at.brought(share * incoming.light, crosses)
    is_unshadowed = (kind == sampler.LAMP) & (at.surface.takes_shadows == 0)
    incoming = incoming._replace(distance=where(is_unshadowed, 0.0, incoming.distance))
    is_below = dot(at.hit.face_normal, incoming.direction) < where(crosses, 0.0, LEAST_RISE)
    is_glint = ~at.is_scattered & (lobes.is_clear | (maximum(*share) > _GLINT * maximum(*lobes.albedo)))
    flags = {GOES_THROUGH: is_below & crosses, IS_UNDER: is_below & ~crosses & (incoming.distance > 0)}
    ask_shadow_rays(at.wave, at.group, incoming, light, flags | {IS_GLINT: is_glint & incoming.is_pointed})


def _scattered(at: Vertices, lobes: Lobes, incoming: Incoming, kind: Lanes) -> tuple[Vector, Lanes]:
    """Return the share of some light that the lobes send to the eye, and whether it comes through the face."""
    is_caustic = incoming.is_pointed & at.is_scattered
    least_roughness = maximum(incoming.least_roughness, where(is_caustic, _CAUSTIC_ROUGHNESS, 0.0))
    density = where(is_caustic, CERTAIN, incoming.density)
    is_walled_in = incoming.is_pointed & at.beyond.is_from_within  # it would have been bent on its way in
    is_hidden = (kind == sampler.SKY) & faces_background(at.job, at.group)
    share, crosses = Variable(as_vector(0.0)), Variable(False)
    for lobe, chance in lobes.each():
        bounce = lobe.towards(incoming.direction, least_roughness, at.is_early)
        # An earlier shadow ray has taken it through this glass; and through clear glass no lamp is seen.
        is_spent = incoming.is_pointed & (at.is_scattered | (lobe.roughness <= SMOOTHEST))
        counts = (chance > 0) & (bounce.density > 0) & ~where(bounce.crosses, is_spent | is_hidden, is_walled_in)
        own = bounce.weight * (bounce.density * share_of(density, chance * bounce.density))
        share.value += where(counts, own, 0.0)
        crosses.value |= counts & bounce.crosses
    return share.value, crosses.value
