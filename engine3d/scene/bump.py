"""Bump maps, as the normal maps that give the same slopes."""

import numpy as np

from engine3d.scene.material import Material
from engine3d.scene.texture import Texture

RELIEF = 1 / 64
"""How far white stands above black at strength 1, as a share of the image's longer side."""

_PADDING = {"repeat": "wrap", "clamp": "edge", "mirror": "symmetric"}


def normal_map_of(material: Material) -> Texture | None:
    """Return the material's normal map, or else what its bump map comes to."""
    if "normal" in material.maps or (bump := material.maps.get("bump")) is None:
        return material.maps.get("normal")
    strength, normals = bump.cache.get(key := ("normals", bump.wrap), (None, None))
    if strength != bump.strength:  # only the last is kept, since a film may have one for each frame
        bump.cache[key] = bump.strength, (normals := _normals(bump))
    return Texture(normals, **bump.settings).replace(strength=1)


def _normals(bump: Texture) -> Texture:
    """Take central differences. Rows run down and v runs up. The strength goes in before bytes can round it off."""
    relief = RELIEF * max(bump.size) * min(max(bump.strength, -1e6), 1e6)
    heights = bump.pixels[..., :3] @ np.full(3, relief / (3 * 255), np.float32)
    across, up = (
        np.pad(heights, widths, _PADDING[wrap])  # type: ignore[call-overload]
        for widths, wrap in zip((((0, 0), (1, 1)), ((1, 1), (0, 0))), bump.wraps, strict=True)
    )
    normals = np.dstack([across[:, :-2] - across[:, 2:], up[2:] - up[:-2], np.full_like(heights, 2)])
    return Texture((0.5 + 0.5 * normals / np.linalg.norm(normals, axis=2, keepdims=True)).clip(0, 1))
