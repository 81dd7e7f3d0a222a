"""OpenEXR files, through the library of that name. The picture is a file's first part."""

import io
import math
from itertools import product
from typing import Any

import numpy as np

from engine3d.maths.arrays import Floats

_DAMAGED = "is not a readable image: its OpenEXR data is damaged or cut short"
_MOST_UNUSED_VALUES = 1 << 28


def size_of(data: bytes) -> tuple[int, int]:
    """Return the width and height of the stored pixels."""
    return _size(_parts(data, header_only=True)[0].header)


def read(data: bytes) -> Floats:
    """Return (h, w, 3) light, or (h, w, 4) with alpha."""
    import OpenEXR

    headers = [part.header for part in _parts(data, header_only=True)]
    if any(header.get("type") in (OpenEXR.deepscanline, OpenEXR.deeptile) for header in headers):
        raise ValueError("is a deep OpenEXR image; flatten it")
    if headers[0].get("envmap") == OpenEXR.ENVMAP_CUBE:
        raise ValueError("is an OpenEXR cube map; save it as a latitude-longitude map")
    names = _color_channels([each.name for each in headers[0]["channels"] if each.xSampling == each.ySampling == 1])
    # The library unpacks every channel of every part, but callers check only the size of the first.
    values = sum(math.prod(_size(header)) * len(header["channels"]) for header in headers)
    if values - math.prod(_size(headers[0])) * len(names) > _MOST_UNUSED_VALUES:
        raise ValueError("has too many OpenEXR layers to unpack; save its colours alone")
    parts = _parts(data, header_only=False)
    if len(parts) != len(headers):  # the library leaves out a part that it cannot read
        raise ValueError(_DAMAGED)
    return np.stack([parts[0].channels[name].pixels for name in names], axis=-1, dtype=np.float32)


def written(light: Floats, software: str) -> bytes:
    """Return the file for (h, w, 3) light, or (h, w, 4) with alpha. It has full floats: half ones end at 65,504."""
    import OpenEXR

    header = {"type": OpenEXR.scanlineimage, "compression": OpenEXR.ZIP_COMPRESSION, "software": software}
    channels = {"RGBA"[: light.shape[2]]: np.ascontiguousarray(light, np.float32)}
    OpenEXR.File(header, channels).write(buffer := io.BytesIO())
    return buffer.getvalue()


def software_of(data: bytes) -> str:
    """Return what wrote a file, given its start."""
    return str(_parts(data, header_only=True)[0].header.get("software", ""))


def _parts(data: bytes, header_only: bool) -> list[Any]:
    import OpenEXR

    try:
        parts = list(OpenEXR.File(io.BytesIO(data), separate_channels=True, header_only=header_only).parts)
    except MemoryError:
        raise
    except Exception:  # its messages say no more than this
        raise ValueError(_DAMAGED) from None
    if not parts:
        raise ValueError(_DAMAGED)
    return parts


def _size(header: dict[str, Any]) -> tuple[int, int]:
    (left, top), (right, bottom) = header["dataWindow"]
    return int(right) - int(left) + 1, int(bottom) - int(top) + 1


def _color_channels(names: list[str]) -> list[str]:
    """Choose red, green, blue and perhaps alpha: of no layer, else of Blender's combined pass, else of the first."""
    known, layers = set(names), [name[: name.rfind(".") + 1] for name in names]
    layers.sort(key=lambda layer: (layer != "", not layer.endswith("Combined.")))
    for colors, layer in product(("RGB", "YYY"), layers):
        if known.issuperset(layer + color for color in colors):
            return [layer + channel for channel in colors + "A" if layer + channel in known]
    if len(names) == 1:
        return names * 3
    raise ValueError(f"has no R, G and B or Y among its OpenEXR channels, which are {', '.join(names[:12])}")
