"""The kernel for paths that have hit one surface: each takes its glow, looks for light, and bounces.

Light is found both ways, by drawing it and by bouncing into it, and multiple importance sampling weighs the two.
Lamps and suns are too small to be found once a scattered path has met glass or a mirror. So their shadow rays go
straight through glass, and to such a path a mirror reflects them as if it were rough. All else is unbiased.
"""

from collections.abc import Callable

from engine3d.jit.control import Variable, continue_if, set_bits, when
from engine3d.jit.functions import dot, exp, maximum, minimum, normalize, reflect, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Span, Struct
from engine3d.jit.vectors import Vector, as_vector
from engine3d.modes.pbr import SMOOTHEST
from engine3d.pipeline.layout.paths import CROSSES, GUIDED, HAS_BOUNCED, MIRRORED, SCATTERED, WAS_SCATTERED
from engine3d.pipeline.paths import sampler
from engine3d.pipeline.paths.groups import Group, groups
from engine3d.pipeline.paths.lights import Incoming, emitter_density, from_emitter, from_lamp, from_sky
from engine3d.pipeline.paths.lobes import CERTAIN, Bounce, Draws, Lobes
from engine3d.pipeline.paths.point import HitPoint
from engine3d.pipeline.paths.sampler import bounce_pair, random_pair, share_of, stretched
from engine3d.pipeline.paths.shadows import ask_shadow_rays
from engine3d.pipeline.sampling import Pair
from engine3d.pipeline.shade.lights import Reach

_CAUSTIC_ROUGHNESS = 0.35
_SAFE_BOUNCES, _SAFE_THROUGHPUT = 2, 0.4  # Russian roulette spares these
_FAINT_MERIT = 0.02  # of a lamp at the horizon, whose glint may still be bright


def scatter(finish: str, job: Struct, wave: Struct) -> None:
    """Shade the wave's run."""
    surface = job.surfaces[wave.hits[wave.sorted[wave.run.first]].key - 1].surface
    for group in groups(wave):
        _Vertices(job, wave, surface, group, finish).shade()


