"""Giving a world what its file leaves open."""

from collections.abc import Sequence
from pathlib import Path

from engine3d import ANNOTATION, DirectionalLight, Gradient, Ground, TWorld
from engine3d_tools.staging.finishes import has_classic_surfaces, has_physical_surfaces, show_backs
from engine3d_tools.staging.inking import darken_pale_marks, thin_lines, unlight
from engine3d_tools.staging.lighting import environment_for, light, light_as_classic, needs_fills
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.proofs import DUSK, best_background
from engine3d_tools.staging.scans import smooth_scans
from engine3d_tools.staging.shape import has_faces, lowest_level, shape_of
from engine3d_tools.staging.shoot import Shoot
from engine3d_tools.staging.studio import fill_lights
from engine3d_tools.staging.view import View

_STUDIO_WALL, _PAPER = Gradient("#fbfbfc", "#f0f1f4"), "white"
_GROUND_OPACITY = 0.3


def dress(
    world: TWorld, view: View, look: Look, frames: Sequence[float], source: Path, steered: bool = False
) -> list[DirectionalLight]:
    """Set the modes, lights, ground and background of the world from `source`: as `look` says, or else as suits it.

    Returns the lights that stand in for the studio's environment, in the classic modes. It has them if it needs them.
    """
    look, _ = look.with_files_read()
    camera, shape = view.camera, shape_of(world, frames)._replace(is_scene=bool(view.setting))
    shoot = Shoot(world, view, look, frames, shape, source.suffix.lower() == ".3dt", steered)
    if look.mode is not None:
        for obj in world.objects:
            obj.mode = obj.mode if obj.hidden or ANNOTATION in obj.attributes else look.mode
    if look.edges is not None and not (look.edges is True and world.edges):  # its own style stands
        world.edges = look.edges
    is_drawing = shape.sheet is not None or (shape.flat_axis is not None and source.suffix.lower() == ".dxf")
    if is_drawing and not (look.mode or look.environment or world.lights):
        unlight(world)
        if look.trace or not has_physical_surfaces(world):  # traced, its fills glow, and must keep their colours
            world.tone_curve = "none"
    if is_drawing:
        thin_lines(world, camera.size)
    smooth_scans(world)
    show_backs(part.obj for part in view.from_behind)
    _lay_ground(shoot)
    _hang_chosen_background(shoot)
    fills = []
    if look.classic:
        light_as_classic(shoot)
        if has_free_background(world, look):
            best = best_background(world, camera, frames, shoot.is_framed)
            world.background = best.middle if is_drawing else best
    elif _dress_for_studio(shoot, is_drawing) and not needs_fills(world):
        fills = fill_lights(camera)
        if not look.trace and has_classic_surfaces(world):
            world.lights = [*world.lights, *fills]
    world.exposure *= look.exposure
    return fills


def has_free_background(world: TWorld, look: Look) -> bool:
    """Tell whether neither the file nor the user has chosen a background."""
    return look.background is None and world.background == TWorld().background and world.backdrop is None


def _lay_ground(shoot: Shoot) -> None:
    world, look = shoot.world, shoot.look
    if look.ground is False:
        world.ground = None
    elif world.ground is None and (look.ground or _wants_ground(shoot)):
        world.ground = Ground(lowest_level(world, shoot.frames), opacity=_GROUND_OPACITY)


def _wants_ground(shoot: Shoot) -> bool:
    is_on_show = shoot.view.is_of_the_whole and shoot.world.backdrop is None and not shoot.look.classic
    return is_on_show and shoot.shape.flat_axis is None and has_faces(shoot.world)


def _hang_chosen_background(shoot: Shoot) -> None:
    if (blur := shoot.look.background_blur) is not None:
        shown = environment_for(shoot, default="studio")
        shoot.world.background = shown and shown.replace(blur=blur)
    elif shoot.look.background is not None:
        shoot.world.background = shoot.look.background
    elif shoot.look.is_hidden_line:
        shoot.world.background = _PAPER
        darken_pale_marks(shoot.world, shoot.shape.size)


def _dress_for_studio(shoot: Shoot, is_drawing: bool) -> bool:
    """Tell whether the studio lights the world, and not its file alone."""
    world, own_lights = shoot.world, list(shoot.world.lights)
    is_composed = light(shoot)
    if shoot.look.shadows:
        for each in own_lights:
            each.shadows = True
    if has_free_background(world, shoot.look):
        if is_composed and not shoot.is_framed:  # such a view was composed against black
            world.background = DUSK
        else:
            world.background = _PAPER if is_drawing else _STUDIO_WALL
            darken_pale_marks(world, shoot.shape.size)
    return not is_composed
