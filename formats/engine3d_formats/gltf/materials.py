"""glTF's materials and textures, in both directions."""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine3d import Material, Texture
from engine3d.maths.arrays import Floats
from engine3d.maths.srgb import linear_from_srgb, srgb_from_linear
from engine3d_formats.gltf.arrays import Arrays, embedded, file_name
from engine3d_formats.gltf.container import Json, entry
from engine3d_formats.shading import roughness_of, set_roughness
from engine3d_formats.source import Source

_UNLIT = "KHR_materials_unlit"
_GLOSSY = "KHR_materials_pbrSpecularGlossiness"
_TRANSFORM = "KHR_texture_transform"
EXTENSIONS = {_UNLIT, _GLOSSY, _TRANSFORM, "EXT_texture_webp"}
"""Those that are understood here."""

_WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
_NEAREST, _LINEAR, _TRILINEAR = 9728, 9729, 9987
_OTHER_MAPS = ("normalTexture", "occlusionTexture", "emissiveTexture", "metallicRoughnessTexture")


class Finish(NamedTuple):
    """A material, and which of a primitive's UVs it uses, under which transform."""

    material: Material
    texture_use: Json

    @property
    def attribute(self) -> str:
        """The name of the UVs' attribute."""
        return f"TEXCOORD_{self._transform.get('texCoord', self.texture_use.get('texCoord', 0))}"

    @property
    def _transform(self) -> Json:
        return dict(self.texture_use.get("extensions", {}).get(_TRANSFORM, {}))

    def uvs(self, stored: Floats) -> Floats:
        """Return our UVs for the stored ones, whose origin is the image's top left."""
        transform = self._transform
        cos, sin = np.cos(angle := transform.get("rotation", 0)), np.sin(angle)
        moved = stored * transform.get("scale", 1) @ [[cos, -sin], [sin, cos]] + transform.get("offset", 0)
        return np.asarray(moved * (1, -1) + (0, 1))


class Finishes:
    """A file's materials by index, each made when first asked for."""

    def __init__(self, tree: Json, arrays: Arrays, source: Source) -> None:
        self._tree, self._arrays, self._source = tree, arrays, source
        self.get, self._image, self._texture = cache(self._finish), cache(self._read_image), cache(self._read_texture)

    def _finish(self, index: int | None) -> Finish:
        if index is None:
            return Finish(Material(), {})
        fields = entry(self._tree, "materials", index)
        surface, extensions = fields.get("pbrMetallicRoughness", {}), fields.get("extensions", {})
        if glossy := extensions.get(_GLOSSY):
            surface = {
                "baseColorFactor": glossy.get("diffuseFactor", [1] * 4),
                "baseColorTexture": glossy.get("diffuseTexture", {}),
                "roughnessFactor": 1 - glossy.get("glossinessFactor", 1),
            }
        *color, alpha = surface.get("baseColorFactor", [1] * 4)
        opaque = fields.get("alphaMode", "OPAQUE") == "OPAQUE"
        material = Material(
            srgb_from_linear(color),
            opacity=1.0 if opaque else min(max(alpha, 0), 1),
            # With a map, the factor is for the few spots that glow, and alone would make all of it glow.
            emissive=0 if "emissiveTexture" in fields else srgb_from_linear(fields.get("emissiveFactor", [0] * 3)),
            two_sided=bool(fields.get("doubleSided")),
            name=name_of(fields),
        )
        if "metallicRoughnessTexture" not in surface:
            set_roughness(material, surface.get("roughnessFactor", 1))
        for key in _OTHER_MAPS:
            self._source.report.count("skipped", key, key in fields or key in surface)
        if use := surface.get("baseColorTexture", {}):
            cutoff = fields.get("alphaCutoff", 0.5) if fields.get("alphaMode") == "MASK" else 0 if opaque else None
            material.texture, material.missing_texture = self._texture(use["index"], cutoff)
        if _UNLIT in extensions:
            material.mode = "textmap_3d"
        return Finish(material, use)

    def _read_texture(self, index: int, cutoff: float | None) -> tuple[Texture | None, str]:
        """Return a texture, whose alpha is all or nothing if there is a `cutoff`; or the name of a missing one."""
        fields = entry(self._tree, "textures", index)
        picture = fields.get("source", fields.get("extensions", {}).get("EXT_texture_webp", {}).get("source"))
        image, name = (None, f"texture {index}") if picture is None else self._image(picture)
        if image is None:
            return None, name
        sampler = entry(self._tree, "samplers", fields["sampler"]) if "sampler" in fields else {}
        wrap = next((wrap for wrap, code in _WRAPS.items() if code == sampler.get("wrapS")), "repeat")
        if cutoff is not None and image.has_alpha:
            self._arrays.spend(image.pixels.nbytes)
            alpha = np.where(image.pixels[..., 3:] >= 255 * cutoff, 255, 0).astype(np.uint8)
            image = Texture(np.concatenate([image.pixels[..., :3], alpha], axis=2), name=image.name)
        return Texture(image, wrap=wrap, filter="nearest" if sampler.get("magFilter") == _NEAREST else "trilinear"), ""

    def _read_image(self, index: int) -> tuple[Texture | None, str]:
        fields = entry(self._tree, "images", index)
        data = bytes(self._arrays.view(fields["bufferView"])) if "bufferView" in fields else embedded(fields["uri"])
        if data is None:
            return self._source.texture(name := file_name(fields["uri"], self._source)), name
        name = name_of(fields) or f"image{index}"
        return self._source.readable_texture(data, name), name


def name_of(fields: Json) -> str:
    """Return the name of one of the tree's items, without the half characters that JSON can spell."""
    return str(fields.get("name", "")).encode(errors="replace").decode()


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
