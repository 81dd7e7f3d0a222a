"""Images that are wrapped onto surfaces."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union, cast

import numpy as np
from numpy.typing import NDArray

from engine3d import checks
from engine3d.maths.arrays import Bytes, Floats, Vector, frozen
from engine3d.maths.transforms import plane_turn
from engine3d.scene import images
from engine3d.scene.record import Immutable

if TYPE_CHECKING:
    from PIL import Image

TextureLike: TypeAlias = Union["Texture", str, os.PathLike[str], bytes, "Image.Image", NDArray[Any]]

FILTERS = ("trilinear", "nearest")
WRAPS = ("repeat", "clamp", "mirror")


def _wrap(value: str | tuple[str, str]) -> str | tuple[str, str]:
    pair = value if isinstance(value, tuple | list) and len(value) == 2 else (value, value)
    across, up = map(checks.one_of(*WRAPS), pair)
    return across if across == up else (across, up)


_SETTINGS: dict[str, Callable[[Any], Any]] = {
    "name": checks.text,
    "filter": checks.one_of(*FILTERS),
    "wrap": _wrap,
    "uv_set": checks.whole(0, 1),
    "offset": lambda value: checks.numbers_of(value, 2),
    "rotation": checks.number,
    "scale": lambda value: checks.one_or_each(value, 2),
    "strength": checks.number,
}


class Texture(Immutable):
    """An image of any size, from a path, a file's bytes, a Pillow image or an array whose row 0 is the top.

    Arrays are (h, w), (h, w, 3) or (h, w, 4): whole numbers to 255, or floats to 1. `filter` is "trilinear" or
    "nearest"; `wrap` is "repeat", "clamp" or "mirror", or one of those for u and one for v. A photograph is turned as
    its EXIF data says.

    It is looked up by the mesh's `uvs`, or with `uv_set=1` by its `second_uvs`. Those are multiplied by `scale`, turned
    counter-clockwise by `rotation` degrees, and moved by `offset`. Normal, bump and occlusion maps have a `strength`.
    """

    pixels: Bytes
    """(h, w, 4) red, green, blue and alpha."""
    encoded: bytes | None
    """The image file that stores these very pixels, kept so that saving need not compress them again."""
    name: str
    filter: str
    wrap: str | tuple[str, str]
    """A pair only if the two differ."""
    uv_set: int
    offset: tuple[float, float]
    rotation: float
    scale: tuple[float, float]
    strength: float

    cache: dict[object, Any]
    """What has been made of the pixels. All textures of one image share it."""

    def __init__(
        self,
        source: TextureLike,
        *,
        name: str = "",
        filter: str = "trilinear",
        wrap: str | tuple[str, str] = "repeat",
        uv_set: int = 0,
        offset: Vector = (0.0, 0.0),
        rotation: float = 0.0,
        scale: float | Vector = (1.0, 1.0),
        strength: float = 1.0,
    ) -> None:
        encoded, cache = None, {}
        if isinstance(source, str | os.PathLike):
            name, source = name or Path(source).name, Path(source).read_bytes()
        if isinstance(source, Texture):
            name, encoded, pixels, cache = name or source.name, source.encoded, source.pixels, source.cache
        elif isinstance(source, bytes):
            stored = images.decode(image := images.checked(images.open_image(source)))
            pixels = images.upright(stored, image)
            encoded = source if pixels is stored else None
        else:
            pixels = (
                images.pixels_of(cast("Image.Image", source))
                if hasattr(source, "convert")
                else _from_array(np.asarray(source))
            )
        self._set(pixels, encoded, cache, locals())

    @classmethod
    def as_stored(cls, data: bytes, **settings: Any) -> "Texture":
        """Return an image file of any size, not turned by its EXIF data: a model's UVs refer to the stored pixels."""
        texture = cls.__new__(cls)
        texture._set(images.decode(images.open_image(data)), data, {}, cls.__init__.__kwdefaults__ or {})
        return texture.replace(**settings)

    def _set(self, pixels: Bytes, encoded: bytes | None, cache: dict[object, Any], settings: dict[str, Any]) -> None:
        if not pixels.size:
            raise ValueError("must have at least one pixel")
        vars(self).update(pixels=frozen(pixels), encoded=encoded, cache=cache)
        vars(self).update({name: checks.named(name, check, settings[name]) for name, check in _SETTINGS.items()})

    @property
    def settings(self) -> dict[str, Any]:
        """All but the image, as keywords."""
        return {name: getattr(self, name) for name in _SETTINGS}

    def replace(self, **changes: Any) -> "Texture":
        """Return the same image with some settings changed."""
        return Texture(self, **self.settings | changes)

    @property
    def wraps(self) -> tuple[str, str]:
        """How u wraps, and how v does."""
        return (self.wrap, self.wrap) if isinstance(self.wrap, str) else self.wrap

    @property
    def is_transformed(self) -> bool:
        """Whether the UVs are scaled, turned or moved."""
        return (self.offset, self.rotation, self.scale) != ((0, 0), 0, (1, 1))

    @property
    def transform(self) -> Floats:
        """The 2 × 3 matrix that takes a mesh's (u, v, 1) to the image's (u, v)."""
        return np.column_stack([plane_turn(self.rotation) * self.scale, self.offset])

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def has_alpha(self) -> bool:
        """Whether any pixel is less than opaque."""
        if "has_alpha" not in self.cache:
            self.cache["has_alpha"] = self.pixels.view("<u4").min() < 255 << 24  # alpha is the highest byte
        return bool(self.cache["has_alpha"])

    def to_image(self) -> "Image.Image":
        """Return a Pillow image: RGBA if there is alpha, else RGB."""
        from PIL import Image

        return Image.fromarray(self.pixels).convert("RGBA" if self.has_alpha else "RGB")

    def __reduce__(self) -> tuple[Any, ...]:
        make = Texture.as_stored if self.encoded else Texture
        return partial(make, **self.settings), (self.encoded or self.pixels,)

    def __repr__(self) -> str:
        return f"Texture({self.name!r}, {self.size[0]} × {self.size[1]})"


def as_texture(source: TextureLike) -> Texture:
    """Return `source` as a `Texture`: itself, if it is one."""
    return source if isinstance(source, Texture) else Texture(source)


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
