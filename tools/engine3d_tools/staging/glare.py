"""Turning down lights that would burn a picture out."""

from dataclasses import replace

from engine3d import PointLight, TPath
from engine3d.scene.lights import Light, squared_distance
from engine3d_tools.staging.shape import Shape, spread
from engine3d_tools.staging.shoot import Shoot


def dim(shoot: Shoot, to: float, above: float) -> None:
    """If the lights add up to more than `above` times the light that makes white, bring them down `to` so many.

    They keep their balance. Less exposure would do that as well, but would put the environment out.
    """
    world, shape = shoot.world, shoot.shape
    sums = [sum(_falling(light.at(frame), shape) for light in world.lights) for frame in spread(shoot.frames)]
    if (strength := world.exposure * max(sums, default=0)) > above:
        for light in world.lights:
            _scale(light, to / strength)


def _falling(light: Light, shape: Shape) -> float:
    strength = max(light.intensity, 0) * max(light.color) * light.visible
    if not (isinstance(light, PointLight) and light.inverse_square):
        return strength
    return strength / squared_distance(light, shape.low, shape.high)


def _scale(light: Light, share: float) -> None:
    light.intensity *= share
    if light.path is not None and (keys := light.path.tracks.get("intensity")) is not None:
        light.path = TPath.from_tracks({**light.path.tracks, "intensity": replace(keys, values=keys.values * share)})
