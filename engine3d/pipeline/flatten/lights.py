"""Lights laid out for shading."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine3d import checks
from engine3d.jit.instances import Instance, table
from engine3d.maths.arrays import Vec3, Vector
from engine3d.maths.srgb import linear_from_srgb
from engine3d.pipeline.layout.context import LIGHT
from engine3d.scene.lights import DirectionalLight, Light, PointLight, SpotLight
from engine3d.scene.projection import Projection
from engine3d.scene.world import TWorld

# A key light from the upper left, a cool fill from the right and a little from below: (right, down, forward), colour.
_DEFAULT_RIG = (
    ((-0.45, -0.65, -0.61), (0.66, 0.64, 0.6)),
    ((0.75, -0.05, -0.66), (0.24, 0.26, 0.3)),
    ((-0.1, 0.9, -0.42), (0.1, 0.1, 0.1)),
)
_KEY_RADIANCE, _KEY_SOFTNESS = 0.45, 4.0
_NO_CONE = {"axis": (0, 0, 0), "cone_edge": -2, "cone_slope": 1}
_NO_FADE = {"fade_end": 3e38, "fade_slope": 1}


class Source(NamedTuple):
    """All of a light that its shadow maps depend on, in world space."""

    position: Vec3 | None
    """None if it is directional."""
    direction: tuple[float, ...] | None
    """The unit vector that it shines along. None if it shines all round."""
    cone: float
    """The whole angle of a spot light, in degrees."""
    softness: float
    """The tangent of its radius."""


class Lights(NamedTuple):
    """The lights that shine in a picture."""

    rows: NDArray[Any]
    """A `LIGHT` for each, still without shadow maps."""
    directional: int
    """How many of them, at the start, are directional."""
    casting: dict[int, Source]
    """Those that cast shadows, by their rows."""


def is_lit_by_default(world: TWorld) -> bool:
    """Tell whether the rig that follows the camera lights a world."""
    return world.default_lights and not world.lights


def lights_of(world: TWorld, frame: float, lens: Projection, shadows: bool | None) -> Lights:
    """Return the lights that shine at `frame`. Unless `shadows` is None, it overrules their own flags."""
    if is_lit_by_default(world):
        return _rig(lens.axes, bool(shadows), world.environment is None)
    parallel: list[Light] = []
    local: list[Light] = []
    for given in world.lights:
        checks.named("each of a world's lights", checks.instance_of(Light), given)
        light = given.at(frame) if given.path or given.anchors() else given
        if light.visible and isinstance(light, DirectionalLight | PointLight):
            (local if isinstance(light, PointLight) else parallel).append(light)
    lights = parallel + local
    casting = {
        row: _source(light) for row, light in enumerate(lights) if (light.shadows if shadows is None else shadows)
    }
    return Lights(table(LIGHT, [_row(light, lens) for light in lights]), len(parallel), casting)


@lru_cache(maxsize=8)
def _rig(axes: tuple[Vec3, ...], casts: bool, lights_pbr: bool) -> Lights:
    """For `pbr` the studio is the fill, so only the key shines on it; and not even that under a world's environment."""
    (key, key_color), *fills = [(_unit(np.dot(towards, axes)), color) for towards, color in _DEFAULT_RIG]
    softness, radiance = math.tan(math.radians(_KEY_SOFTNESS)), [_KEY_RADIANCE * lights_pbr] * 3
    rows = [Instance(LIGHT, color=key_color, radiance=radiance, vector=key, softness=softness)]
    rows += [Instance(LIGHT, color=color, vector=vector) for vector, color in fills]
    return Lights(
        table(LIGHT, rows), len(rows), {0: Source(None, _unit(np.negative(key)), 0, softness)} if casts else {}
    )


def _row(light: Light, lens: Projection) -> Instance:
    if isinstance(light, DirectionalLight):
        return _light(light.color, light.intensity, light.softness, vector=_unit([-part for part in light.direction]))
    assert isinstance(light, PointLight)
    fields = {"vector": tuple(np.subtract(light.position, lens.eye)), **_cone(light), **_fade(light)}
    return _light(
        light.color, light.intensity, light.softness, is_local=1, inverse_square=light.inverse_square, **fields
    )


@lru_cache(maxsize=64)  # lights seldom change
def _light(color: Vec3, intensity: float, softness: float, **fields: Any) -> Instance:
    intensity, radius = min(max(intensity, -1e30), 1e30), math.tan(math.radians(softness))
    shown, radiance = [part * intensity for part in color], linear_from_srgb(color) * intensity
    return Instance(LIGHT, color=shown, radiance=radiance, softness=radius, **fields)


def _source(light: Light) -> Source:
    softness = math.tan(math.radians(light.softness))
    if isinstance(light, DirectionalLight):
        return Source(None, _unit(light.direction), 0, softness)
    if isinstance(light, SpotLight) and light.target != light.position:
        return Source(light.position, _unit(np.subtract(light.target, light.position)), light.falloff, softness)
    assert isinstance(light, PointLight)
    return Source(light.position, None, 0, softness)


def _unit(vector: Vector) -> tuple[float, ...]:
    length = math.hypot(*vector) or 1
    return tuple([part / length for part in vector])


def _cone(light: PointLight) -> dict[str, Any]:
    if not isinstance(light, SpotLight):
        return _NO_CONE
    inner, outer = (math.cos(math.radians(angle) / 2) for angle in (light.hotspot, light.falloff))
    axis = _unit(np.subtract(light.target, light.position))
    return {"axis": axis, "cone_edge": outer, "cone_slope": 1 / max(inner - outer, 1e-7)}


def _fade(light: PointLight) -> dict[str, Any]:
    if light.fade is None:
        return _NO_FADE
    start, end = light.fade
    return {"fade_end": end, "fade_slope": 1 / max(end - start, 1e-30)}
