"""Textures laid out for sampling.

Row 0 is the bottom. Each level has a border of one texel, filled as the texture wraps, so that the four texels round
any point are two pairs in memory.
"""

import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from engine3d.jit.instances import Instance, table
from engine3d.maths.arrays import Bytes
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout.mipmaps import MIPMAP_JOB
from engine3d.pipeline.layout.scene import MIP_LEVEL
from engine3d.scene.texture import WRAPS, Texture

_LARGEST_SIDE = 16384  # keeps a texel's index within 32 bits
_TEXELS_IN_A_TASK = 1 << 15
_FOR_A_TEXEL = 0.002  # microseconds


class Mipmaps:
    """A texture's levels, and the fields of the `TEXTURE` that refers to them."""

    def __init__(self, texture: Texture) -> None:
        self._texels = list(_levels(texture))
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


def _levels(texture: Texture) -> Iterator[Bytes]:
    width, height = texture.size
    source = _image(texture.pixels, top_left=0, row_step=width, width=width, height=height)
    width, height = min(width, _LARGEST_SIDE), min(height, _LARGEST_SIDE)
    job = Instance(MIPMAP_JOB, repeats=texture.wrap == "repeat")
    for _ in range(1 if texture.filter == "nearest" else max(width, height).bit_length()):
        texels, stride = np.empty((height + 2, width + 2, 4), np.uint8), width + 2
        level = _image(texels, top_left=height * stride + 1, row_step=-stride, width=width, height=height)
        rows = _TEXELS_IN_A_TASK // stride
        count = -(-len(texels) // rows)
        for bleeds in range(1 + texture.has_alpha):
            job.fill(source=source, level=level, rows_in_a_task=rows, bleeds=bleeds)
            run_tasks("mipmap", job, count, source["width"] * source["height"] * _FOR_A_TEXEL)
        yield texels
        source, width, height = level, max(width >> 1, 1), max(height >> 1, 1)


def _image(texels: Bytes, **fields: int) -> dict[str, Any]:
    return {"texels": texels.view(np.int32), **fields}
