"""Textures put together from the channels of other images: a colour map with an opacity map, roughness with metal."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine3d import Texture
from engine3d.maths.arrays import Bytes
from engine3d_formats.limits import memory_for
from engine3d_formats.source import Source

_SAMPLES_ACROSS = 64


class Channel(NamedTuple):
    """An image's "R", "G", "B", "A" or brightness "L", times `gain`, plus `base`. Both are shares of white."""

    texture: Texture
    band: str
    gain: float = 1.0
    base: float = 0.0

    def levels(self, size: tuple[int, int]) -> Bytes:
        """Return the values, stretched to a size. A look-up table spares a large image its copy in floats."""
        from PIL import Image

        image = Image.fromarray(self.texture.pixels)
        grey = image.convert("L") if self.band == "L" else image.getchannel(self.band)
        table = (np.arange(256) * self.gain + 255 * self.base + 0.5).astype(np.uint8)
        return np.asarray(table[np.asarray(grey.resize(size))])


def opacity_band(texture: Texture) -> str:
    """Return where an opacity map has its values: in its alpha, or else in its brightness."""
    return "A" if texture.has_alpha else "L"


class Mixer:
    """Makes each mixture once, within the limits on a file's pixels."""

    def __init__(self, source: Source) -> None:
        self._source, self._pixels = source, 0
        self._made: dict[object, Texture] = {}

    def texture(self, channels: Sequence[Channel | None], size: tuple[int, int] | None = None) -> Texture:
        """Return a texture of red, green, blue and alpha; one that is None is full.

        It is named and wrapped like the first of its images. Without a `size`, it has the detail of them all.
        """
        images = [channel.texture for channel in channels if channel]
        width, height = size or (max(image.size[0] for image in images), max(image.size[1] for image in images))
        if (key := (*channels, width, height)) not in self._made:
            self._pixels += width * height
            self._source.check_limit("texture_pixels", self._pixels)
            self._source.check_limit("memory", memory_for(pixels=2 * self._pixels))  # the images are held too
            pixels = np.full((height, width, 4), 255, np.uint8)
            for index, channel in enumerate(channels):
                if channel:
                    pixels[..., index] = channel.levels((width, height))
            self._made[key] = Texture(pixels, name=Path(images[0].name).stem, wrap=images[0].wrap)
        return self._made[key]


def relief_kind(texture: Texture) -> str:
    """Return "normal" or "bump", by an image's pixels: exporters put both kinds of map where a bump map belongs."""
    width, height = texture.size
    samples = texture.pixels[:: 1 + height // _SAMPLES_ACROSS, :: 1 + width // _SAMPLES_ACROSS, :3].reshape(-1, 3)
    vectors = samples[np.ptp(samples, axis=1) > 24] / 127.5 - 1  # grey is a height, or the blank part of an atlas
    if len(vectors) <= len(samples) // 20:
        return "bump"
    across, up, out = vectors.mean(axis=0)
    faces_out = max(abs(across), abs(up)) < 0.25 and out > 0.5
    are_unit = (np.abs(np.linalg.norm(vectors, axis=1) - 1) < 0.03) & (vectors[:, 2] > 0)
    return "normal" if faces_out or are_unit.mean() > 0.95 else "bump"
