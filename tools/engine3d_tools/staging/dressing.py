"""Giving a world what its file leaves open."""

from collections.abc import Sequence
from pathlib import Path

from engine3d import Gradient, Ground, TCamera, TWorld
from engine3d_tools.staging import proofs, studio
from engine3d_tools.staging.finishes import ink_lines, make_physical
from engine3d_tools.staging.lighting import environment_for, light_as_composed, light_in_studio
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.shape import Shape, has_faces, lowest_level, shape_of

PAPER = Gradient("#fbfbfc", "#f0f1f4")

_GROUND_OPACITY = 0.3


def dress(world: TWorld, camera: TCamera, look: Look, frames: Sequence[float], source: Path) -> None:
    """Set the modes, lights, ground and background of the world from `source`: as `look` says, or else as suits it."""
    look, _ = look.with_files_read()
    if look.mode is not None:
        for obj in world.objects:
            obj.mode = obj.mode if obj.hidden else look.mode
    shape, own_lights = shape_of(world, frames), list(world.lights)
    _lay_ground(world, look, frames, shape)
    if look.classic:
        _dress_as_classic(world, camera, look, frames, shape)
    else:
        # Only our own format holds a whole picture; other files' lights and modes were set for other programs.
        _dress_for_studio(world, camera, look, frames, shape, native=source.suffix.lower() == ".3dt")
    world.exposure *= look.exposure
    if look.shadows is not None:
        for light in own_lights if look.shadows else world.lights:
            light.shadows = look.shadows


def has_free_background(world: TWorld, look: Look) -> bool:
    """Tell whether neither the file nor the user has chosen a background."""
    return look.background is None and world.background == TWorld().background and world.backdrop is None


def _lay_ground(world: TWorld, look: Look, frames: Sequence[float], shape: Shape) -> None:
    if (wanted := look.ground) is None:
        is_on_show = look.camera is None and world.backdrop is None and not look.classic
        wanted = world.ground is not None or (is_on_show and shape.flat_axis is None and has_faces(world))
    world.ground = (world.ground or Ground(lowest_level(world, frames), opacity=_GROUND_OPACITY)) if wanted else None


def _dress_for_studio(
    world: TWorld, camera: TCamera, look: Look, frames: Sequence[float], shape: Shape, native: bool
) -> None:
    if look.background_blur is not None:
        shown = environment_for(world, camera, look, shape, studio_by_default=True)
        world.background = shown and shown.replace(blur=look.background_blur)
    elif look.background is not None:
        world.background = look.background
    if look.environment is not None and look.lights == "auto" and world.environment is not None:
        world.lights = []  # they went with the environment that is replaced
        world.default_lights = True
    if composed := light_as_composed(world, camera, look, frames, shape, native):
        world.environment = environment_for(world, camera, look, shape, studio_by_default=False)
        if look.environment not in (None, "none"):
            make_physical(world, keeps_gouraud=native)
        if world.ground is not None and not look.shadows and not any(light.shadows for light in world.lights):
            world.lights.append(studio.shadow_only(studio.key_light(camera, shape)))
    else:
        light_in_studio(world, camera, look, frames, shape, native)
    if not has_free_background(world, look):
        return
    if composed and look.camera is not None:  # such a view was composed against black
        world.background = proofs.DUSK
    else:
        world.background = PAPER
        ink_lines(world)


def _dress_as_classic(world: TWorld, camera: TCamera, look: Look, frames: Sequence[float], shape: Shape) -> None:
    framed = look.camera is None
    if look.lights == "studio" or (look.lights == "auto" and proofs.too_dark(world, camera, frames, framed)):
        proofs.light_with_rig(world)
    if look.shadows and world.default_lights and not world.lights:  # the rig has no flag for them
        world.lights = [studio.key_light(camera, shape), *studio.fill_lights(camera)]
    if has_free_background(world, look):
        world.background = proofs.best_background(world, camera, frames, framed)
    elif look.background is not None:
        world.background = look.background
