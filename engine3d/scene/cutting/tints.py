"""The colour of a cap: that of its part, with the mean of what its texture and point colours add along the rim."""

from collections.abc import Sequence

import numpy as np

from engine3d.maths.arrays import Floats, Ints, Vec3
from engine3d.scene.cutting.clipping import Clipped
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.texture import Texture

_ALONG = np.array([0.09, 0.35, 0.62, 0.88])[:, None, None]  # where a segment's texels are read
_CUT_ROUGHNESS = 0.7


def tints_of(mesh: Mesh, materials: Sequence[Material], rims: Clipped, slots: Ints) -> Floats:
    """Return (n, 3) factors of the material's colour, for some segments on a mesh's faces."""
    tints = np.ones((len(slots), 3))
    if mesh.colors is not None:
        tints *= rims.values(mesh.colors).mean(axis=1)
    if mesh.face_colors is not None:
        tints *= mesh.face_colors[rims.rows, :3]
    for slot, material in enumerate(materials):
        if (texture := material.texture) is not None:
            uvs = mesh.second_uvs if texture.uv_set and mesh.second_uvs is not None else mesh.uvs
            if uvs is not None and (is_own := slots == slot).any():
                start, end = rims.values(uvs)[is_own].transpose(1, 0, 2)
                tints[is_own] *= _texels(texture, start + _ALONG * (end - start)).mean(axis=0)
    return tints


def _texels(texture: Texture, uvs: Floats) -> Floats:
    places = np.moveaxis(uvs @ texture.transform[:, :2].T + texture.transform[:, 2], -1, 0)
    u, v = (
        np.clip(each, 0, 1) if wrap == "clamp" else each % 1 if wrap == "repeat" else 1 - np.abs(each % 2 - 1)
        for each, wrap in zip(places, texture.wraps, strict=True)
    )
    height, width = texture.pixels.shape[:2]
    rows, columns = np.minimum((1 - v) * height, height - 1), np.minimum(u * width, width - 1)
    return texture.pixels[rows.astype(np.intp), columns.astype(np.intp), :3] / 255


def cut_material(part: Material, tint: Vec3) -> Material:
    """Return the inside of a material: with no images, and matte, since a flat mirror would not show its colour."""
    inside = part.replace(texture=None, maps=None, environment=None, specular=0, clearcoat=0)
    if tint != (1, 1, 1):
        inside.color = np.multiply(part.color, tint).clip(0, 1)
    if part.glows_by_its_texture or "emissive" in part.maps:
        inside.emissive = np.multiply(part.emissive, tint) * part.glows_by_its_texture
    if part.is_physical and not part.transmission:
        inside.metallic, inside.roughness = 0, _CUT_ROUGHNESS
    return inside
