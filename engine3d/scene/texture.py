"""Images that are wrapped onto surfaces."""

import os
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union, cast

import numpy as np
from numpy.typing import NDArray

from engine3d import checks
from engine3d.maths.arrays import Bytes, frozen
from engine3d.scene import images
from engine3d.scene.record import Immutable

if TYPE_CHECKING:
    from PIL import Image

TextureLike: TypeAlias = Union["Texture", str, os.PathLike[str], bytes, "Image.Image", NDArray[Any]]

FILTERS = ("trilinear", "nearest")
WRAPS = ("repeat", "clamp", "mirror")

_MOST_PIXELS = 16384**2


class Texture(Immutable):
    """An image of any size, from a path, a file's bytes, a Pillow image or an array whose row 0 is the top.

    Arrays are (h, w), (h, w, 3) or (h, w, 4): whole numbers to 255, or floats to 1. `filter` is "trilinear" or
    "nearest"; `wrap` is "repeat", "clamp" or "mirror". A photograph is turned as its EXIF data says.
    """

    pixels: Bytes
    """(h, w, 4) red, green, blue and alpha."""
    encoded: bytes | None
    """The image file that stores these very pixels, kept so that saving need not compress them again."""
    name: str
    filter: str
    wrap: str

    def __init__(self, source: TextureLike, *, name: str = "", filter: str = "trilinear", wrap: str = "repeat") -> None:
        encoded = None
        if isinstance(source, str | os.PathLike):
            name, source = name or Path(source).name, Path(source).read_bytes()
        if isinstance(source, Texture):
            name, encoded, pixels = name or source.name, source.encoded, source.pixels
        elif isinstance(source, bytes):
            stored = images.decode(image := _checked(images.open_image(source)))
            pixels = images.upright(stored, image)
            encoded = source if pixels is stored else None
        else:
            pixels = (
                images.pixels_of(cast("Image.Image", source))
                if hasattr(source, "convert")
                else _from_array(np.asarray(source))
            )
        self._set(pixels, encoded, name, filter, wrap)

    @classmethod
    def as_stored(cls, data: bytes, *, name: str = "", filter: str = "trilinear", wrap: str = "repeat") -> "Texture":
        """Return an image file of any size, not turned by its EXIF data: a model's UVs refer to the stored pixels."""
        texture = cls.__new__(cls)
        texture._set(images.decode(images.open_image(data)), data, name, filter, wrap)
        return texture

    def _set(self, pixels: Bytes, encoded: bytes | None, name: str, filter: str, wrap: str) -> None:
        if not pixels.size:
            raise ValueError("must have at least one pixel")
        vars(self).update(
            pixels=frozen(pixels),
            encoded=encoded,
            name=checks.named("name", checks.text, name),
            filter=checks.named("filter", checks.one_of(*FILTERS), filter),
            wrap=checks.named("wrap", checks.one_of(*WRAPS), wrap),
        )

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        return self.pixels.shape[1], self.pixels.shape[0]

    @cached_property
    def has_alpha(self) -> bool:
        """Whether any pixel is less than opaque."""
        return bool(self.pixels.view("<u4").min() < 255 << 24)  # alpha is the highest byte

    def to_image(self) -> "Image.Image":
        """Return a Pillow image: RGBA if there is alpha, else RGB."""
        from PIL import Image

        return Image.fromarray(self.pixels).convert("RGBA" if self.has_alpha else "RGB")

    def __reduce__(self) -> tuple[Any, ...]:
        make = Texture.as_stored if self.encoded else Texture
        return partial(make, name=self.name, filter=self.filter, wrap=self.wrap), (self.encoded or self.pixels,)

    def __repr__(self) -> str:
        return f"Texture({self.name!r}, {self.size[0]} × {self.size[1]})"


def as_texture(source: TextureLike) -> Texture:
    """Return `source` as a `Texture`: itself, if it is one."""
    return source if isinstance(source, Texture) else Texture(source)


def _checked(image: "Image.Image") -> "Image.Image":
    """Refuse a small file that would unpack into more memory than any real texture needs."""
    from PIL import Image

    if Image.MAX_IMAGE_PIXELS and image.width * image.height > max(_MOST_PIXELS, 2 * Image.MAX_IMAGE_PIXELS):
        raise ValueError(f"is {image.width} × {image.height}, too large unless PIL.Image.MAX_IMAGE_PIXELS is raised")
    return image


def _from_array(array: NDArray[Any]) -> Bytes:
    layers = array[..., None] if array.ndim == 2 else array
    if layers.ndim != 3 or layers.shape[2] not in (1, 3, 4) or array.dtype.kind not in "buif":
        raise ValueError(f"must be numbers of shape (h, w), (h, w, 3) or (h, w, 4), not {array.dtype} {array.shape}")
    top = 255 if array.dtype.kind in "ui" else 1
    if array.size and not 0 <= array.min() <= array.max() <= top:
        raise ValueError(f"must have {array.dtype} values from 0 to {top}")
    pixels = np.full((*layers.shape[:2], 4), 255, np.uint8)
    pixels[..., : max(layers.shape[2], 3)] = layers if top == 255 else np.rint(layers * 255.0)
    return pixels
