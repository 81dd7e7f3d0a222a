"""The texture of an effect that is given none."""

from functools import cache

import numpy as np

from engine3d.scene.texture import Texture

_PALETTE = ((0.07, 0.05, 0.25), (0.4, 0.1, 0.5), (0.9, 0.3, 0.3), (1.0, 0.7, 0.25), (1.0, 0.97, 0.8))


@cache
def generated_texture() -> Texture:
    """Return 256 × 256 bevelled tiles, coloured by a plasma. It repeats without a seam."""
    u, v = np.meshgrid(*[(np.arange(256) + 0.5) * (2 * np.pi / 256)] * 2)
    plasma = np.sin(u + np.sin(2 * v)) + np.sin(v + 1.5 * np.cos(u)) + 0.5 * np.sin(3 * u - 2 * v)
    stops = np.linspace(plasma.min(), plasma.max(), len(_PALETTE))
    colors = np.stack([np.interp(plasma, stops, part) for part in zip(*_PALETTE, strict=True)], axis=-1)
    across, along = np.sin(2 * u), np.sin(2 * v)
    bevel = np.clip(6 * np.minimum(np.abs(across), np.abs(along)), 0.25, 1)
    return Texture(colors * (bevel * np.where(across * along > 0, 1.0, 0.75))[..., None], name="tiles")
