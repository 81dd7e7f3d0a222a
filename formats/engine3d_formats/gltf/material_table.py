"""Where glTF keeps each field of a material, and how it samples and places a texture. Both directions go by this."""

import math
from typing import NamedTuple

SURFACE = "pbrMetallicRoughness"
UNLIT = "KHR_materials_unlit"
GLOSSY = "KHR_materials_pbrSpecularGlossiness"
TRANSFORM = "KHR_texture_transform"
WEBP, BASISU = "EXT_texture_webp", "KHR_texture_basisu"
_IOR, _SPECULAR, _STRENGTH, _COAT, _SHEEN, _TRANSMISSION, _VOLUME = (
    f"KHR_materials_{name}"
    for name in ("ior", "specular", "emissive_strength", "clearcoat", "sheen", "transmission", "volume")
)

WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
NEAREST, LINEAR, TRILINEAR = 9728, 9729, 9987


class Factor(NamedTuple):
    """A number, or three, under `key` in a `section`: the material itself (""), its `SURFACE`, or an extension."""

    section: str
    key: str
    default: float | tuple[float, float, float]
    least: float = 0
    most: float = 1
    is_color: bool = False
    """Whether ours is the sRGB form of it."""


class Slot(NamedTuple):
    """A reference to a texture, and the key in that of its strength, if it has one."""

    section: str
    key: str
    strength: str = ""


FACTORS = {
    "metallic": Factor(SURFACE, "metallicFactor", 1),
    "roughness": Factor(SURFACE, "roughnessFactor", 1),
    "emissive": Factor("", "emissiveFactor", (0, 0, 0), is_color=True),
    "emissive_strength": Factor(_STRENGTH, "emissiveStrength", 1, most=math.inf),
    "ior": Factor(_IOR, "ior", 1.5, least=1, most=math.inf),
    "reflectance": Factor(_SPECULAR, "specularFactor", 1),
    "reflectance_color": Factor(_SPECULAR, "specularColorFactor", (1, 1, 1), most=math.inf),
    "clearcoat": Factor(_COAT, "clearcoatFactor", 0),
    "clearcoat_roughness": Factor(_COAT, "clearcoatRoughnessFactor", 0),
    "sheen": Factor(_SHEEN, "sheenColorFactor", (0, 0, 0), is_color=True),
    "sheen_roughness": Factor(_SHEEN, "sheenRoughnessFactor", 0),
    "transmission": Factor(_TRANSMISSION, "transmissionFactor", 0),
    "thickness": Factor(_VOLUME, "thicknessFactor", 0, most=math.inf),
    "attenuation_color": Factor(_VOLUME, "attenuationColor", (1, 1, 1), is_color=True),
    "attenuation_distance": Factor(_VOLUME, "attenuationDistance", math.inf, least=1e-30, most=math.inf),
}
"""By the name of our field. Where glTF has infinity, we have None."""

BASE = "base"
SLOTS = {
    BASE: Slot(SURFACE, "baseColorTexture"),
    "metallic_roughness": Slot(SURFACE, "metallicRoughnessTexture"),
    "normal": Slot("", "normalTexture", "scale"),
    "emissive": Slot("", "emissiveTexture"),
    "occlusion": Slot("", "occlusionTexture", "strength"),
    "reflectance": Slot(_SPECULAR, "specularTexture"),
    "reflectance_color": Slot(_SPECULAR, "specularColorTexture"),
    "clearcoat": Slot(_COAT, "clearcoatTexture"),
    "clearcoat_roughness": Slot(_COAT, "clearcoatRoughnessTexture"),
    "clearcoat_normal": Slot(_COAT, "clearcoatNormalTexture", "scale"),
    "sheen": Slot(_SHEEN, "sheenColorTexture"),
    "sheen_roughness": Slot(_SHEEN, "sheenRoughnessTexture"),
    "transmission": Slot(_TRANSMISSION, "transmissionTexture"),
    "thickness": Slot(_VOLUME, "thicknessTexture"),
}
"""By the name of our map, with `BASE` for the material's `texture`. The first have the first pick of the UV sets."""

EXTENSIONS = {UNLIT, GLOSSY, TRANSFORM, WEBP, BASISU, *(factor.section for factor in FACTORS.values())} - {"", SURFACE}
"""Those that are understood."""


def lower_left(angle: float, v_scale: float) -> tuple[float, float]:
    """Return the offset in our UVs of a texture that glTF turns and scales about its top left, not its bottom left."""
    return v_scale * math.sin(angle), 1 - v_scale * math.cos(angle)
