"""The kernel for paths that have hit no face: they see the sky, the backdrop or the background."""

from engine3d.jit.control import Variable, when
from engine3d.jit.functions import clamp, dot, maximum, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.pixels import unpack
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline import tone
from engine3d.pipeline.layout.environment import NORMAL_LENS
from engine3d.pipeline.layout.paths import GUIDED, HAS_BOUNCED, MIRRORED, SCATTERED, WAS_SCATTERED
from engine3d.pipeline.paths.groups import Group, groups
from engine3d.pipeline.paths.lights import POINTED, light_in, place_in, sky_along
from engine3d.pipeline.paths.sampler import share_of

_WHITE = 0.94  # what the neutral curve shows a light of 1 as
_BRIGHTEST = 1e30  # float32 holds the sum of any number of samples


def escape(job: Struct, wave: Struct) -> None:
    """Finish the wave's run. What the eye sees directly is kept apart, since no tone curve may touch it."""
    background = job.background
    for group in groups(wave):
        path, hit = group.path, group.hit
        is_direct, is_on_backdrop = ~group.has(HAS_BOUNCED), hit.alpha > 0
        is_through = ~group.has(MIRRORED) & (background.shows_through_glass != 0)
        light, behind = Variable(as_vector(0.0)), Variable(as_vector(0.0))
        with when((~is_direct & ~is_through).any()):
            radiance, density = sky_along(job.sky, path.direction, ~group.has(SCATTERED))
            is_spent = (density > POINTED) & group.has(WAS_SCATTERED)  # see `scattering`
            light.value = radiance * lanes(where(is_spent, 0.0, share_of(path.density, density)))
        with when((is_direct | is_through).any()):
            behind.value, seen = _background(job, group)
            light.value = where(is_through, seen, light.value)
        with when(is_on_backdrop.any()):
            seen = _light_for(job, hit.color)
            own = where(
                background.panorama.image.texels.length > 0,
                tone.from_display(job.tone, hit.color),
                tone.linear(hit.color),
            )
            light.value, behind.value = where(is_on_backdrop, (seen, own), (light.value, behind.value))
        group.update("paths", path, ~is_direct, light=path.light + path.throughput * light.value)
        is_clear = is_through & ~is_on_backdrop & (background.transparent != 0)
        with when((~group.has(GUIDED) | is_clear).any()):
            sample = group.sample()
            guides = as_vector(0.0), sample.glow + where(is_direct, 0.0, path.throughput * light.value)
            albedo, glow = where(group.has(GUIDED), (sample.albedo, sample.glow), guides)
            fields = {
                "covered": where(is_direct, 0.0, 1 - where(is_clear, dot(path.throughput, 1 / 3), 0.0)),
                "behind": where(is_direct, clamp(behind.value, 0.0, _BRIGHTEST), 0.0),
                "darkness": where(is_direct & is_on_backdrop, -1.0, 0.0),
            }
            group.update("samples", sample, albedo=albedo, glow=glow, **fields)


def _light_for(job: Struct, color: Vector) -> Vector:
    """Return the light that is shown as a colour. White would be endless light, and is taken for 1."""
    peak = maximum(*color, _WHITE)
    return tone.from_display(job.tone, color * lanes(where(job.tone.neutral != 0, _WHITE / peak, 1.0)))


def _background(job: Struct, group: Group) -> tuple[Vector, Vector]:
    """Return its linear light where the eye sees it directly, and through glass. An image lies at infinity."""
    background, lens, path = job.background, job.camera.lens, group.path
    axes = [Vector(*(part.to(FLOAT) for part in axis.vector())) for axis in (lens.right, lens.down, lens.forward)]
    row = path.pixel // lens.width
    own = (path.pixel - row * lens.width).to(FLOAT), row.to(FLOAT)
    both = Variable((as_vector(0.0), as_vector(0.0)))
    with when(background.panorama.image.texels.length > 0):
        # Parallel rays would all see one point of it, so they see it through a normal lens.
        spread = where(lens.orthographic != 0, 1 / (NORMAL_LENS * maximum(lens.width, lens.height)), 0.0)
        aside = axes[0] * (own[0] + 0.5 - 0.5 * lens.width) + axes[1] * (own[1] + 0.5 - 0.5 * lens.height)
        light = light_in(background.panorama, place_in(background.panorama, path.direction + aside * spread))
        both.value = light, light
    with when((background.panorama.image.texels.length == 0) & (background.transparent == 0)):
        packed = Variable(background.color)
        with when(background.image.length > 0):
            depth, is_bent = (
                maximum(dot(path.direction, axes[2]), 1e-6),
                group.has(HAS_BOUNCED) & (lens.orthographic == 0),
            )
            x, y = (
                _within(
                    where(
                        is_bent,
                        dot(path.direction, axis) / depth * lens.focal[part] + lens.centre[part] + 0.5,
                        own[part],
                    ),
                    size,
                )
                for part, (axis, size) in enumerate(zip(axes, (lens.width, lens.height), strict=False))
            )
            packed.value = background.image[y * lens.width + x]
        color, _ = unpack(packed.value)
        both.value = tone.linear(color), _light_for(job, color)
    direct, through = both.value
    return direct, through


def _within(place: Lanes, size: Lanes) -> Lanes:
    return lanes(clamp(place, 0.0, size - 1), INT)
