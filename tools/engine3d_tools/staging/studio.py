"""The studio's lights. They are placed for the first view and then stay, so that a shadow map serves many frames."""

import math

from engine3d import DirectionalLight, Environment, TCamera
from engine3d.maths.aiming import orbit_axes
from engine3d.maths.arrays import Floats
from engine3d_tools.staging.shape import Shape

AMBIENT = 0.36
"""What the studio's walls are to the modes that see no environment."""
FROM_BELOW = -10.0
"""The elevation below which undersides fill much of a view."""

_SOFTNESS = 6.0
_BEST_AZIMUTH = 20.0  # from here, the built-in studio's main soft box is where our key light is
_KEY = -55.0, 56.0  # degrees to the side, and up
_KEY_IN_A_NARROW_PICTURE = -40.0, 66.0  # there is no room for a shadow beside the model
_NARROW = 1.25  # width over height
_RAKING_ON_THE_LEVEL, _BESIDE_RAKING = 0.4, 0.68
_KEY_IN_A_SCENE, _ROUND_A_SCENE = 0.5, 0.85  # on a real floor, a shadow is only as dark as the key is strong
_UNSEEN = 1e-4


def surroundings(camera: TCamera, shape: Shape, rotation: float) -> Environment:
    """Return the built-in studio, turned to face a camera and then by `rotation`."""
    intensity = _BESIDE_RAKING if shape.is_relief else _ROUND_A_SCENE if shape.is_scene else 1
    return Environment(intensity=intensity, rotation=camera.azimuth - _BEST_AZIMUTH + rotation)


def key_light(camera: TCamera, shape: Shape, rotation: float = 0.0) -> DirectionalLight:
    """Return the light that casts the shadow: from the viewer's left, and high, so that the shadow stays near."""
    width, height = camera.size
    (side, elevation), intensity = _KEY_IN_A_NARROW_PICTURE if width < _NARROW * height else _KEY, 0.4
    if shape.flat_axis in (0, 1):
        side, elevation = -25.0, 30.0
    elif shape.is_relief:  # relief shows only in a raking light, and the gentler it is, the lower that must be
        side, elevation = -100.0, min(12 + 150 * shape.steepness, 32)
        intensity = _RAKING_ON_THE_LEVEL / math.sin(math.radians(elevation))
    if shape.is_scene:
        intensity = _KEY_IN_A_SCENE
    elif camera.elevation < FROM_BELOW:  # the studio's floor gives little light
        elevation, intensity = -min(elevation, 45.0), 0.65
    direction = _coming_from(camera.azimuth + side + rotation, elevation)
    return DirectionalLight(direction, intensity=intensity, shadows=True, softness=_SOFTNESS, name="key")


def fill_lights(camera: TCamera) -> list[DirectionalLight]:
    """Return lights that give shape to the sides which the key misses, for the modes that see no environment."""
    return [
        DirectionalLight(_coming_from(camera.azimuth + side, elevation), intensity=intensity, name="fill")
        for side, elevation, intensity in ((-15, 10, 0.25), (110, 5, 0.2), (215, -15, 0.25))
    ]


def floor_light(camera: TCamera) -> DirectionalLight:
    """Return a light for undersides, which the studio leaves dim."""
    return DirectionalLight(_coming_from(camera.azimuth + 60, -62), intensity=0.4, name="floor")


def shadow_only(light: DirectionalLight) -> DirectionalLight:
    """Return a light that is too weak to see. The ground shows its shadow all the same."""
    return light.replace(intensity=_UNSEEN)


def _coming_from(azimuth: float, elevation: float) -> Floats:
    forward: Floats = orbit_axes(azimuth, elevation)[2]
    return forward
