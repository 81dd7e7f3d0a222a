"""Textures laid out for sampling.

Row 0 is the bottom. Each level has a border of one texel, filled as the texture wraps, so that the four texels round
any point are two pairs in memory. The levels lie one above another, all as wide as the first, each starting at a row
that the sampler can work out without a table.
"""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from engine3d.jit.memory import address_of
from engine3d.maths.arrays import Bytes
from engine3d.scene.texture import WRAPS, Texture

_LARGEST_SIDE = 16384  # keeps a texel's index within 32 bits


@dataclass(frozen=True)
class Mipmaps:
    """A texture's levels, and the `TEXTURE` struct that refers to them."""

    texels: Bytes
    fields: tuple[Any, ...]


_made: WeakKeyDictionary[Texture, Mipmaps] = WeakKeyDictionary()


def mipmaps_of(texture: Texture) -> Mipmaps:
    """Return a texture's levels, which are made once and live as long as it does."""
    if texture not in _made:
        _made[texture] = _build(texture)
    return _made[texture]


def _build(texture: Texture) -> Mipmaps:
    width, height = (min(side, _LARGEST_SIDE) for side in texture.size)
    levels = 1 if texture.filter == "nearest" else max(width, height).bit_length()
    texels = np.zeros((2 * height + 3 * levels, width + 2, 4), np.uint8)
    image = texture.to_image()
    for level in range(levels):
        size = max(width >> level, 1), max(height >> level, 1)
        image = image.resize(size, Image.Resampling.BOX)  # weighs colours by alpha, so cut-outs get no fringe
        pixels = np.asarray(image.convert("RGBA"))[::-1]
        bordered = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), "wrap" if texture.wrap == "repeat" else "edge")
        if texture.has_alpha:
            _bleed(bordered)
        first_row = 2 * (height - (height >> level)) + 3 * level
        texels[first_row : first_row + size[1] + 2, : size[0] + 2] = bordered
    span = address_of(texels.view(np.int32))
    return Mipmaps(texels, (span, width, height, levels - 1, texture.filter == "nearest", WRAPS.index(texture.wrap)))


def _bleed(pixels: Bytes) -> None:
    """Give clear texels the colour of a neighbour that shows: filtering mixes theirs in, and it is often black."""
    shows = pixels[..., 3] > 0
    for colors, known in ((pixels[..., :3], shows), (pixels[..., :3].swapaxes(0, 1), shows.T)):
        for to, source in ((np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:])):
            takes = known[source] & ~known[to]
            colors[to][takes] = colors[source][takes]
            known[to] |= takes
