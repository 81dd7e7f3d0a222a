"""Colours, maps and materials."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine3d import Material, Texture
from engine3d.maths.arrays import Floats, Vec3
from engine3d_formats.dot_3ds.chunks import Chunk
from engine3d_formats.dot_3ds.conventions import exponent_of
from engine3d_formats.dot_3ds.layout import Id, MapFlag, Shading

_GREY = (0.588, 0.588, 0.588)
_WHITE = (1.0, 1.0, 1.0)
_UNUSED_MAPS = {
    Id.BUMP_MAP: "bump maps",
    Id.SPECULAR_MAP: "specular maps",
    Id.SECOND_DIFFUSE_MAP: "second diffuse maps",
    Id.SHININESS_MAP: "shininess maps",
    Id.SELF_ILLUMINATION_MAP: "self-illumination maps",
}


def colors_in(chunk: Chunk | None) -> list[Vec3]:
    """Return the colours that a chunk wraps. Their "linear" twins count only where they stand alone."""
    if chunk is None:
        return []
    found = chunk.all(Id.FLOAT_COLOR, Id.BYTE_COLOR) or chunk.all(Id.LINEAR_FLOAT_COLOR, Id.LINEAR_BYTE_COLOR)
    scaled = [
        np.divide(color.value, 255 if color.id in (Id.BYTE_COLOR, Id.LINEAR_BYTE_COLOR) else 1) for color in found
    ]
    return [tuple(color.clip(0, 1).tolist()) for color in scaled]


def color_in(chunk: Chunk | None, default: Vec3) -> Vec3:
    """Return the first colour that a chunk wraps."""
    return next(iter(colors_in(chunk)), default)


def _share_in(chunk: Chunk | None, default: float = 0.0) -> float:
    for percent in chunk.all(Id.PERCENT, Id.FLOAT_PERCENT) if chunk else ():
        return float(np.clip(percent.value / (100 if percent.id == Id.PERCENT or percent.value > 1 else 1), 0, 1))
    return default


@dataclass(frozen=True, eq=False)
class Finish:
    """A material, with what it asks of the faces that wear it."""

    material: Material
    uv_matrix: Floats | None = None
    """(2, 3): the map's scale, offset and angle, which go into the faces' UVs."""
    faceted: bool = False


class _Map(NamedTuple):
    """A map's settings, and its image if that was found."""

    name: str = ""
    texture: Texture | None = None
    strength: float = 1.0
    flags: int = 0


class Palette:
    """The materials of a scene, by name."""

    def __init__(self, scene: Chunk) -> None:
        self._scene = scene
        self._blends: dict[tuple[_Map, _Map, Vec3], Texture] = {}
        self._blended_pixels = 0
        self._finishes: dict[str, Finish] = {}
        self.default = Finish(Material(_GREY, name="default"))
        for chunk in scene.all(Id.MATERIAL):
            with chunk.blamed():
                finish = self._read(chunk)
            self._finishes.setdefault(finish.material.name, finish)
        self._any_case = {name.casefold(): finish for name, finish in self._finishes.items()}

    def find(self, name: str) -> Finish:
        """Return the material that faces mean by `name`; the default one if there is none."""
        if (finish := self._finishes.get(name) or self._any_case.get(name.casefold())) is None and name:
            self._scene.source.report.note(f"material {name!r} is used but not defined")
        return finish or self.default

    def _read(self, chunk: Chunk) -> Finish:
        color, shininess = color_in(chunk.first(Id.DIFFUSE), _GREY), _share_in(chunk.first(Id.SHININESS))
        diffuse, opacity, mirror = (
            self._map(chunk, kind) for kind in (Id.DIFFUSE_MAP, Id.OPACITY_MAP, Id.REFLECTION_MAP)
        )
        texture, glow = self._texture(diffuse, opacity, color), _share_in(chunk.first(Id.SELF_ILLUMINATION))
        shading = Shading.WIRE if chunk.has(Id.WIRE) else chunk.get(Id.SHADING, Shading.PHONG)
        material = Material(
            _WHITE if diffuse.texture else color,
            name=chunk.get(Id.MATERIAL_NAME, ""),
            # Before release 3, one number set both the size and the strength of the highlight.
            specular=_share_in(chunk.first(Id.SHININESS_STRENGTH), shininess),
            specular_color=color_in(chunk.first(Id.SPECULAR), _WHITE),
            shininess=exponent_of(shininess),
            emissive=0.0 if texture else np.multiply(color, glow),
            opacity=1 - _share_in(chunk.first(Id.TRANSPARENCY)),
            two_sided=chunk.has(Id.TWO_SIDED),
            texture=texture,
            missing_texture="" if diffuse.texture else diffuse.name,
            environment=mirror.texture,
            reflectivity=mirror.strength,
            line_width=min(max(chunk.get(Id.WIRE_WIDTH, 1.0), 1.0), 64.0) if shading == Shading.WIRE else 1.0,
        )
        material.mode = _mode(material, shading, glow)
        _report_unused(chunk)
        chunk.skipped("partial self-illumination of maps", bool(texture) and 0 < glow < 1)
        placed = chunk.first(Id.DIFFUSE_MAP if diffuse.name else Id.OPACITY_MAP)
        return Finish(material, _uv_matrix(placed) if placed else None, shading == Shading.FLAT)

    def _map(self, material: Chunk, kind: Id) -> _Map:
        if (chunk := material.first(kind)) is None or not (name := chunk.get(Id.MAP_NAME, "").strip()):
            return _Map()
        flags = chunk.get(Id.MAP_FLAGS, 0)
        wrap = "mirror" if flags & MapFlag.MIRROR else "clamp" if flags & MapFlag.NO_TILING else "repeat"
        return _Map(name, chunk.source.texture(name, wrap), _share_in(chunk, 1.0), flags)

    def _texture(self, diffuse: _Map, opacity: _Map, color: Vec3) -> Texture | None:
        """Return one image that does the work of a diffuse map at any strength and an opacity map."""
        if opacity.texture is diffuse.texture and opacity.flags & MapFlag.USE_ALPHA:
            opacity = _Map()
        if (base := diffuse.texture or opacity.texture) is None:
            return None
        altered = diffuse.flags & (MapFlag.NEGATIVE | MapFlag.IGNORE_ALPHA * base.has_alpha)
        if opacity.texture is None and diffuse.strength == 1 and not altered:
            return base
        if (recipe := (diffuse, opacity, color if diffuse.strength < 1 else _WHITE)) not in self._blends:
            self._blended_pixels += base.size[0] * base.size[1]
            self._scene.source.check_limit("texture_pixels", self._blended_pixels)
            self._blends[recipe] = Texture(_blend(*recipe, base.size), name=Path(base.name).stem, wrap=base.wrap)
        return self._blends[recipe]


