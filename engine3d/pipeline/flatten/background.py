"""Backgrounds laid out for drawing."""

from weakref import WeakKeyDictionary

import numpy as np

from engine3d.maths.arrays import Bytes, Ints
from engine3d.scene.background import Background, Gradient
from engine3d.scene.environment import Environment
from engine3d.scene.projection import Projection
from engine3d.scene.texture import Texture

_NO_IMAGE = np.empty((0, 0), np.int32)
BLACK, WHITE = (0, _NO_IMAGE), (0xFFFFFF, _NO_IMAGE)
"""As `packed_background` gives them."""

_last_made: WeakKeyDictionary[Gradient | Texture, Ints] = WeakKeyDictionary()


def packed_background(background: Background, lens: Projection, tone: dict[str, float]) -> tuple[int, Ints]:
    """Return one packed colour, or an image of them if that is not enough. Their alpha is 0: nothing covers them."""
    if isinstance(background, Environment):
        from engine3d.pipeline.flatten.environment_background import environment_image

        return 0, environment_image(background, lens, tone)
    if not isinstance(background, Gradient | Texture):
        red, green, blue = (int(part * 255 + 0.5) for part in background or (0, 0, 0))
        return red | green << 8 | blue << 16, _NO_IMAGE
    image, size = _last_made.get(background), lens.size
    if image is None or image.shape != size[::-1]:
        pixels = np.zeros((size[1], size[0], 4), np.uint8)
        pixels[..., :3] = _stretched(background, size)
        image = _last_made[background] = pixels.view(np.int32)[..., 0]
    return 0, image


def _stretched(background: Gradient | Texture, size: tuple[int, int]) -> Bytes:
    if isinstance(background, Texture):
        return np.asarray(background.to_image().convert("RGB").resize(size))
    heights = 1 - (np.arange(size[1]) + 0.5) / size[1]
    stops = zip(background.bottom, background.middle, background.top, strict=True)
    rows = np.stack([np.interp(heights, (0, background.midpoint, 1), part) for part in stops], axis=-1)
    return np.asarray(np.rint(rows[:, None] * 255), np.uint8)
