"""OpenEXR files, through the library of that name. Only a file's first part is used."""

import io
from typing import Any

import numpy as np

from engine3d.maths.arrays import Floats


def size_of(data: bytes) -> tuple[int, int]:
    """Return the width and height of the stored pixels."""
    (left, top), (right, bottom) = _first_part(data, header_only=True).header["dataWindow"]
    return int(right) - int(left) + 1, int(bottom) - int(top) + 1


def read(data: bytes) -> Floats:
    """Return (h, w, 3) light, or (h, w, 4) with alpha."""
    channels = _first_part(data, header_only=False).channels
    return np.stack([channels[name].pixels for name in "RGB"], axis=-1, dtype=np.float32)


def _first_part(data: bytes, header_only: bool) -> Any:
    import OpenEXR

    return OpenEXR.File(io.BytesIO(data), separate_channels=True, header_only=header_only).parts[0]
