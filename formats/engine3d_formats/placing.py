"""Where maps lie, in formats with one set of UVs.

Programs disagree on a map's own scale, offset and angle, so those of the base texture are baked into the UVs. A
material's other maps then keep only what sets them apart from it.
"""

import math
from collections.abc import Iterable

import numpy as np

from engine3d import Material, Texture
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import plane_turn
from engine3d_formats.report import Report

_UNMOVED = np.eye(2, 3)
_WIDEST_FIRST = ("repeat", "mirror", "clamp")


def placed(texture: Texture, matrix: Floats, baked: Floats = _UNMOVED) -> Texture | None:
    """Return a texture that lies as the (2, 3) `matrix` says, on UVs that `baked` has moved already.

    Returns None if that takes a shear, or if `baked` cannot be undone.
    """
    if np.array_equal(matrix, baked):
        return texture.replace(offset=(0, 0), rotation=0, scale=1) if texture.is_transformed else texture
    if not abs(np.linalg.det(baked[:, :2])) > 1e-18:
        return None
    rest = matrix @ np.linalg.inv(np.vstack([baked, (0, 0, 1)]))
    # A half turn is the same as two mirrorings, which more formats can hold.
    angle = math.degrees((math.atan2(rest[1, 0], rest[0, 0]) + math.pi / 2) % math.pi - math.pi / 2)
    unturned = plane_turn(-angle) @ rest[:, :2]
    if not abs(unturned[0, 1]) <= 1e-6 * np.abs(unturned).max():
        return None
    offset, scale = rest[:, 2].round(12), unturned.diagonal().round(12)
    return texture.replace(offset=offset, rotation=round(angle, 9), scale=scale)


def bake_placing(material: Material, unmoved: Texture | None) -> Floats | None:
    """Take the base texture's transform out of a material that has been read, and return it for the UVs.

    `unmoved` is that texture without it, which other materials may share. Returns None, and leaves each map its own
    transform, if there is none or the other maps could not follow.
    """
    if (base := material.texture) is None or not base.is_transformed:
        return None
    maps = {name: placed(each, each.transform, base.transform) for name, each in material.maps.items()}
    if None in maps.values():
        return None
    material.texture, material.maps = unmoved, maps
    return base.transform


def maps_to_write(material: Material, names: Iterable[str], report: Report, *, turns: bool) -> dict[str, Texture]:
    """Return those of the named maps that can lie right on the base texture's baked UVs, and count the others.

    `turns` is whether the format can rotate a map.
    """
    uv_set, baked = (material.texture.uv_set, material.texture.transform) if material.texture else (0, _UNMOVED)
    kept = {}
    for name in names:
        if own := material.maps.get(name):
            moved = placed(own, own.transform, baked) if own.uv_set == uv_set else None
            if moved and (turns or not moved.rotation):
                kept[name] = moved
            else:
                report.lost(f"{name} maps that lie differently from the texture")
    return kept


def one_wrap(texture: Texture, report: Report) -> str:
    """Return a wrap for both u and v. Where they differ, tiling wins: clamping would smear all but one tile."""
    report.lost("wrapping that differs between u and v", not isinstance(texture.wrap, str))
    return min(texture.wraps, key=_WIDEST_FIRST.index)
