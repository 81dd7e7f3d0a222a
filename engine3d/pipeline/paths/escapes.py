"""The kernel for paths that have hit no face: they see the sky, the backdrop or the background."""

from engine3d.jit.control import Variable, when
from engine3d.jit.functions import clamp, dot, where
from engine3d.jit.lanes import lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import as_vector
from engine3d.pipeline.layout.paths import GUIDED, HAS_BOUNCED, SCATTERED, WAS_SCATTERED
from engine3d.pipeline.paths.background import background_for, behind_shown_as, faces_background, light_shown_as
from engine3d.pipeline.paths.groups import groups
from engine3d.pipeline.paths.sampler import share_of
from engine3d.pipeline.paths.sky import POINTED, sky_along

_BRIGHTEST = 1e30  # float32 holds the sum of any number of samples


def escape(job: Struct, wave: Struct) -> None:
    """Finish the wave's run. What the eye sees directly is kept apart, since no tone curve may touch it."""
    background = job.background
    for group in groups(wave):
        path, hit = group.path, group.hit
        is_direct, is_on_backdrop = ~group.has(HAS_BOUNCED), hit.alpha > 0
        is_through = faces_background(job, group)
        light, behind, is_glint = Variable(as_vector(0.0)), Variable(as_vector(0.0)), Variable(False)
        with when((~is_direct & ~is_through).any()):
            radiance, density = sky_along(job.sky, path.direction, ~group.has(SCATTERED))
            is_spent = (density > POINTED) & group.has(WAS_SCATTERED)  # see `direct_light`
            light.value = radiance * lanes(where(is_spent, 0.0, share_of(path.density, density)))
            is_glint.value = (density > POINTED) & ~group.has(SCATTERED) & ~is_direct & ~is_through
        with when((is_direct | is_through).any()):
            behind.value, seen = background_for(job, group)
            light.value = where(is_through, seen, light.value)
        with when(is_on_backdrop.any()):
            light.value = where(is_on_backdrop, light_shown_as(job, hit.color), light.value)
            behind.value = where(is_on_backdrop, behind_shown_as(job, hit.color), behind.value)
        group.update("paths", path, ~is_direct, light=path.light + path.throughput * light.value)
        is_clear = is_through & ~is_on_backdrop & (background.transparent != 0)
        is_glow = (~group.has(GUIDED) & ~is_direct) | is_glint.value
        with when((is_direct | is_glow | is_clear).any()):
            sample = group.sample()
            fields = {
                "albedo": where(group.has(GUIDED), sample.albedo, 0.0),
                "glow": sample.glow + where(is_glow, path.throughput * light.value, 0.0),
                "covered": where(is_direct, 0.0, 1 - where(is_clear, dot(path.throughput, 1 / 3), 0.0)),
                "behind": where(is_direct, clamp(behind.value, 0.0, _BRIGHTEST), 0.0),
                "darkness": where(is_direct & is_on_backdrop, -1.0, 0.0),
            }
            group.update("samples", sample, **fields)
