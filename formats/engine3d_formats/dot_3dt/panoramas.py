"""A panorama's light, as an image file without metadata where that can be had, and else as packed floats."""

import zlib
from typing import Any

import numpy as np

from engine3d.scene.panorama import Panorama, panorama_size
from engine3d_formats.images import panorama_file
from engine3d_formats.source import Source

_BYTES_PER_PIXEL = 12


def panorama_fields(panorama: Panorama) -> dict[str, Any]:
    """Return a panorama's `size` and `data`."""
    if data := panorama_file(panorama):
        return {"size": None, "data": data}
    height, width, _ = panorama.pixels.shape
    # Like bytes side by side pack far better: those of the exponents vary little, and half floats end in zeros.
    planes = np.ascontiguousarray(panorama.pixels, "<f4").view(np.uint8).reshape(-1, _BYTES_PER_PIXEL).T
    return {"size": [width, height], "data": zlib.compress(planes.tobytes(), 3)}


def read_panorama(source: Source, name: str, size: list[int] | None, data: bytes) -> Panorama:
    """Return the panorama of a record, counted against the limits before it is unpacked."""
    width, height = size or panorama_size(data)
    source.count_pixels(width * height, floats=True)
    if size is None:
        return Panorama(data, name=name)
    length, stream = width * height * _BYTES_PER_PIXEL, zlib.decompressobj()
    try:
        planes = stream.decompress(data, length + 1)
    except zlib.error:
        raise ValueError("the panorama's pixels are damaged") from None
    if len(planes) != length or not stream.eof:
        raise ValueError(f"the panorama does not have {width} × {height} pixels")
    pixels = np.frombuffer(planes, np.uint8).reshape(_BYTES_PER_PIXEL, -1).T.copy()
    return Panorama(pixels.view("<f4").reshape(height, width, 3), name=name)
