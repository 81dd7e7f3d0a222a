"""glTF's materials as ours."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from engine3d import Material, Texture, checks
from engine3d.maths.srgb import srgb_from_linear
from engine3d_formats.gltf.accessors import Accessors
from engine3d_formats.gltf.items import Item
from engine3d_formats.gltf.material_table import BASE, FACTORS, GLOSSY, SLOTS, SURFACE, UNLIT, Factor, Slot
from engine3d_formats.gltf.textures import Textures
from engine3d_formats.shading import set_alpha_mode, set_roughness
from engine3d_formats.source import Source

_ENDLESS_IOR = 1000  # with it, `reflectance_color` alone decides how much is mirrored
# Specular-glossiness takes the place of the surface. Its glossiness is read as a roughness, and then turned round.
_GLOSSY_FACTORS = {field: factor for field, factor in FACTORS.items() if factor.section != SURFACE} | {
    "roughness": Factor(GLOSSY, "glossinessFactor", 1),
    "reflectance_color": Factor(GLOSSY, "specularFactor", (1, 1, 1)),
}
_GLOSSY_SLOTS = {name: slot for name, slot in SLOTS.items() if name != "metallic_roughness"} | {
    BASE: Slot(GLOSSY, "diffuseTexture"),
    "reflectance_color": Slot(GLOSSY, "specularGlossinessTexture"),
}


class Finish(NamedTuple):
    """A material, and what it wants of a primitive."""

    material: Material
    tex_coords: tuple[int, ...]
    """The numbers of the UVs that become `uvs` and `second_uvs`."""
    uses_alpha: bool


class Finishes:
    """A file's materials, each made when first asked for."""

    def __init__(self, accessors: Accessors, source: Source) -> None:
        self._accessors, self._report, self._default = accessors, source.report, Item({})
        self._textures = Textures(accessors, source)
        self._finish, self._roughness_map = cache(self._read), cache(self._bake_roughness)

    def of(self, primitive: Item) -> Finish:
        """Return a primitive's material, or glTF's default one."""
        return self._finish(primitive.link("material", "materials") if "material" in primitive else self._default)

    def _read(self, item: Item) -> Finish:
        extensions, surface = item.child("extensions"), item.child(SURFACE)
        is_glossy = GLOSSY in extensions
        base, key = (extensions.child(GLOSSY), "diffuseFactor") if is_glossy else (surface, "baseColorFactor")
        *color, opacity = self._within(base.numbers(key, 1, 1, 1, 1), 0, 1, key)
        fields = {
            field: self._factor(_section(item, factor.section), factor)
            for field, factor in (_GLOSSY_FACTORS if is_glossy else FACTORS).items()
            if factor.section in ("", SURFACE) or factor.section in extensions
        }
        maps, missing, tex_coords = self._maps(item, _GLOSSY_SLOTS if is_glossy else SLOTS)
        if is_glossy:
            glossiness = fields["roughness"]
            fields |= {"metallic": 0, "ior": _ENDLESS_IOR, "roughness": 1 - glossiness}
            if (varying := maps.get("reflectance_color")) is not None and varying.has_alpha:
                fields["roughness"], maps["metallic_roughness"] = 1, self._roughness_map(varying, glossiness)
        if "emissive" in missing:  # the factor is for the few spots that glow, and alone would make all of it glow
            fields["emissive"] = 0
        if "clearcoat_normal" in maps and "normal" in maps and not maps["normal"].strength:
            del maps["normal"]  # it is there only for the coat to have tangents
        texture = maps.pop(BASE, None)
        material = Material(
            srgb_from_linear(color),
            opacity=opacity,
            texture=texture,
            missing_texture=missing.get(BASE, ""),
            maps=maps,
            two_sided=item.get("doubleSided", bool, False),
            unlit=UNLIT in extensions,
            name=item.name,
            **fields,
        )
        if "metallic_roughness" not in maps:
            set_roughness(material, fields["roughness"])
        cutoff = self._factor(item, Factor("", "alphaCutoff", 0.5, most=math.inf))
        return Finish(material, tex_coords, set_alpha_mode(material, item.get("alphaMode", checks.text, ""), cutoff))

    def _factor(self, section: Item, factor: Factor) -> Any:
        key, default = factor.key, factor.default
        given = section.numbers(key, *default) if isinstance(default, tuple) else section.number(key, default)
        if key == "ior" and given == 0:  # glTF's way to say infinity
            return _ENDLESS_IOR
        value = self._within(given, factor.least, factor.most, key)
        return srgb_from_linear(value) if factor.is_color else None if value == math.inf else value

    def _within(self, given: float | tuple[float, ...], least: float, most: float, key: str) -> Any:
        numbers = given if isinstance(given, tuple) else (given,)
        inside = tuple(min(max(number, least), most) for number in numbers)
        self._report.count("brought into range", key, math.dist(inside, numbers) > 1e-4)  # not for mere rounding
        return inside if isinstance(given, tuple) else inside[0]

    def _maps(self, item: Item, slots: dict[str, Slot]) -> tuple[dict[str, Texture], dict[str, str], tuple[int, ...]]:
        """Return the textures, the names of those that could not be had, and the two sets of UVs to read."""
        uses = {
            name: self._textures.use(info, slot.strength)
            for name, slot in slots.items()
            if slot.key in (section := _section(item, slot.section)) and "index" in (info := section.child(slot.key))
        }
        tex_coords = tuple(sorted(list(dict.fromkeys([*(use.tex_coord for use in uses.values()), 0, 1]))[:2]))
        usable = {name: use for name, use in uses.items() if use.tex_coord in tex_coords}
        self._report.count("skipped", "maps on a third set of UVs", len(uses) - len(usable))
        self._textures.decode(list(usable.values()))
        found = {name: self._textures.texture(use, tex_coords.index(use.tex_coord)) for name, use in usable.items()}
        maps = {name: each for name, each in found.items() if isinstance(each, Texture)}
        return maps, {name: str(found.get(name, "")) for name in uses if name not in maps}, tex_coords

    def _bake_roughness(self, glossy: Texture, glossiness: float) -> Texture:
        """Return a metal and roughness map for a texture whose alpha is glossiness."""
        self._accessors.spend(glossy.pixels.nbytes)
        pixels = np.full_like(glossy.pixels, 255)
        pixels[..., 1] = (255 - np.rint(np.arange(256) * glossiness)).astype(np.uint8)[glossy.pixels[..., 3]]
        return Texture(pixels, **glossy.settings).replace(name=f"roughness of {glossy.name}")


def _section(material: Item, name: str) -> Item:
    return material.child(name) if name == SURFACE else material.extension(name) if name else material
