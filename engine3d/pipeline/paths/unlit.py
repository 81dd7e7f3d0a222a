"""The kernel for paths that have hit an unlit surface, where they end."""

from engine3d.jit.control import Variable, otherwise, when
from engine3d.jit.functions import where
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline import tone
from engine3d.pipeline.layout.scene import IN_PAPER
from engine3d.pipeline.paths.background import background_for, behind_shown_as, light_shown_as
from engine3d.pipeline.paths.groups import Group, groups, surface_of_run
from engine3d.pipeline.paths.vertices import Vertices


def end_unlit(job: Struct, wave: Struct) -> None:
    """Give the wave's run the surface's colour as light."""
    surface = surface_of_run(job, wave)
    keeps_color = surface.keeps_color != 0
    for group in groups(wave):
        at = Vertices(job, wave, surface, group, "unlit")
        light = Variable(at.point.albedo)
        with when(keeps_color):
            light.value = light_shown_as(job, tone.encoded(light.value) + tone.encoded(at.point.emission))
        with when(keeps_color & (surface.color_source == IN_PAPER) & (wave.bounce == 0)):
            _show_paper(job, group, at.point.albedo)
        with otherwise():
            glow = at.brought(light.value)
            group.guide(glow, as_vector(0.0), at.hit.normal)
            group.update("paths", at.path, light=at.path.light + glow)


def _show_paper(job: Struct, group: Group, albedo: Vector) -> None:
    """To the eye it is the background at that pixel, so it leaves no patch. Like a backdrop, it hides the ground."""
    is_plain = (job.background.transparent != 0) | (job.stages.backdrop != 0)
    behind = where(is_plain, behind_shown_as(job, tone.encoded(albedo)), background_for(job, group)[0])
    group.update("samples", group.sample(), covered=0.0, behind=behind, darkness=-1.0)
