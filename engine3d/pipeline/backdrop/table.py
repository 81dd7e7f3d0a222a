"""An effect laid out for drawing. What needs float64, because the eye may be far from the origin, is done here."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from engine3d.jit.instances import Instance
from engine3d.pipeline.flatten.effect_pattern import generated_texture
from engine3d.pipeline.flatten.mipmaps import Sampler
from engine3d.pipeline.layout.context import EFFECT
from engine3d.scene.effect import SHAPES, Effect
from engine3d.scene.projection import Projection
from engine3d.scene.texture import WRAPS

REPEAT = 256
"""The side of the texture in the classic formulas."""
PERIOD = 2
"""After this many repeats a texture is as it began, even if it is mirrored. It is also once round the tunnel."""

_LARGEST = 1e37


class Form(NamedTuple):
    """All that an effect's program is specialised for. Everything else about it is data."""

    shapes: tuple[str, ...]
    rippled: bool

    def __str__(self) -> str:
        return f"the {'rippled ' * self.rippled}{' and '.join(self.shapes)} effect"


def form_of(effect: Effect) -> Form:
    """Return which terms an effect's surface has."""
    shapes = tuple(effect.shares())
    return Form(shapes, effect.ripple > 0 and "tunnel" in shapes)


def all_forms() -> list[Form]:
    """Return every form that an effect can have."""
    effects = itertools.product(SHAPES, SHAPES, (0.0, 0.5))
    return [*{form_of(Effect(shape, blend_shape=other, ripple=ripple)): None for shape, other, ripple in effects}]


def effect_struct(effect: Effect, lens: Projection) -> Instance:
    """Return an `EFFECT`."""
    texture = effect.texture or generated_texture()
    # An endless surface has no edge to stop at.
    wraps = [WRAPS.index("repeat" if wrap == "clamp" else wrap) for wrap in texture.wraps]
    with np.errstate(all="ignore"):  # sizes that no float can hold give rays that meet nothing
        numbers = {name: np.clip(value, -_LARGEST, _LARGEST) for name, value in _numbers(effect, lens).items()}
    return Instance(EFFECT, texture=Sampler(texture).fields | {"wraps": wraps}, **numbers)


def _numbers(effect: Effect, lens: Projection) -> dict[str, Any]:
    shares = effect.shares()
    tunnel, sphere, planes, torus = (shares.get(shape, 0.0) for shape in ("tunnel", "sphere", "planes", "torus"))
    unit = np.float64(effect.height if planes == 1 else effect.radius)
    world_from_effect = effect.world_from_effect()[:3, :3] / effect.scale
    eye = np.subtract(lens.eye, effect.position) @ world_from_effect / effect.scale
    right, down, forward = np.array(lens.axes) @ world_from_effect
    flatness = planes and planes * (unit / effect.height) ** 2
    return {
        "eye": eye / unit,
        "right": right,
        "down": down,
        "forward": forward,
        "world_from_effect": world_from_effect.ravel(),
        "unit": unit * effect.scale,
        "near": lens.near / unit / effect.scale,
        "far": lens.far / unit / effect.scale,
        "weights": (tunnel + sphere, tunnel + sphere + torus + flatness, sphere),
        "ring_share": torus,
        "ring_radius": effect.ring_radius / unit,
        "ring_repeats": PERIOD * max(np.rint(math.tau * effect.ring_radius / (PERIOD * REPEAT)), 1),
        "ripple_share": tunnel,
        "ripple": effect.ripple,
        "ripple_rate": math.tau * unit / effect.ripple_length,
        "ripple_phase": math.tau * (eye[2] / effect.ripple_length % 1),
        "repeats": unit / REPEAT,
        "eye_repeats": eye / REPEAT % PERIOD,
        "second_share": [*shares.values()][-1],
        "fog_rate": unit / effect.fog if effect.fog else 0.0,
        "fog_color": effect.fog_color,
    }