class _Vertices:
    def __init__(self, job: Struct, wave: Struct, surface: Struct, group: Group, finish: str) -> None:
        self._finish = finish
        self._job, self._wave, self._surface, self._group = job, wave, surface, group
        self._path, self._hit = path, hit = group.path, group.hit
        self._point = point = HitPoint(job, surface, hit, -path.direction)
        self._is_first, self._is_scattered = ~group.has(HAS_BOUNCED), group.has(SCATTERED)
        self._is_early = ~self._is_scattered & (wave.bounce < 2)
        material, throughput = point.material, Variable(path.throughput)
        with when((maximum(*path.absorption) > 0).any()):
            throughput.value *= exp(-path.absorption * hit.distance)  # Beer's law
        self._throughput = throughput.value
        # Beyond the front of solid glass is that glass, and beyond its back is air.
        is_solid, is_front = (material.thickness > 0) & (finish == "layered"), hit.is_front != 0
        self._is_inside = is_solid & ~is_front
        self._ratio = where(is_solid, where(is_front, material.ior / path.ior, 1 / material.ior), material.ior)
        beyond = where(is_front, (material.absorption, material.ior), (as_vector(0.0), 1.0))
        self._beyond = where(is_solid, beyond, (path.absorption, path.ior))

    def shade(self) -> None:
        job, group, path, point = self._job, self._group, self._path, self._point
        is_unlit, albedo = point.material.unlit != 0, point.albedo
        glow = self._throughput * where(is_unlit, albedo, self._glow()) * (1 / path.ior**2)  # thinner outside glass
        light = path.light + glow
        with when(is_unlit | (self._wave.bounce >= job.bounces)):
            self._guide(glow, as_vector(0.0), self._hit.normal, lanes(True))
            group.update("paths", path, light=light)
        continue_if(is_unlit | (self._wave.bounce >= job.bounces))
        lobes = Lobes(point, self._ratio, ~self._is_scattered, self._finish)
        self._guide(glow, lobes.albedo, lobes.normal, ~lobes.is_clear)
        self._go_on(lobes, light + self._direct_light(lobes))

    def _glow(self) -> Vector:
        hit, path = self._hit, self._path
        density = emitter_density(hit.nearness, hit.distance, dot(hit.face_normal, path.direction))
        shines = (hit.is_front != 0) | (self._surface.two_sided != 0)
        return self._point.emission * lanes(where(shines, share_of(path.density, density), 0.0))

    def _guide(self, glow: Vector, albedo: Vector, normal: Vector, settles: Lanes) -> None:
        """Note what the filter goes by, unless an earlier vertex has settled it."""
        group, is_open = self._group, ~self._group.has(GUIDED)
        self._guided = where(settles, GUIDED, 0)
        with when(is_open.any()):
            sample = group.sample()
            distance = where(self._is_first, self._hit.distance, sample.distance)
            guides = {"albedo": self._throughput * albedo, "normal": normal, "distance": distance}
            group.update("samples", sample, is_open, glow=sample.glow + glow, **guides)

    def _merit(self, lobes: Lobes, lamp: Struct, reach: Reach) -> Lanes:
        facing = dot(lobes.normal, reach.direction)
        facing = where(self._point.material.transmission > 0, abs(facing), facing) + lamp.softness
        return lanes(
            where(facing > 0, facing + _FAINT_MERIT, 0.0) * reach.share * dot(abs(lamp.radiance.vector()), 1.0)
        )

    def _direct_light(self, lobes: Lobes) -> Vector:
        """Draw one direction for each kind of light that the world has. Return what needs no shadow ray."""
        job, wave, point, total = self._job, self._wave, self._group.point, Variable(as_vector(0.0))
        kinds: dict[int, tuple[Span, Callable[[Pair], Incoming]]] = {
            sampler.LAMP: (
                job.lamps,
                lambda draws: from_lamp(job, point, draws, lambda *lamp: self._merit(lobes, *lamp[:2])),
            ),
            sampler.EMITTER: (job.emitters.faces, lambda draws: from_emitter(job, wave.probe, point, draws)),
            sampler.SKY: (job.sky.row_chances, lambda draws: from_sky(job.sky, draws)),
        }
        present = sum((sources.length > 0).to(wave.bounce.kind) << kind for kind, (sources, _) in kinds.items())
        for use in set_bits(lanes(present)):
            draws = random_pair(self._path, wave.bounce, use)
            incoming = Variable((as_vector(0.0), as_vector(0.0), 0.0, 0.0, False, 0.0))
            for kind, (_, draw_light) in kinds.items():
                with when(use == kind):
                    incoming.value = tuple(draw_light(draws))
            total.value += self._reflected(lobes, Incoming(*incoming.value), is_lamp=use == sampler.LAMP)
        return as_vector(total.value)

    def _reflected(self, lobes: Lobes, incoming: Incoming, is_lamp: Lanes) -> Vector:
        is_caustic = incoming.is_pointed & self._is_scattered
        least_roughness = maximum(incoming.least_roughness, where(is_caustic, _CAUSTIC_ROUGHNESS, 0.0))
        density, share = where(is_caustic, CERTAIN, incoming.density), Variable((as_vector(0.0), False))
        is_walled_in = incoming.is_pointed & self._is_inside  # it would have been bent on its way in
        for lobe, chance in lobes.each():
            bounce = lobe.towards(incoming.direction, least_roughness, self._is_early)
            # An earlier shadow ray has taken it through this glass; and through clear glass no lamp is seen.
            is_spent = incoming.is_pointed & (self._is_scattered | (lobe.roughness <= SMOOTHEST))
            counts = (chance > 0) & (bounce.density > 0) & ~where(bounce.crosses, is_spent, is_walled_in)
            own = bounce.weight * (bounce.density * share_of(density, chance * bounce.density))
            share.value = share.value[0] + where(counts, own, 0.0), share.value[1] | (counts & bounce.crosses)
        reflected, crosses = share.value
        light = (
            self._throughput * reflected * incoming.light * (1 / where(crosses, self._beyond[1], self._path.ior) ** 2)
        )
        incoming = incoming._replace(
            distance=where(is_lamp & (self._surface.takes_shadows == 0), 0.0, incoming.distance)
        )
        is_below = dot(self._hit.face_normal, incoming.direction) < 0
        ask_shadow_rays(self._wave, self._group, incoming, light, is_below & crosses, is_below & ~crosses)
        return as_vector(where(incoming.distance == 0, light, 0.0))

    def _draw_bounce(self, lobes: Lobes) -> Bounce:
        u, v = bounce_pair(self._job, self._path, self._wave.bounce)
        fate = random_pair(self._path, self._wave.bounce, sampler.FATE)[1]
        chosen, start = Variable((self._path.direction, as_vector(0.0), 0.0, False, 1.0)), Variable(0.0)
        for lobe, chance in lobes.each():
            is_taken = (u >= start.value) & (chance > 0)  # unless a later one is too
            with when(is_taken.any()):
                bounce = lobe.draw(Draws(stretched(u, start.value, chance), v, fate, self._is_early))
                bounce = bounce._replace(weight=bounce.weight * (1 / chance), density=bounce.density * chance)
                chosen.value = where(is_taken, tuple(bounce), chosen.value)
            start.value += chance
        return Bounce(*chosen.value)

    def _go_on(self, lobes: Lobes, light: Vector) -> None:
        job, wave, path, face_normal = self._job, self._wave, self._path, self._hit.face_normal
        direction, weight, density, crosses, roughness = self._draw_bounce(lobes)
        # A smooth normal may send it to the wrong side of the flat face. Folding it back loses no light.
        direction = where((dot(direction, face_normal) < 0) != crosses, reflect(direction, face_normal), direction)
        is_rough, throughput = roughness > SMOOTHEST, self._throughput * weight
        is_safe = (wave.bounce < _SAFE_BOUNCES) | ~(self._is_scattered | is_rough)
        strength = maximum(*throughput) * (1 / _SAFE_THROUGHPUT)
        survival = where(is_safe & (strength > 1e-3), 1.0, minimum(strength, 1.0))
        state = path.state & ~CROSSES | HAS_BOUNCED | self._guided | where(crosses, CROSSES, MIRRORED)
        state |= where(is_rough, SCATTERED | GUIDED, 0) | where(self._is_scattered, WAS_SCATTERED, 0)
        absorption, ior = where(crosses, self._beyond, (path.absorption, path.ior))
        roulette, alpha_draw = Variable(0.0), Variable(0.0)
        with when((survival < 1).any()):
            roulette.value = random_pair(path, wave.bounce, sampler.FATE)[0]
        with when(job.has_alpha != 0):
            alpha_draw.value = random_pair(path, wave.bounce + 1, sampler.ALPHA)[0]
        self._group.update(
            "paths",
            path,
            direction=normalize(direction),
            density=density,
            throughput=throughput * (1 / survival),
            width=path.width + job.camera.spread * self._hit.distance,
            light=light,
            state=state,
            absorption=absorption,
            ior=ior,
            alpha_draw=alpha_draw.value,
        )
        self._group.keep((roulette.value < survival) & (strength > 0) & (dot(direction, direction) > 0.5))
