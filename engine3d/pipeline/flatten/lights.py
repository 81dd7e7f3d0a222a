"""Lights laid out for shading."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d import checks
from engine3d.maths.arrays import Vector
from engine3d.pipeline.layout import LIGHT
from engine3d.scene.lights import DirectionalLight, Light, PointLight, SpotLight
from engine3d.scene.projection import Projection
from engine3d.scene.world import TWorld

# A key light from the upper left, a cool fill from the right and a little from below: (right, down, forward), colour.
_DEFAULT_RIG = (
    ((-0.45, -0.65, -0.61), (0.66, 0.64, 0.6)),
    ((0.75, -0.05, -0.66), (0.24, 0.26, 0.3)),
    ((-0.1, 0.9, -0.42), (0.1, 0.1, 0.1)),
)
_NO_CONE, _NO_FADE = ((0, 0, 0), -2, 1), (3e38, 1)


def light_table(world: TWorld, frame: float, lens: Projection) -> tuple[NDArray[Any], int]:
    """Return a `LIGHT` for each light that shines at `frame`, and how many of them, at the start, are directional."""
    if world.default_lights and not world.lights:
        rig = [(color, _unit(np.dot(towards, lens.axes)), *_NO_CONE, *_NO_FADE) for towards, color in _DEFAULT_RIG]
        return _table(*rig), len(rig)
    parallel, local = [], []
    for given in world.lights:
        checks.named("each of a world's lights", checks.instance_of(Light), given)
        light = given.at(frame) if given.path or given.anchors() else given
        color = tuple([part * min(max(light.intensity, -1e30), 1e30) for part in light.color])
        if light.visible and isinstance(light, DirectionalLight):
            parallel.append((color, _unit([-part for part in light.direction]), *_NO_CONE, *_NO_FADE))
        elif light.visible and isinstance(light, PointLight):
            local.append((color, tuple(np.subtract(light.position, lens.eye)), *_cone(light), *_fade(light)))
    return _table(*parallel, *local), len(parallel)


@lru_cache(maxsize=8)  # lights seldom change, and numpy is slow to fill structs
def _table(*rows: tuple[Any, ...]) -> NDArray[Any]:
    with np.errstate(over="ignore"):  # a distance that float32 cannot hold becomes infinite
        return np.array(list(rows), LIGHT)


def _unit(vector: Vector) -> tuple[float, ...]:
    length = math.hypot(*vector) or 1
    return tuple([part / length for part in vector])


def _cone(light: PointLight) -> tuple[Any, ...]:
    if not isinstance(light, SpotLight):
        return _NO_CONE
    inner, outer = (math.cos(math.radians(angle) / 2) for angle in (light.hotspot, light.falloff))
    return _unit(np.subtract(light.target, light.position)), outer, 1 / max(inner - outer, 1e-7)


def _fade(light: PointLight) -> tuple[float, float]:
    if light.fade is None:
        return _NO_FADE
    start, end = light.fade
    return end, 1 / max(end - start, 1e-30)
