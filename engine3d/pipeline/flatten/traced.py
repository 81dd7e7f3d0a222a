"""What the path tracer makes of faces: the physical material that is nearest to each one's mode."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from engine3d.modes import BUILT_IN
from engine3d.modes.registry import Mode
from engine3d.pipeline.flatten.pieces import Part
from engine3d.scene.material import Material

if TYPE_CHECKING:
    from engine3d.shading import Pixel, Vector

_UNTEXTURED = ("flat", "gouraud", "z_gouraud", "phong")
_UNLIT = ("textmap", "textmap_3d", "hidden_line")
_HIDDEN_BY_GLASS = 0.25


def _hold_out(pixel: Pixel) -> Vector | tuple[Vector, float]:
    """To the rasteriser a traced face is paper: it hides lines, and has a depth."""
    _ = pixel.material, pixel.emission  # so that its surface gets the physical fields and the maps
    return (pixel.paper, _HIDDEN_BY_GLASS) if pixel.is_glass else pixel.paper


TRACED = [Mode(name, _hold_out, "faces", {}, True, False) for name in ("traced", "traced flat", "traced unlit")]
SMOOTH, FACETED, UNTONED = TRACED
_STAND_INS = {"flat": FACETED} | dict.fromkeys(_UNLIT, UNTONED)


def for_tracing(
    parts: Sequence[Part], materials: Sequence[Material], modes: Sequence[Mode]
) -> tuple[list[Material], list[Mode]]:
    """Return the material and the mode of each part. Lines, dots and clouds keep theirs."""
    nearest = cache(_nearest)
    pairs = [
        (nearest(material, mode), _STAND_INS.get(mode.name, SMOOTH)) if part.kind == "faces" else (material, mode)
        for part, material, mode in zip(parts, materials, modes, strict=True)
    ]
    return [material for material, _ in pairs], [mode for _, mode in pairs]


def _nearest(material: Material, mode: Mode) -> Material:
    if mode not in BUILT_IN:
        warnings.warn(f"the mode {mode.name!r} cannot be traced, so its material is shown without it", stacklevel=1)
    if mode.name in _UNLIT:
        return material.replace(unlit=True, transmission=0)
    if mode.name == "environment_mapping":
        texture = material.texture if material.environment else None  # or else that is what it mirrored
        return material.replace(metallic=material.reflectivity, roughness=0, texture=texture)
    if mode.name == "pbr":
        return material
    has_gloss, texture = material.specular or material.is_physical, material.texture
    return material.replace(
        reflectance=material.reflectance if has_gloss else 0, texture=None if mode.name in _UNTEXTURED else texture
    )
