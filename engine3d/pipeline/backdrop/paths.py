"""The programs that let a wave's rays meet an effect, which glows in its own colours."""

from engine3d.jit.control import continue_if, loop, when
from engine3d.jit.functions import clamp, dot, length, maximum, minimum, mix, where
from engine3d.jit.lanes import FLOAT, Lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.trace import widened
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.backdrop.mapping import MAPPINGS
from engine3d.pipeline.backdrop.surface import ENDLESS, Ray
from engine3d.pipeline.backdrop.table import Form
from engine3d.pipeline.layout.paths import WAVE_SIZE
from engine3d.pipeline.paths.groups import groups
from engine3d.pipeline.paths.shadows import PASSES_GLASS
from engine3d.pipeline.paths.vectors import multiplied
from engine3d.pipeline.sampling import level_for, sample

_COARSEST_LEVEL = 32.0


def meet_backdrop(form: Form, job: Struct, wave: Struct) -> None:
    """Turn the hits of the live paths into escapes, with a colour, where the effect is nearer."""
    effect, camera = job.background.effect, job.camera
    for group in groups(wave, wave.live):
        path, hit = group.path, group.hit
        stretch = 1 / dot(path.direction, camera.lens.forward.vector())
        near = where(wave.bounce == 0, camera.near * stretch, 0.0).to(FLOAT)
        ray = _ray(effect, form, hit.origin + path.direction * near, path.direction)
        beyond_near = ray.first_hit()
        distance = beyond_near + near / effect.unit
        width = path.width / effect.unit + camera.spread * distance
        # The fog is part of its colour, so it goes by the way from the eye, whatever glass or mirror lies between.
        from_eye = length(ray.start + ray.direction * minimum(beyond_near, ENDLESS))
        fog = clamp(where(wave.bounce == 0, distance, from_eye) * effect.fog_rate)
        color = mix(_color(ray, beyond_near, width), effect.fog_color.vector(), fog)
        is_nearer = (distance < effect.far) & (distance < hit.distance / effect.unit)
        group.update("hits", hit, is_nearer, color=color, alpha=1.0, key=0)


def shadow_backdrop(form: Form, job: Struct, wave: Struct) -> None:
    """Put out the shadow rays to faces that glow beyond the effect."""
    effect = job.background.effect
    with widened(4):
        for index in loop(0, wave.shadow_count):
            asked = wave.shadow_rays[index]
            continue_if(asked.path & PASSES_GLASS != 0)
            origin = wave.vertices[asked.path & WAVE_SIZE - 1].before.vector()
            ray = _ray(effect, form, Vector(*(part.to(FLOAT).spread() for part in origin)), asked.direction.vector())
            with when((ray.first_hit() * effect.unit < asked.distance).any()):
                fill(asked, light=as_vector(0.0))


def _ray(effect: Struct, form: Form, origin: Vector, direction: Vector) -> Ray:
    start, along = (multiplied(effect.world_from_effect, each, transposed=True) for each in (origin, direction))
    return Ray(effect, form, start * (1 / effect.unit), along)


def _color(ray: Ray, distance: Lanes, width: Lanes) -> Vector:
    """Return that of the texture, where a cone of some width meets it."""
    texture, point, colors = ray.effect.texture, ray.at(distance), []
    texels = width * maximum(texture.width, texture.height)
    for u, v in (MAPPINGS[shape](point) for shape in ray.form.shapes):
        level = level_for(maximum(dot(u.gradient, u.gradient), dot(v.gradient, v.gradient)) * texels * texels)
        colors.append(sample(texture, u.value, v.value, where(distance < ENDLESS, level, _COARSEST_LEVEL))[0])
    return as_vector(mix(colors[0], colors[-1], ray.effect.second_share))
