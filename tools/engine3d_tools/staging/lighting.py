"""Deciding what lights a model: its file's lights, the studio's, or both."""

import math
from collections.abc import Sequence
from dataclasses import replace

from engine3d import DirectionalLight, Environment, PointLight, TCamera, TPath, TWorld
from engine3d.scene.lights import Light
from engine3d_tools.staging import studio
from engine3d_tools.staging.finishes import has_classic_surfaces, has_physical_surfaces, make_physical
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.proofs import too_dark
from engine3d_tools.staging.shape import Shape, spread

# The most that a file's lights may add, as multiples of the light that makes white. Classic ones were set to do all
# the work, and physical ones to go with an environment.
_MOST_CLASSIC, _MOST_PHYSICAL, _MOST_ALONE = 0.3, 1.5, 10.0


def light_as_composed(
    world: TWorld, camera: TCamera, look: Look, frames: Sequence[float], shape: Shape, native: bool
) -> bool:
    """Tell whether a file's lights were made for this view and do it justice. If they fail it, remove them."""
    has_lights, framed = bool(world.lights) or not world.default_lights, look.camera is None
    if look.lights == "file":
        return has_lights
    if look.lights == "auto":
        if not (has_lights and (native or not (framed or world.default_lights))):
            return False
        if world.environment is not None:
            return True
        if _strength(world, frames, shape) > _MOST_ALONE:
            _dim(world, frames, shape, _MOST_PHYSICAL)
        if not too_dark(world, camera, frames, framed):
            return True
    world.lights = []
    return False


def light_in_studio(
    world: TWorld, camera: TCamera, look: Look, frames: Sequence[float], shape: Shape, native: bool
) -> None:
    """Draw in `pbr` what can be, under an environment and a key light. The file's lights join them."""
    _dim(world, frames, shape, _MOST_PHYSICAL if has_physical_surfaces(world) else _MOST_CLASSIC)
    make_physical(world, keeps_gouraud=native)
    environment = environment_for(world, camera, look, shape, studio_by_default=True)
    if environment is not None and environment.panorama is not None:
        from engine3d_tools.staging.sun import parted

        environment, key = parted(environment, environment.panorama)
    else:
        key = studio.key_light(camera, shape, look.environment_rotation)
    fills: list[DirectionalLight] = (
        studio.fill_lights(camera) if environment is None or has_classic_surfaces(world) else []
    )
    world.environment, world.ambient = environment, studio.AMBIENT
    world.lights = [key, *fills, *world.lights]


def environment_for(
    world: TWorld, camera: TCamera, look: Look, shape: Shape, studio_by_default: bool
) -> Environment | None:
    """Return the environment that `look` asks for, or else the world's own."""
    chosen = look.environment or world.environment or ("studio" if studio_by_default else "none")
    if isinstance(chosen, Environment):
        return chosen.replace(rotation=chosen.rotation + look.environment_rotation)
    return studio.surroundings(camera, shape, look.environment_rotation) if chosen == "studio" else None


def _dim(world: TWorld, frames: Sequence[float], shape: Shape, most: float) -> None:
    """Turn the lights down, keeping their balance. Less exposure would put the environment out with them."""
    if (strength := _strength(world, frames, shape)) > most:
        for light in world.lights:
            _scale(light, most / strength)


def _scale(light: Light, share: float) -> None:
    light.intensity *= share
    if light.path is not None and (keys := light.path.tracks.get("intensity")) is not None:
        light.path = TPath.from_tracks({**light.path.tracks, "intensity": replace(keys, values=keys.values * share)})


def _strength(world: TWorld, frames: Sequence[float], shape: Shape) -> float:
    """Return about how many times the light that makes white falls on the model, at its brightest."""
    sums = (sum(_falling(light.at(frame), shape) for light in world.lights) for frame in spread(frames))
    return world.exposure * max(sums, default=0)


def _falling(light: Light, shape: Shape) -> float:
    strength = max(light.intensity, 0) * max(light.color) * light.visible
    if not isinstance(light, PointLight):
        return strength
    # A lamp among the model's parts shines on those round it.
    distance = max(math.dist(light.position, (shape.low + shape.high) / 2), math.dist(*shape) / 4) or 1.0
    return strength / (distance * distance) if light.inverse_square else strength
