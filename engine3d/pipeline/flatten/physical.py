"""What a material gives a mode that reads its physical fields and its maps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.srgb import linear_from_srgb
from engine3d.pipeline.layout.scene import PHYSICAL
from engine3d.pipeline.shade.variants import COMMON_MAPS, MATERIAL_FEATURES
from engine3d.scene.bump import normal_map_of
from engine3d.scene.material import Material
from engine3d.scene.record import column_of
from engine3d.scene.texture import Texture

_NONE, _MAPS, _LAYERS, _GLASS = (frozenset(MATERIAL_FEATURES[:count]) for count in range(4))
_AS_THEY_ARE = (
    "ior",
    "reflectance",
    "clearcoat",
    "clearcoat_roughness",
    "sheen_roughness",
    "transmission",
    "thickness",
    "unlit",
)
_LARGEST = 1e30


def maps_of(material: Material) -> dict[str, Texture]:
    """Return a material's maps as they are drawn. The glow of a classic material goes by its texture."""
    maps = {**material.maps, "normal": normal_map_of(material), "bump": None}
    if material.glows_by_its_texture:
        maps["emissive"] = material.texture
    return {name: each for name, each in maps.items() if each is not None}


def features_of(material: Material) -> frozenset[str]:
    """Return the `MATERIAL_FEATURES` that it takes to draw a material."""
    if material.transmission:
        return _GLASS
    if material.clearcoat or material.unlit or any(material.sheen):
        return _LAYERS
    if material.maps:
        return _MAPS if material.maps.keys() <= COMMON_MAPS else _LAYERS
    if material.texture is None:
        return _NONE
    return _MAPS if material.texture.uv_set or material.glows_by_its_texture else _NONE


def glassiness(material: Material) -> float:
    """Return the share of a material that light goes through, on average over its maps."""
    metallic = material.metal_and_roughness[0] * _mean(material.maps.get("metallic_roughness"), 2)
    return material.transmission * _mean(material.maps.get("transmission"), 0) * (1 - metallic)


def _mean(texture: Texture | None, channel: int) -> float:
    if texture is None:
        return 1.0
    if (key := ("mean", channel)) not in texture.cache:
        texture.cache[key] = texture.pixels[..., channel].mean() / 255
    return float(texture.cache[key])


def physical_rows(materials: Sequence[Material]) -> NDArray[Any]:
    """Return a `PHYSICAL` for each material."""
    numbers = {name: linear_from_srgb(column_of(materials, name, 3)) for name in ("color", "emissive", "sheen")}
    numbers |= {name: column_of(materials, name) for name in _AS_THEY_ARE}
    numbers["emissive"] *= column_of(materials, "emissive_strength")[:, None]
    numbers["reflectance_color"] = column_of(materials, "reflectance_color", 3)
    numbers["metallic"], numbers["roughness"] = np.transpose([each.metal_and_roughness for each in materials])
    # Beer's law: white light turns `attenuation_color` over `attenuation_distance`.
    left = np.maximum(linear_from_srgb(column_of(materials, "attenuation_color", 3)), 1e-12)
    distances = np.maximum([each.attenuation_distance or np.inf for each in materials], 1 / _LARGEST)
    numbers["absorption"] = -np.log(left) / distances[:, None]
    rows = np.empty(len(materials), PHYSICAL)
    for name, values in numbers.items():
        rows[name] = np.minimum(values, _LARGEST)
    return rows
