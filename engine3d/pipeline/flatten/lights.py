"""Lights laid out for shading."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d import checks
from engine3d.jit.instances import Instance, table
from engine3d.maths.arrays import Vector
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
_NO_CONE = {"axis": (0, 0, 0), "cone_edge": -2, "cone_slope": 1}
_NO_FADE = {"fade_end": 3e38, "fade_slope": 1}


def light_table(world: TWorld, frame: float, lens: Projection) -> tuple[NDArray[Any], int]:
    """Return a `LIGHT` for each light that shines at `frame`, and how many of them, at the start, are directional."""
    if world.default_lights and not world.lights:
        rig = [_light(color=color, vector=_unit(np.dot(towards, lens.axes))) for towards, color in _DEFAULT_RIG]
        return table(LIGHT, rig), len(rig)
    parallel, local = [], []
    for given in world.lights:
        checks.named("each of a world's lights", checks.instance_of(Light), given)
        light = given.at(frame) if given.path or given.anchors() else given
        color = tuple([part * min(max(light.intensity, -1e30), 1e30) for part in light.color])
        if light.visible and isinstance(light, DirectionalLight):
            parallel.append(_light(color=color, vector=_unit([-part for part in light.direction])))
        elif light.visible and isinstance(light, PointLight):
            offset = tuple(np.subtract(light.position, lens.eye))
            local.append(_light(color=color, vector=offset, **_cone(light), **_fade(light)))
    return table(LIGHT, parallel + local), len(parallel)


@lru_cache(maxsize=64)  # lights seldom change
def _light(**fields: Any) -> Instance:
    return Instance(LIGHT, **fields)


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
