"""Images of the light that comes from every direction."""

import os
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine3d import checks
from engine3d.maths.arrays import Bytes, Floats, sealed
from engine3d.maths.srgb import linear_from_srgb
from engine3d.scene import images
from engine3d.scene.record import Immutable
from engine3d.scene.texture import Texture, TextureLike

_BRIGHTEST = 1e15  # far above the sun in any unit, and leaves float32 room for sums
_last_read: deque["Panorama"] = deque(maxlen=2)  # enough for a light and a background


class Panorama(Immutable):
    """An equirectangular image of any size, from a path, a file's bytes, a Pillow image, a `Texture` or an array.

    Its top row is +Z, its middle column lies along +Y, and moving right turns towards +X. Radiance and OpenEXR files,
    and floats of shape (h, w), (h, w, 3) or (h, w, 4), hold linear light. Other images, and whole numbers to 255, are
    sRGB. Alpha is ignored. NaN and negative light become 0, and infinite light becomes that of the brightest texel.
    """

    pixels: Floats
    """(h, w, 3) linear light, in float32."""
    encoded: bytes | None
    """The image file that it was read from."""
    name: str

    cache: dict[object, Any]
    """What has been made of the pixels. Panoramas of equal files share it, if one is among the last two read."""

    def __init__(self, source: "PanoramaLike", *, name: str = "") -> None:
        if isinstance(source, str | os.PathLike):
            name, source = name or Path(source).name, Path(source).read_bytes()
        if isinstance(source, Panorama | Texture):
            name = name or source.name
        if isinstance(source, bytes):
            source = next((known for known in tuple(_last_read) if known.encoded == source), source)
        if isinstance(source, Panorama):
            vars(self).update(vars(source))
        else:
            encoded = source if isinstance(source, bytes) else None
            vars(self).update(pixels=sealed(_mended(_light_of(source))), encoded=encoded, cache={})
            if encoded:
                _last_read.append(self)
        vars(self).update(name=checks.named("name", checks.text, name))

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        return self.pixels.shape[1], self.pixels.shape[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Panorama, name=self.name), (self.encoded or self.pixels,)

    def __repr__(self) -> str:
        return f"Panorama({self.name!r}, {self.size[0]} × {self.size[1]})"


PanoramaLike: TypeAlias = Panorama | TextureLike


def as_panorama(source: PanoramaLike) -> Panorama:
    """Return `source` as a `Panorama`: itself, if it is one."""
    return source if isinstance(source, Panorama) else Panorama(source)


def panorama_size(data: bytes) -> tuple[int, int]:
    """Return the width and height that an image file's header gives, or raise `ValueError`."""
    return images.open_image(data).size


def _light_of(source: TextureLike) -> Floats:
    """Return new (h, w, 3) floats."""
    if isinstance(source, bytes) and (light := images.light_in(images.checked(images.open_image(source)))) is not None:
        return light
    if isinstance(source, bytes | Texture) or hasattr(source, "convert"):
        return _decoded(Texture(source).pixels)
    array = np.asarray(source)
    return _from_floats(array) if array.dtype.kind == "f" else _decoded(Texture(array).pixels)


def _decoded(pixels: Bytes) -> Floats:
    return linear_from_srgb(np.arange(256) / 255).astype(np.float32)[pixels[..., :3]]


def _from_floats(array: NDArray[Any]) -> Floats:
    layers = array[..., None] if array.ndim == 2 else array
    if layers.ndim != 3 or layers.shape[2] not in (1, 3, 4) or not array.size:
        raise ValueError(f"must be numbers of shape (h, w), (h, w, 3) or (h, w, 4), not {array.dtype} {array.shape}")
    light = np.empty((*layers.shape[:2], 3), np.float32)
    with np.errstate(over="ignore"):
        light[:] = layers[..., :3]
    return light


def _mended(light: Floats) -> Floats:
    """Make all light finite and not negative, in place. In half floats, the sun often overflows to infinity."""
    if not 0 <= light.min() <= light.max() <= _BRIGHTEST:
        np.fmax(light, 0, out=light)
        np.minimum(light, min(light.max(where=np.isfinite(light), initial=1), _BRIGHTEST), out=light)
    return np.ascontiguousarray(light)