def _blend(diffuse: _Map, opacity: _Map, color: Vec3, size: tuple[int, int]) -> np.ndarray:
    def applied(layer: _Map, pixels: np.ndarray, under: Vec3 | float) -> np.ndarray:
        shown = 255 - pixels if layer.flags & MapFlag.NEGATIVE else pixels
        return np.asarray(
            shown * np.float32(layer.strength) + np.float32(255 * (1 - layer.strength)) * np.array(under, "f") + 0.5
        )

    pixels = np.full((size[1], size[0], 4), 255, np.uint8)
    if diffuse.texture:
        pixels[..., :3] = applied(diffuse, diffuse.texture.pixels[..., :3], color)
        if not diffuse.flags & MapFlag.IGNORE_ALPHA:
            pixels[..., 3] = diffuse.texture.pixels[..., 3]
    if opacity.texture:
        image = opacity.texture.to_image().resize(size)
        by_alpha = opacity.texture.has_alpha and not opacity.flags & MapFlag.IGNORE_ALPHA
        pixels[..., 3] = applied(opacity, np.asarray(image.getchannel("A") if by_alpha else image.convert("L")), 1.0)
    return pixels


def _mode(material: Material, shading: int, glow: float) -> str | None:
    """Return the shading mode, or None where only the engine's own choice shows all that the material has."""
    if shading == Shading.WIRE:
        return "wire"
    if material.environment:
        return None
    if material.texture:
        return "textmap_3d" if glow >= 0.5 else "gouraud_mapping_3d" if shading == Shading.GOURAUD else None
    return "flat" if shading == Shading.FLAT else "gouraud" if shading == Shading.GOURAUD else None


def _uv_matrix(chunk: Chunk) -> Floats | None:
    scale = [chunk.get(kind) or 1.0 for kind in (Id.U_SCALE, Id.V_SCALE)]
    offset = -chunk.get(Id.U_OFFSET, 0.0), chunk.get(Id.V_OFFSET, 0.0)
    angle = np.radians(chunk.get(Id.MAP_ANGLE, 0.0))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    matrix = np.column_stack([turn * scale, turn @ np.subtract(offset, 0.5) + 0.5])
    return None if np.array_equal(matrix, np.eye(2, 3)) else matrix


def _report_unused(chunk: Chunk) -> None:
    for kind, what in _UNUSED_MAPS.items():
        chunk.skipped(what, sum(bool(found.get(Id.MAP_NAME)) for found in chunk.all(kind)))
    chunk.skipped("automatic reflections", sum(found.value.flags & 1 for found in chunk.all(Id.AUTOMATIC_REFLECTION)))
    chunk.skipped("additive blending", chunk.has(Id.ADDITIVE))
