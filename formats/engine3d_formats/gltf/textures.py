"""A file's textures, each image decoded once."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

from engine3d import Texture
from engine3d_formats.gltf.accessors import Accessors, resolved
from engine3d_formats.gltf.items import Item, whole
from engine3d_formats.gltf.material_table import BASISU, LINEAR, NEAREST, TRANSFORM, WEBP, WRAPS, lower_left
from engine3d_formats.source import Source

_THREADS = 4
_WORTH_THREADS = 100_000  # bytes of image files
_WRAP_NAMES = {code: wrap for wrap, code in WRAPS.items()}


class Use(NamedTuple):
    """A material's reference to a texture."""

    image: Item | None
    name: str
    tex_coord: int
    """The number of the primitive's UVs."""
    settings: dict[str, Any]


class Textures:
    """Makes textures. Those of one image share its pixels, and are one object if their settings are equal too."""

    def __init__(self, accessors: Accessors, source: Source) -> None:
        self._accessors, self._source = accessors, source
        self._images: dict[Item, tuple[Texture | None, str]] = {}
        self._variant = cache(Texture.replace)

    def use(self, info: Item, strength_key: str = "") -> Use:
        """Return what a reference asks for, without decoding anything."""
        item, transform = info.link("index", "textures"), info.extension(TRANSFORM)
        sampler = item.link("sampler", "samplers") if "sampler" in item else Item({})
        angle, scale = transform.number("rotation", 0), transform.numbers("scale", 1, 1)
        (right, down), (left, bottom) = transform.numbers("offset", 0, 0), lower_left(angle, scale[1])
        settings = {
            "wrap": tuple(_WRAP_NAMES.get(sampler.get(key, whole, 0), "repeat") for key in ("wrapS", "wrapT")),
            "filter": "nearest" if sampler.get("magFilter", whole, LINEAR) == NEAREST else "trilinear",
            "offset": (left + right, bottom - down),
            "rotation": math.degrees(angle),
            "scale": scale,
            "strength": info.number(strength_key, 1) if strength_key else 1,
        }
        holders = item, item.extension(WEBP), item.extension(BASISU)  # a fallback comes first, as it needs no extra
        image = next((holder.link("source", "images") for holder in holders if "source" in holder), None)
        self._source.report.count("skipped", "textures without an image that can be read", image is None)
        tex_coord = transform.get("texCoord", whole, info.get("texCoord", whole, 0))
        return Use(image, item.name or item.place, tex_coord, settings)

    def decode(self, uses: list[Use]) -> None:
        """Decode the images that are new: those inside the file side by side, since Pillow lets other threads run."""
        inside: dict[Item, bytes] = {}
        for image in dict.fromkeys(use.image for use in uses if use.image and use.image not in self._images):
            if "bufferView" in image:
                inside[image] = self._accessors.view(image.link("bufferView", "bufferViews")).tobytes()
            elif isinstance(found := resolved(image, self._source), str):
                self._images[image] = self._source.texture(found), found
            else:
                inside[image] = found
        names = [image.name or image.place.replace("s[", "").rstrip("]") for image in inside]
        with ThreadPoolExecutor(_THREADS) as pool:  # it starts no thread until it is given work
            each = pool.map if len(inside) > 1 and sum(map(len, inside.values())) > _WORTH_THREADS else map
            textures = each(self._source.readable_texture, inside.values(), names)
            self._images.update(zip(inside, zip(textures, names, strict=True), strict=True))

    def texture(self, use: Use, uv_set: int) -> Texture | str:
        """Return a texture whose image has been decoded, or the name of one that is missing."""
        image, name = (None, use.name) if use.image is None else self._images[use.image]
        return name if image is None else self._variant(image, uv_set=uv_set, **use.settings)
