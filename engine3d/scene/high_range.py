"""Radiance and OpenEXR files, which Pillow does not read, behind the face of a Pillow image."""

import numpy as np
from PIL import Image

from engine3d.maths.arrays import Bytes, Floats
from engine3d.maths.srgb import srgb_from_linear
from engine3d.scene import exr, rgbe

_STRIP_PIXELS = 1 << 18


class HighRangeImage(Image.Image):
    """A file of linear light, of which only the header has been read. A bad one raises `ValueError`."""

    def __init__(self, data: bytes) -> None:
        super().__init__()
        self._data, self._reader = data, rgbe if data.startswith(b"#?") else exr
        self._mode, self._size = "RGB", self._reader.size_of(data)

    def layers(self) -> Floats:
        """Return (h, w, 3) float32 light, or (h, w, 4) with alpha. Light is premultiplied by alpha."""
        layers: Floats = self._reader.read(self._data)
        return layers

    def display_pixels(self) -> Bytes:
        """Return (h, w, 4) sRGB pixels, in which light above 1 is cut off."""
        layers = self.layers()
        pixels, rows = np.empty((*layers.shape[:2], 4), np.uint8), max(1, _STRIP_PIXELS // self.width)
        for top in range(0, len(layers), rows):
            strip = np.fmax(layers[top : top + rows], 0).clip(max=1)
            alpha = strip[..., 3:] if strip.shape[2] == 4 else np.ones(1)
            pixels[top : top + rows, :, :3] = np.rint(srgb_from_linear(strip[..., :3] / np.fmax(alpha, 1e-9)) * 255)
            pixels[top : top + rows, :, 3:] = np.rint(alpha * 255)
        return pixels
