"""What ink and paper are in one picture."""

from typing import Any

import numpy as np

from engine3d.maths.arrays import Vec3
from engine3d.pipeline.flatten.background import packed_background
from engine3d.pipeline.flatten.effect_pattern import generated_texture
from engine3d.scene.background import Background
from engine3d.scene.effect import Effect
from engine3d.scene.ink import is_light, prevailing_color
from engine3d.scene.projection import Projection


def paper_fields(
    background: Background, backdrop: Effect | None, lens: Projection, tone: dict[str, float]
) -> dict[str, Any]:
    """Return the fields of a `PAPER`. A transparent background counts as white."""
    if backdrop is not None:
        return _plain(_color_of(backdrop))
    if background is None or isinstance(background, tuple):
        return _plain(background or (1.0, 1.0, 1.0))
    _, image = packed_background(background, lens, tone)
    fields = _plain(prevailing_color(image[..., None].view(np.uint8)))
    return fields if lens.distortion else fields | {"image": image}


def _plain(color: Vec3) -> dict[str, Any]:
    return {"color": color, "ink": 0.0 if is_light(color) else 1.0}


def _color_of(backdrop: Effect) -> Vec3:
    """Return roughly what most of an effect looks like. With fog, about half of it is lost in that."""
    own = prevailing_color((backdrop.texture or generated_texture()).pixels)
    red, green, blue = own if backdrop.fog is None else np.add(own, backdrop.fog_color) / 2
    return red, green, blue
