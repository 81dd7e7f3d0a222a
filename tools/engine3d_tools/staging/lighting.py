"""Deciding what lights a model: its file's lights, the studio's, or both."""

import numpy as np

from engine3d import DirectionalLight, Environment, TWorld
from engine3d_tools.staging import studio
from engine3d_tools.staging.finishes import has_physical_surfaces, is_lit_cloud, make_physical
from engine3d_tools.staging.glare import dim
from engine3d_tools.staging.proofs import light_with_rig, too_dark
from engine3d_tools.staging.setting import let_light_in, unseen_shells
from engine3d_tools.staging.shoot import Shoot
from engine3d_tools.staging.traced_light import cast_shadows, has_glow, is_in_a_glowing_room, light_by_glow

# The strength that a file's lights are dimmed to, and that above which they are, in the light that makes white.
_CLASSIC_IN_STUDIO = 0.3, 0.3  # they were set to do all the work
_PHYSICAL_IN_STUDIO = 0.7, 1.5
_ALONE = 1.2, 10.0


def light(shoot: Shoot) -> bool:
    """Light a world, and tell whether that is as its file composed it."""
    world, look = shoot.world, shoot.look
    if look.trace and look.lights == "file" and not _has_own_light(shoot) and has_glow(world):
        world.default_lights = False
    if look.lights == "file" and _has_own_light(shoot):
        _keep_own_light(shoot)
        return True
    if look.lights == "auto" and _is_composed(shoot):
        if world.environment is not None or _shows_the_model(shoot):
            _keep_own_light(shoot)
            return True
        world.lights, world.exposure = [], 1
    elif look.lights == "studio" or world.environment is not None:  # they went with an environment that is replaced
        world.lights = []
    elif look.trace and look.environment in (None, "none") and is_in_a_glowing_room(shoot):
        cast_shadows(shoot)
        if light_by_glow(shoot):
            return True
    _light_in_studio(shoot)
    return False


def light_as_classic(shoot: Shoot) -> None:
    """Keep the file's lights, or use those that follow the camera."""
    if shoot.look.lights == "studio" or (shoot.look.lights == "auto" and not _shows_the_model(shoot)):
        light_with_rig(shoot.world)


def environment_for(shoot: Shoot, default: str) -> Environment | None:
    """Return the environment that the look asks for, or else the world's own, or else the one named."""
    chosen, turn = shoot.look.environment or shoot.world.environment or default, shoot.look.environment_rotation
    if isinstance(chosen, Environment):
        return chosen.replace(rotation=chosen.rotation + turn)
    return studio.surroundings(shoot.camera, shoot.shape, turn) if chosen == "studio" else None


def needs_fills(world: TWorld) -> bool:
    """Tell whether anything would get no light from an environment, even if it were traced."""
    return world.environment is None or _has_lit_clouds(world)


def _has_lit_clouds(world: TWorld) -> bool:
    return any(map(is_lit_cloud, world.objects))


def _has_own_light(shoot: Shoot) -> bool:
    return bool(shoot.world.lights) or not shoot.world.default_lights


def _is_composed(shoot: Shoot) -> bool:
    """Tell whether a file's lights were set to be all the light of this view. A glTF's count on an environment."""
    if shoot.look.environment not in (None, "none") or not _has_own_light(shoot):
        return False
    return shoot.is_native or not (shoot.is_framed or shoot.world.default_lights)


def _shows_the_model(shoot: Shoot) -> bool:
    """Tell whether the file's lights do, once any glare is taken off them."""
    dim(shoot, *_ALONE)
    may_be_dim, traced = shoot.look.camera is not None, bool(shoot.look.trace)
    return not too_dark(shoot.world, shoot.camera, shoot.frames, may_be_dim, traced)


def _keep_own_light(shoot: Shoot) -> None:
    world, look = shoot.world, shoot.look
    world.environment = environment_for(shoot, default="none")
    if look.environment not in (None, "none"):
        make_physical(world, keeps_gouraud=shoot.is_native)
    cast_shadows(shoot)
    if world.ground is not None and look.shadows is None and not any(each.shadows for each in world.lights):
        world.lights.append(studio.shadow_only(studio.key_light(shoot.camera, shoot.shape)))


def _light_in_studio(shoot: Shoot) -> None:
    """Draw in `pbr` what can be, under an environment and a key light. The file's lights join them."""
    world = shoot.world
    dim(shoot, *(_PHYSICAL_IN_STUDIO if has_physical_surfaces(world) else _CLASSIC_IN_STUDIO))
    make_physical(world, keeps_gouraud=shoot.is_native)
    let_light_in(world, shoot.view.setting)
    if shoot.look.trace:
        let_light_in(world, unseen_shells(world, shoot.camera, shoot.frames[0]))
    if world.ground is None:  # on which hard shadows from all sides would spoil the key light's
        cast_shadows(shoot)
    environment, keys = _with_key(shoot, environment_for(shoot, default="studio"))
    world.environment = environment
    fills = studio.fill_lights(shoot.camera) if needs_fills(world) else []
    if (shoot.is_steered or shoot.view.setting) and (environment is None or environment.panorama is None):
        fills.append(studio.floor_light(shoot.camera))
    world.lights = [*keys, *fills, *world.lights]
    world.ambient = np.maximum(world.ambient if shoot.is_native else 0, studio.AMBIENT)


def _with_key(shoot: Shoot, environment: Environment | None) -> tuple[Environment | None, list[DirectionalLight]]:
    """Return the environment to use, and the light that casts the shadow, if it takes one."""
    look = shoot.look
    if environment is None or environment.panorama is None:
        return environment, [studio.key_light(shoot.camera, shoot.shape, look.environment_rotation)]
    from engine3d_tools.staging.sun import parted

    rest, sun = parted(environment, environment.panorama)
    if not look.trace or look.shadows is False or _has_lit_clouds(shoot.world):
        return rest, [sun]
    # The tracer finds the sun where it is, and mirrors show it. But on the ground the sky's shadow stays close by.
    return environment, [studio.shadow_only(sun)] if shoot.world.ground else []
