"""Our materials as glTF's."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine3d import Material, Texture
from engine3d.maths.srgb import linear_from_srgb
from engine3d.scene.bump import normal_map_of
from engine3d_formats.gltf.container import Json
from engine3d_formats.gltf.material_table import (
    BASE,
    FACTORS,
    LINEAR,
    NEAREST,
    SLOTS,
    SURFACE,
    TRANSFORM,
    TRILINEAR,
    UNLIT,
    WRAPS,
    Slot,
    lower_left,
)
from engine3d_formats.shading import alpha_mode_of, even_glow

_PLAIN = Material()


class Wearer(NamedTuple):
    """What the form of a material depends on in the primitive that has it."""

    uv_sets: int
    has_alphas: bool
    needs_normal_map: bool
    """glTF makes up tangents for a normal map only, so a coat's normals are invalid with neither."""


def material_fields(material: Material, wearer: Wearer, index_of: Callable[[Texture], int]) -> Json:
    """Return a material as glTF. `index_of` stores a texture."""
    uv_sets, has_alphas, needs_normal_map = wearer
    sections: dict[str, Json] = defaultdict(dict)
    sections[SURFACE]["baseColorFactor"] = [*linear_from_srgb(material.color).tolist(), material.opacity]
    for name, texture in _textures(material, needs_normal_map).items() if uv_sets else ():
        slot = SLOTS[name]
        sections[slot.section][slot.key] = {"index": index_of(texture)} | _reference(texture, slot, uv_sets)
    values = {field: getattr(material, field) for field in FACTORS}
    values["metallic"], values["roughness"] = material.metal_and_roughness
    values["emissive"] = material.emissive if uv_sets else even_glow(material)
    used = {*sections, *(FACTORS[field].section for field, value in values.items() if value != getattr(_PLAIN, field))}
    for field, factor in FACTORS.items():
        if factor.section in used and (value := values[field]) is not None:
            sections[factor.section][factor.key] = linear_from_srgb(value).tolist() if factor.is_color else value
    if material.unlit:
        sections[UNLIT] = {}
    mode = alpha_mode_of(material, has_alphas)
    fields = {"name": material.name, SURFACE: sections.pop(SURFACE), **sections.pop("", {})}
    fields |= {"doubleSided": material.two_sided, "alphaMode": mode}
    fields |= {"alphaCutoff": material.alpha_cutoff} if mode == "MASK" else {}
    return fields | ({"extensions": dict(sections)} if sections else {})


def _textures(material: Material, needs_normal_map: bool) -> dict[str, Texture]:
    textures = {BASE: material.texture, **material.maps, "normal": normal_map_of(material)}
    if needs_normal_map and textures["normal"] is None:
        textures["normal"] = material.maps["clearcoat_normal"].replace(strength=0)
    if material.glows_by_its_texture:
        textures["emissive"] = material.texture
    return {name: texture for name in SLOTS if (texture := textures.get(name)) is not None}


def _reference(texture: Texture, slot: Slot, uv_sets: int) -> Json:
    fields: Json = {"texCoord": 1} if texture.uv_set and uv_sets > 1 else {}
    if slot.strength and texture.strength != 1:
        fields[slot.strength] = (
            float(np.clip(texture.strength, 0, 1)) if slot.strength == "strength" else texture.strength
        )
    if texture.is_transformed:
        angle, (right, up) = math.radians(texture.rotation), texture.offset
        left, bottom = lower_left(angle, texture.scale[1])
        transform = {"offset": [right - left, bottom - up], "rotation": angle, "scale": texture.scale}
        fields["extensions"] = {TRANSFORM: transform}
    return fields


def sampler_fields(wraps: tuple[str, str], filter: str) -> Json:
    """Return how a texture wraps and is filtered, as glTF."""
    larger, smaller = (NEAREST, NEAREST) if filter == "nearest" else (LINEAR, TRILINEAR)
    return {"wrapS": WRAPS[wraps[0]], "wrapT": WRAPS[wraps[1]], "magFilter": larger, "minFilter": smaller}
