"""Textures laid out for sampling.

Row 0 is the bottom. Each level has a border of one texel, filled as the texture wraps, so that the four texels round
any point are two pairs in memory.
"""

import zlib
from collections.abc import Iterator
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from engine3d.jit.instances import Instance, table
from engine3d.maths.arrays import Bytes
from engine3d.pipeline.layout.scene import MIP_LEVEL
from engine3d.scene.texture import WRAPS, Texture

_LARGEST_SIDE = 16384  # keeps a texel's index within 32 bits


class Mipmaps:
    """A texture's levels, and the fields of the `TEXTURE` that refers to them."""

    def __init__(self, texture: Texture) -> None:
        # A level of the texture's own size is copied last, when the images that were scaled down are gone.
        self._texels = [_bordered(pixels, texture) for pixels in _scaled_levels(texture)]
        if max(texture.size) <= _LARGEST_SIDE:
            self._texels.insert(0, _bordered(texture.pixels, texture))
        sizes = [{"width": each.shape[1] - 2, "height": each.shape[0] - 2} for each in self._texels]
        levels = [
            Instance(MIP_LEVEL, texels=texels.view(np.int32), stride=texels.shape[1], **size)
            for texels, size in zip(self._texels, sizes, strict=True)
        ]
        self._sampling = {"nearest": texture.filter == "nearest", "wrap": WRAPS.index(texture.wrap)}
        self.fields = {"levels": table(MIP_LEVEL, levels), "last_level": len(levels) - 1} | sizes[0] | self._sampling

    @cached_property
    def fingerprint(self) -> int:
        """A checksum of all that sampling depends on."""
        return zlib.crc32(self._texels[0].data, zlib.crc32(repr(self._sampling).encode()))


_made: WeakKeyDictionary[Texture, Mipmaps] = WeakKeyDictionary()


def mipmaps_of(texture: Texture) -> Mipmaps:
    """Return a texture's levels, which are made once and live as long as it does."""
    if texture not in _made:
        _made.setdefault(texture, Mipmaps(texture))  # another thread may be drawing with its own by now
    return _made[texture]


def _scaled_levels(texture: Texture) -> Iterator[Bytes]:
    width, height = (min(side, _LARGEST_SIDE) for side in texture.size)
    image = Image.fromarray(texture.pixels) if texture.has_alpha else texture.to_image()
    count = 1 if texture.filter == "nearest" else max(width, height).bit_length()
    for level in range(image.size == (width, height), count):
        size = max(width >> level, 1), max(height >> level, 1)
        image = image.resize(size, Image.Resampling.BOX)  # weighs colours by alpha, so cut-outs get no fringe
        yield np.asarray(image.convert("RGBA"))


def _bordered(pixels: Bytes, texture: Texture) -> Bytes:
    texels = np.pad(pixels[::-1], ((1, 1), (1, 1), (0, 0)), "wrap" if texture.wrap == "repeat" else "edge")
    if texture.has_alpha:
        _bleed(texels)
    return texels


def _bleed(pixels: Bytes) -> None:
    """Give clear texels the colour of a neighbour that shows: filtering mixes theirs in, and it is often black."""
    shows = pixels[..., 3] > 0
    for colors, known in ((pixels[..., :3], shows), (pixels[..., :3].swapaxes(0, 1), shows.T)):
        for to, source in ((np.s_[1:], np.s_[:-1]), (np.s_[:-1], np.s_[1:])):
            takes = known[source] & ~known[to]
            colors[to][takes] = colors[source][takes]
            known[to] |= takes
