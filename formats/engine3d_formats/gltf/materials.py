"""glTF's materials and textures, in both directions."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from engine3d import Material, Texture, checks
from engine3d.maths.arrays import Floats
from engine3d.maths.srgb import linear_from_srgb, srgb_from_linear
from engine3d_formats.gltf.accessors import Accessors, resolved
from engine3d_formats.gltf.container import Json
from engine3d_formats.gltf.items import Item, whole
from engine3d_formats.shading import roughness_of, set_roughness
from engine3d_formats.source import Source

_UNLIT = "KHR_materials_unlit"
_GLOSSY = "KHR_materials_pbrSpecularGlossiness"
_TRANSFORM = "KHR_texture_transform"
_WEBP = "EXT_texture_webp"
EXTENSIONS = {_UNLIT, _GLOSSY, _TRANSFORM, _WEBP}
"""Those that are understood here."""

_WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
_NEAREST, _LINEAR, _TRILINEAR = 9728, 9729, 9987


class Finish(NamedTuple):
    """A material, the reference to its texture, and whether alpha counts in it."""

    material: Material
    texture_info: Item
    blends: bool

    @property
    def uv_attribute(self) -> str:
        """The name of the UVs that the texture uses."""
        own = self.texture_info.get("texCoord", whole, 0)
        return f"TEXCOORD_{self.texture_info.extension(_TRANSFORM).get('texCoord', whole, own)}"

    def uvs(self, stored: Floats) -> Floats:
        """Return our UVs for the stored ones, whose origin is the image's top left."""
        transform = self.texture_info.extension(_TRANSFORM)
        cos, sin = math.cos(angle := transform.number("rotation", 0)), math.sin(angle)
        u, v = (axis * scale for axis, scale in zip(stored.T, transform.numbers("scale", 1.0, 1.0), strict=True))
        right, down = transform.numbers("offset", 0, 0)
        return np.column_stack([cos * u + sin * v + right, sin * u - cos * v + (1 - down)])


class Finishes:
    """A file's materials, each made when first asked for."""

    def __init__(self, accessors: Accessors, source: Source) -> None:
        self._accessors, self._source, self._default = accessors, source, Item({})
        self._finish, self._image, self._texture = cache(self._read), cache(self._read_image), cache(self._read_texture)

    def of(self, primitive: Item) -> Finish:
        """Return a primitive's material, or glTF's default one."""
        return self._finish(primitive.link("material", "materials") if "material" in primitive else self._default)

    def _read(self, item: Item) -> Finish:
        surface, extensions = item.child("pbrMetallicRoughness"), item.child("extensions")
        if _GLOSSY in extensions:
            surface, base = extensions.child(_GLOSSY), "diffuse"
            roughness = 1 - surface.number("glossinessFactor", 1)
        else:
            base, roughness = "baseColor", surface.number("roughnessFactor", 1)
            is_metal = "metallicFactor" in surface and surface.number("metallicFactor") > 0
            self._source.report.count("skipped", "metallicFactor", is_metal)
        *color, alpha = np.clip(surface.numbers(f"{base}Factor", 1, 1, 1, 1), 0, 1)
        mode, cutoff = item.get("alphaMode", checks.text, "OPAQUE"), item.number("alphaCutoff", 0.5)
        emissive = srgb_from_linear(item.numbers("emissiveFactor", 0, 0, 0))
        material = Material(
            srgb_from_linear(color),
            opacity=alpha if mode == "BLEND" else float(mode != "MASK" or alpha >= cutoff),
            # With a map, the factor is for the few spots that glow, and alone would make all of it glow.
            emissive=0 if "emissiveTexture" in item else emissive,
            two_sided=item.get("doubleSided", bool, False),
            mode="textmap_3d" if _UNLIT in extensions else None,
            name=item.name,
        )
        if "metallicRoughnessTexture" not in surface:
            set_roughness(material, roughness)
        if "index" in (info := surface.child(f"{base}Texture")):
            least = None if mode == "BLEND" else cutoff / (alpha or 1) if mode == "MASK" else 0
            material.texture, material.missing_texture = self._texture(info.link("index", "textures"), least)
        return Finish(material, info, mode != "OPAQUE")

    def _read_texture(self, item: Item, cutoff: float | None) -> tuple[Texture | None, str]:
        """Return a texture, whose alpha is all or nothing if there is a `cutoff`; or the name of a missing one."""
        sampler = item.link("sampler", "samplers") if "sampler" in item else self._default
        if "source" not in (holder := item if "source" in item else item.extension(_WEBP)):
            self._source.report.count("skipped", "textures without an image that can be read")
            return None, item.name or item.place
        image, name = self._image(holder.link("source", "images"))
        if image is None:
            return None, name
        across, down = (sampler.get(key, whole, _WRAPS["repeat"]) for key in ("wrapS", "wrapT"))
        self._source.report.count("skipped", "wrapT unlike wrapS", across != down)
        if cutoff is not None and image.has_alpha:
            self._accessors.spend(image.pixels.nbytes)
            pixels = image.pixels.copy()
            pixels[..., 3] = (pixels[..., 3] >= 255 * cutoff) * np.uint8(255)
            image = Texture(pixels, name=image.name)
        wrap = next((wrap for wrap, code in _WRAPS.items() if code == across), "repeat")
        nearest = sampler.get("magFilter", whole, _LINEAR) == _NEAREST
        return Texture(image, wrap=wrap, filter="nearest" if nearest else "trilinear"), ""

    def _read_image(self, item: Item) -> tuple[Texture | None, str]:
        if "bufferView" in item:
            data = self._accessors.view(item.link("bufferView", "bufferViews")).tobytes()
        elif isinstance(found := resolved(item, self._source), str):
            return self._source.texture(found), found
        else:
            data = found
        name = item.name or item.place.replace("s[", "").rstrip("]")
        return self._source.readable_texture(data, name), name


def material_fields(material: Material, texture: int | None) -> Json:
    """Return a material as glTF, given the index of its texture."""
    surface: Json = {
        "baseColorFactor": [*linear_from_srgb(material.color).tolist(), material.opacity],
        "metallicFactor": 0,
        "roughnessFactor": roughness_of(material),
    }
    if texture is not None:
        surface["baseColorTexture"] = {"index": texture}
    return {
        "name": material.name,
        "pbrMetallicRoughness": surface,
        "emissiveFactor": linear_from_srgb(material.emissive).tolist(),
        "doubleSided": material.two_sided,
        "alphaMode": "BLEND" if material.transparent else "OPAQUE",
    }


def sampler_fields(texture: Texture) -> Json:
    """Return how a texture wraps and is filtered, as glTF."""
    larger, smaller = (_NEAREST, _NEAREST) if texture.filter == "nearest" else (_LINEAR, _TRILINEAR)
    return {"wrapS": _WRAPS[texture.wrap], "wrapT": _WRAPS[texture.wrap], "magFilter": larger, "minFilter": smaller}
