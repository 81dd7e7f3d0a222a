"""Textures laid out for sampling.

Row 0 is the bottom. Each level has a border of one texel, filled as the texture wraps, so that the four texels round
any point are two pairs in memory.
"""

import hashlib
import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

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
    """An image's levels, and the fields of a `TEXTURE` that refer to them."""

    def __init__(self, texture: Texture, is_cut_out: bool) -> None:
        self._texels = list(_levels(texture, is_cut_out))
        sizes = [{"width": each.shape[1] - 2, "height": each.shape[0] - 2} for each in self._texels]
        levels = [
            Instance(MIP_LEVEL, texels=texels.view(np.int32), stride=texels.shape[1], **size)
            for texels, size in zip(self._texels, sizes, strict=True)
        ]
        self.fields = {"levels": table(MIP_LEVEL, levels), "last_level": len(levels) - 1} | sizes[0]

    @cached_property
    def fingerprint(self) -> int:
        """A checksum of the texels."""
        return zlib.crc32(self._texels[0].data)


class Sampler:
    """A texture as kernels read it. The memory that its `fields` refer to lives as long as it or the image does."""

    def __init__(self, texture: Texture, alpha_counts: bool = True) -> None:
        """Unless `alpha_counts`, the alpha is data or junk, and the colours under it are kept."""
        is_cut_out = alpha_counts and texture.has_alpha
        if (key := (Mipmaps, texture.wrap, texture.filter, is_cut_out)) not in texture.cache:
            texture.cache.setdefault(key, Mipmaps(texture, is_cut_out))  # another thread may be using its own by now
        self._mipmaps: Mipmaps = texture.cache[key]
        self._settings = {
            "nearest": texture.filter == "nearest",
            "wraps": [WRAPS.index(wrap) for wrap in texture.wraps],
            "uv_set": texture.uv_set,
            "is_transformed": texture.is_transformed,
            "transform": texture.transform.ravel().tolist() if texture.is_transformed else (1, 0, 0, 0, 1, 0),
        }
        placing = hashlib.blake2b(repr((texture.size, self._settings)).encode(), digest_size=7).digest()
        self._settings |= {"strength": texture.strength, "placing": 1 + int.from_bytes(placing)}
        self.fields = self._mipmaps.fields | self._settings

    @property
    def fingerprint(self) -> int:
        """A checksum of all that sampling depends on."""
        return zlib.crc32(repr(self._settings).encode(), self._mipmaps.fingerprint)


def _levels(texture: Texture, is_cut_out: bool) -> Iterator[Bytes]:
    width, height = texture.size
    source = _image(texture.pixels, top_left=0, row_step=width, width=width, height=height)
    width, height = min(width, _LARGEST_SIDE), min(height, _LARGEST_SIDE)
    job = Instance(MIPMAP_JOB, repeats=[wrap == "repeat" for wrap in texture.wraps], is_cut_out=is_cut_out)
    for _ in range(1 if texture.filter == "nearest" else max(width, height).bit_length()):
        texels, stride = np.empty((height + 2, width + 2, 4), np.uint8), width + 2
        level = _image(texels, top_left=height * stride + 1, row_step=-stride, width=width, height=height)
        rows = _TEXELS_IN_A_TASK // stride
        count = -(-len(texels) // rows)
        for bleeds in range(1 + is_cut_out):
            job.fill(source=source, level=level, rows_in_a_task=rows, bleeds=bleeds)
            run_tasks("mipmap", job, count, source["width"] * source["height"] * _FOR_A_TEXEL)
        yield texels
        source, width, height = level, max(width >> 1, 1), max(height >> 1, 1)


def _image(texels: Bytes, **fields: int) -> dict[str, Any]:
    return {"texels": texels.view(np.int32), **fields}
