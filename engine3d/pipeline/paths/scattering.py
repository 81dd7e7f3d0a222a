"""The kernel for paths that have hit one lit surface: each takes its glow, looks for light, and bounces."""

from engine3d.jit.control import Variable, continue_if, when
from engine3d.jit.functions import dot, maximum, minimum, normalize, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector, as_vector
from engine3d.modes.pbr import SMOOTHEST
from engine3d.pipeline.layout.paths import CROSSES, GUIDED, HAS_BOUNCED, MIRRORED, SCATTERED, WAS_SCATTERED
from engine3d.pipeline.paths import sampler
from engine3d.pipeline.paths.direct_light import look_for_light
from engine3d.pipeline.paths.finishes import Lobes
from engine3d.pipeline.paths.groups import groups, surface_of_run
from engine3d.pipeline.paths.lights import emitter_density
from engine3d.pipeline.paths.lobes import Bounce, Draws
from engine3d.pipeline.paths.sampler import alpha_draw, bounce_pair, random_pair, share_of, stretched
from engine3d.pipeline.paths.vertices import LEAST_RISE, Vertices

_SAFE_BOUNCES, _SAFE_THROUGHPUT = 2, 0.4  # Russian roulette spares these


def scatter(finish: str, job: Struct, wave: Struct) -> None:
    """Shade the wave's run."""
    surface = surface_of_run(job, wave)
    for group in groups(wave):
        at = Vertices(job, wave, surface, group, finish)
        glow = at.brought(_glow(at))
        light = at.path.light + glow
        with when(wave.bounce >= job.bounces):
            group.guide(glow, as_vector(0.0), at.hit.normal)
            group.update("paths", at.path, light=light)
        continue_if(wave.bounce >= job.bounces)
        lobes = Lobes(at.point, at.beyond.ratio, ~at.is_scattered, finish)
        group.guide(glow, at.throughput * lobes.albedo, lobes.normal)
        look_for_light(at, lobes)
        _go_on(at, lobes, light)


def _glow(at: Vertices) -> Vector:
    """Return what the surface gives off, less the share that the last vertex's shadow ray stands for."""
    hit, path = at.hit, at.path
    density = emitter_density(hit.root_density, hit.distance, dot(hit.face_normal, path.direction))
    shines = (hit.is_front != 0) | (at.surface.two_sided != 0)
    return at.point.emission * lanes(where(shines, share_of(path.density, density), 0.0))


def _draw_bounce(at: Vertices, lobes: Lobes) -> Bounce:
    u, v = bounce_pair(at.job, at.path, at.wave.bounce)
    fate = random_pair(at.path, at.wave.bounce, sampler.FATE)[1]
    chosen, start = Variable((at.path.direction, as_vector(0.0), 0.0, False, 1.0)), Variable(0.0)
    for lobe, chance in lobes.each():
        is_taken = (u >= start.value) & (chance > 0)  # unless a later one is too
        with when(is_taken.any()):
            bounce = lobe.draw(Draws(stretched(u, start.value, chance), v, fate, at.is_early))
            bounce = bounce._replace(weight=bounce.weight * (1 / chance), density=bounce.density * chance)
            chosen.value = where(is_taken, tuple(bounce), chosen.value)
        start.value += chance
    return Bounce(*chosen.value)


def _roulette(at: Vertices, throughput: Vector, is_rough: Lanes) -> tuple[Lanes, Lanes]:
    """Return each path's chance of going on, and whether it does."""
    is_safe = (at.wave.bounce < _SAFE_BOUNCES) | ~(at.is_scattered | is_rough)
    strength = maximum(*throughput) * (1 / _SAFE_THROUGHPUT)
    chance, draw = where(is_safe & (strength > 1e-3), 1.0, minimum(strength, 1.0)), Variable(0.0)
    with when((chance < 1).any()):
        draw.value = random_pair(at.path, at.wave.bounce, sampler.FATE)[0]
    return chance, (draw.value < chance) & (strength > 0)


def _go_on(at: Vertices, lobes: Lobes, light: Vector) -> None:
    path, face_normal = at.path, at.hit.face_normal
    direction, weight, density, crosses, roughness = _draw_bounce(at, lobes)
    # A smooth normal may send it to the wrong side of the flat face. Folding it back loses no light.
    rise = dot(direction, face_normal)
    direction += face_normal * (where(crosses, -1.0, 1.0) * maximum(abs(rise), LEAST_RISE) - rise)
    is_rough, throughput = roughness > SMOOTHEST, at.throughput * weight
    chance, survives = _roulette(at, throughput, is_rough)
    state = path.state & ~CROSSES | HAS_BOUNCED | where(crosses, CROSSES, MIRRORED)
    state |= where(is_rough, SCATTERED, 0) | where(at.is_scattered, WAS_SCATTERED, 0)
    state |= where(is_rough | ~lobes.is_clear, GUIDED, 0)
    at.group.update(
        "paths",
        path,
        direction=normalize(direction),
        density=density,
        throughput=throughput * (1 / chance),
        width=path.width + at.job.camera.spread * at.hit.distance,
        light=light,
        state=state,
        media=where(crosses, at.beyond.media, path.media),
        ior=where(crosses, at.beyond.ior, path.ior),
        alpha_draw=alpha_draw(at.job, path, at.wave.bounce + 1),
    )
    at.group.keep(survives & (dot(direction, direction) > 0.5))
