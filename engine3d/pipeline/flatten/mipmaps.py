"""Textures laid out for sampling.

Row 0 is the bottom. Each level has a border of one texel, filled as the texture wraps, so that the four texels round
any point are two pairs in memory.
"""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from engine3d.jit.memory import address_of
from engine3d.maths.arrays import Bytes
from engine3d.pipeline.layout import MIP_LEVEL
from engine3d.scene.texture import WRAPS, Texture

_LARGEST_SIDE = 16384  # keeps a texel's index within 32 bits


@dataclass(frozen=True)
class Mipmaps:
    """A texture's levels, and the `TEXTURE` struct that refers to them."""

    arrays: list[NDArray[Any]]
    fields: tuple[Any, ...]


_made: WeakKeyDictionary[Texture, Mipmaps] = WeakKeyDictionary()


def mipmaps_of(texture: Texture) -> Mipmaps:
    """Return a texture's levels, which are made once and live as long as it does."""
    if texture not in _made:
        _made.setdefault(texture, _build(texture))  # another thread may be drawing with its own by now
    return _made[texture]


def _build(texture: Texture) -> Mipmaps:
    width, height = (min(side, _LARGEST_SIDE) for side in texture.size)
    image, images, rows = texture.to_image(), [], []
    for level in range(1 if texture.filter == "nearest" else max(width, height).bit_length()):
        size = max(width >> level, 1), max(height >> level, 1)
        image = image.resize(size, Image.Resampling.BOX)  # weighs colours by alpha, so cut-outs get no fringe
        pixels = np.asarray(image.convert("RGBA"))[::-1]
        images.append(np.pad(pixels, ((1, 1), (1, 1), (0, 0)), "wrap" if texture.wrap == "repeat" else "edge"))
        if texture.has_alpha:
            _bleed(images[-1])
        rows.append((address_of(images[-1].view(np.int32)), size[0] + 2, *size))
    levels = np.array(rows, MIP_LEVEL)
    fields = address_of(levels), width, height, len(levels) - 1, texture.filter == "nearest", WRAPS.index(texture.wrap)
    return Mipmaps([levels, *images], fields)


def _bleed(pixels: Bytes) -> None:
    """Give clear texels the colour of a neighbour that shows: filtering mixes theirs in, and it is often black."""
    shows = pixels[..., 3] > 0
    for colors, known in ((pixels[..., :3], shows), (pixels[..., :3].swapaxes(0, 1), shows.T)):
        for to, source in ((np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:])):
            takes = known[source] & ~known[to]
            colors[to][takes] = colors[source][takes]
            known[to] |= takes
