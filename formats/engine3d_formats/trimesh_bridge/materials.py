"""trimesh's two kinds of material, in both directions. Its `PBRMaterial` is glTF's, without the extensions."""

from functools import cache
from typing import Any

import numpy as np
from trimesh.visual.color import DEFAULT_COLOR
from trimesh.visual.material import PBRMaterial, SimpleMaterial

from engine3d import Material, Texture
from engine3d.maths.arrays import Bytes, Floats
from engine3d.maths.srgb import linear_from_srgb, srgb_from_linear
from engine3d.scene.bump import normal_map_of
from engine3d_formats.report import Report
from engine3d_formats.shading import alpha_mode_of, even_glow, fractions, set_alpha_mode, set_highlight, set_roughness
from engine3d_formats.trimesh_bridge.sharing import shared

MAPS = {
    "metallic_roughness": "metallicRoughnessTexture",
    "normal": "normalTexture",
    "occlusion": "occlusionTexture",
    "emissive": "emissiveTexture",
}
"""What a `PBRMaterial` calls each of our maps that it can hold."""


class Importer:
    """Converts each material and image once, so that what was shared stays shared."""

    def __init__(self) -> None:
        self._materials: dict[int, tuple[Material, bool]] = {}
        self._textures: dict[int, Texture] = {}

    def material(self, theirs: Any) -> tuple[Material, bool]:
        """Return a material, and whether the alphas of points count in it."""
        if id(theirs) not in self._materials:
            convert = self._physical if isinstance(theirs, PBRMaterial) else self._classic
            material = Material(name=str(theirs.name or ""))
            self._materials[id(theirs)] = material, convert(theirs, material)
        return self._materials[id(theirs)]

    def _physical(self, theirs: Any, material: Material) -> bool:
        *color, material.opacity = fractions(given(theirs.baseColorFactor, [255] * 4))
        material.color, material.texture = srgb_from_linear(color), self._texture(theirs.baseColorTexture)
        material.emissive = srgb_from_linear(given(theirs.emissiveFactor, [0] * 3))
        metallic, roughness = np.clip([given(theirs.metallicFactor, 1), given(theirs.roughnessFactor, 1)], 0, 1)
        material.metallic, material.roughness, material.two_sided = metallic, roughness, bool(theirs.doubleSided)
        material.maps = {name: self._texture(getattr(theirs, key)) for name, key in MAPS.items()}
        set_roughness(material, roughness)
        return set_alpha_mode(material, given(theirs.alphaMode, "OPAQUE"), given(theirs.alphaCutoff, 0.5))

    def _classic(self, theirs: Any, material: Material) -> bool:
        *material.color, material.opacity = fractions(theirs.diffuse)
        material.texture = self._texture(theirs.image)
        if theirs.image is not None and (theirs.diffuse == DEFAULT_COLOR).all():
            material.color = "white"  # that grey stands for no colour given, and would darken the image
        if (theirs.specular != DEFAULT_COLOR).any():
            set_highlight(material, fractions(theirs.specular)[:3], theirs.glossiness)
        return True

    def _texture(self, image: Any) -> Texture | None:
        if image is not None and id(image) not in self._textures:
            self._textures[id(image)] = shared(Texture(image))
        return self._textures.get(id(image))


class Exporter:
    """Makes a `PBRMaterial` of a physical material and a `SimpleMaterial` of any other, and counts what each loses."""

    def __init__(self, report: Report) -> None:
        self._report, self._images = report, dict[int, Any]()
        self.material = cache(self._convert)

    def _convert(self, material: Material, has_uvs: bool, has_alphas: bool) -> Any:
        if material.is_physical:
            return self._physical(material, has_uvs, has_alphas)
        self.report_classic(material)
        return SimpleMaterial(  # type: ignore[no-untyped-call]
            image=self._image(material.texture),
            diffuse=as_bytes(np.array([material.color]), opacity_of(material))[0],
            specular=as_bytes(np.array([material.specular_color]) * material.specular)[0],
            glossiness=material.shininess,
            name=material.name or None,
        )

    def report_classic(self, material: Material) -> None:
        """Count what only a `PBRMaterial` holds, for a material that does not become one."""
        self._report.lost("emissive colours", any(material.emissive))
        self._report.lost("one-sided materials", not material.two_sided)
        has_alpha = material.transparent or (material.texture is not None and material.texture.has_alpha)
        self._report.lost("alpha cutoffs", material.alpha_cutoff is not None and has_alpha)
        self._report.lost("physical materials of lines and points", material.is_physical)

    def _physical(self, material: Material, has_uvs: bool, has_alphas: bool) -> Any:
        textures = {**material.maps, "normal": normal_map_of(material)}
        maps = {key: texture for name, key in MAPS.items() if (texture := textures.get(name)) is not None}
        if leading := leading_texture(material):
            apart = (
                each.uv_set != leading.uv_set or (each.transform != leading.transform).any() for each in maps.values()
            )
            self._report.lost("own placing of maps", sum(apart))
        self._report.lost("strengths of maps", sum(each.strength != 1 for each in maps.values()))
        metallic, roughness = material.metal_and_roughness
        return PBRMaterial(  # type: ignore[no-untyped-call]
            name=material.name or None,
            baseColorFactor=as_bytes(linear_from_srgb([material.color]), material.opacity)[0],
            baseColorTexture=self._image(material.texture),
            metallicFactor=metallic,
            roughnessFactor=roughness,
            emissiveFactor=linear_from_srgb(material.emissive if has_uvs else even_glow(material)),
            doubleSided=material.two_sided,
            alphaMode=alpha_mode_of(material, has_alphas),
            alphaCutoff=material.alpha_cutoff or None,
            **{key: self._image(texture) for key, texture in maps.items()},
        )

    def _image(self, texture: Texture | None) -> Any:
        if texture is not None and id(texture.cache) not in self._images:
            self._images[id(texture.cache)] = texture.to_image()
        return texture and self._images[id(texture.cache)]


def leading_texture(material: Material) -> Texture | None:
    """Return the texture that decides the one set of UVs."""
    return material.texture or next((material.maps[name] for name in (*MAPS, "bump") if name in material.maps), None)


def opacity_of(material: Material) -> float:
    """Return the opacity that shows: a cutoff of 0 makes everything solid."""
    return material.opacity if material.transparent else 1.0


def as_bytes(colors: Floats, alphas: Floats | float = 1.0) -> Bytes:
    """Return (n, 3) colours and their alphas as (n, 4) bytes."""
    rows = np.column_stack([colors, np.broadcast_to(alphas, len(colors))])
    return np.asarray(np.rint(rows.clip(0, 1) * 255), np.uint8)


def given(value: Any, default: Any) -> Any:
    """Return one of trimesh's values, or the default for one that it was not given."""
    return default if value is None else value
