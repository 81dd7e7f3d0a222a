"""The program that lets a wave's rays meet an effect, which glows in its own colours."""

from engine3d.jit.functions import clamp, dot, maximum, mix, where
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.backdrop.mapping import MAPPINGS
from engine3d.pipeline.backdrop.surface import ENDLESS, Ray
from engine3d.pipeline.backdrop.table import Form
from engine3d.pipeline.paths.groups import groups
from engine3d.pipeline.paths.traversal import turned
from engine3d.pipeline.sampling import level_for, sample

_COARSEST_LEVEL = 32.0


def meet_backdrop(form: Form, job: Struct, wave: Struct) -> None:
    """Turn the hits of the live paths into escapes, with a colour, where the effect is nearer."""
    effect = job.background.effect
    for group in groups(wave, wave.live):
        path, hit, texture = group.path, group.hit, effect.texture
        start, direction = (
            turned(effect.world_from_effect, each, transposed=True) for each in (hit.origin, path.direction)
        )
        ray = Ray(effect, form, start * (1 / effect.unit), direction)
        point = ray.at(distance := ray.first_hit())
        width = (path.width / effect.unit + job.camera.spread * distance) * maximum(texture.width, texture.height)
        colors: list[Vector] = []
        for u, v in (MAPPINGS[shape](point) for shape in form.shapes):
            level = level_for(maximum(dot(u.gradient, u.gradient), dot(v.gradient, v.gradient)) * width * width)
            colors.append(sample(texture, u.value, v.value, where(distance < ENDLESS, level, _COARSEST_LEVEL))[0])
        color = mix(
            mix(colors[0], colors[-1], effect.second_share),
            effect.fog_color.vector(),
            clamp(distance * effect.fog_rate),
        )
        is_nearer = (distance < effect.far) & (distance < hit.distance / effect.unit)
        group.update("hits", hit, is_nearer, color=color, alpha=1.0, key=0)
