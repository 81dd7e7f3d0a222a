"""Materials, and the image files that go beside the model."""

from collections.abc import Iterator
from pathlib import PureWindowsPath

import numpy as np
from PIL import Image

from engine3d import Material, Texture
from engine3d.maths.arrays import Vector
from engine3d_formats.dot_3ds.chunks import flag, pack
from engine3d_formats.dot_3ds.conventions import Placing, ascii_name, shininess_of
from engine3d_formats.dot_3ds.layout import PLACING, Id, MapFlag, Shading
from engine3d_formats.names import Names
from engine3d_formats.placing import maps_to_write, one_wrap
from engine3d_formats.shading import even_glow
from engine3d_formats.target import Target

_UNTINTED = (1.0, 1.0, 1.0, 1.0)
_UNLIT = ("textmap", "textmap_3d")
_SHADINGS: dict[str | None, Shading] = {
    "wire": Shading.WIRE,
    "flat": Shading.FLAT,
    **dict.fromkeys(("gouraud", "gouraud_mapping", "gouraud_mapping_3d"), Shading.GOURAUD),
    **dict.fromkeys((None, "phong", "phong_mapping", "phong_mapping_3d", "environment_mapping"), Shading.PHONG),
    **dict.fromkeys(("invisible", "pbr", *_UNLIT), Shading.PHONG),
}
_WRAPS = {"repeat": 0, "mirror": MapFlag.MIRROR, "clamp": MapFlag.NO_TILING}
_MAPS = {"reflectance_color": Id.SPECULAR_MAP, "bump": Id.BUMP_MAP, "emissive": Id.SELF_ILLUMINATION_MAP}
_MOST_BUMP = 0x7FFF


class MaterialWriter:
    """Gathers the materials that faces ask for, each once, in `chunks`."""

    def __init__(self, target: Target) -> None:
        self.chunks: dict[str, bytes] = {}
        self._target, self.names = target, Names(ascii_name, 16)
        self._by_material: dict[tuple[Material, str | None], str] = {}
        self._files: dict[tuple[Texture, tuple[float, ...]], str] = {}

    def name_of(self, material: Material, mode: str | None) -> str:
        """Return the name in the file of a material as worn by an object that has `mode`."""
        if (worn := (material, mode or material.mode)) not in self._by_material:
            properties = self._properties(*worn)
            name = self._by_material[worn] = self.names.give((material.name, properties), material.name)
            self.chunks[name] = pack(Id.MATERIAL, None, pack(Id.MATERIAL_NAME, name), properties)
        return self._by_material[worn]

    def file_of(self, texture: Texture, tint: tuple[float, ...] = _UNTINTED) -> str:
        """Write a texture under an 8.3 name. A map replaces colour or opacity in 3DS, so `tint` goes into it."""
        if (texture, tint) not in self._files:
            image = texture if tint == _UNTINTED else _tinted(texture, tint)
            self._files[texture, tint] = self._target.texture(image, longest_stem=8)
        return self._files[texture, tint]

    def _properties(self, material: Material, mode: str | None) -> bytes:
        lost = self._target.report.lost
        emissive = even_glow(material)  # any other goes into its map
        # Without a map, 3DS can only make a surface glow in its own colour.
        color = material.color if any(material.color) else emissive
        glow = min(max(emissive) / (max(color) or 1), 1)
        if material.is_physical and material.texture:  # its glow is even, and here the texture would shine
            glow = 0
        lost("emissive colours", not np.allclose(np.multiply(color, glow), emissive, atol=0.01))
        opacity = 0 if mode == "invisible" else material.opacity if material.transparent else 1
        lost("shading modes", mode not in _SHADINGS)
        shading = _SHADINGS.get(mode, Shading.PHONG)
        return b"".join(
            [
                _color(Id.AMBIENT_COLOR, color),
                _color(Id.DIFFUSE, color),
                _color(Id.SPECULAR, material.specular_color),
                pack(Id.SHININESS, None, _percent(shininess_of(material.shininess))),
                pack(Id.SHININESS_STRENGTH, None, _percent(material.specular)),
                pack(Id.TRANSPARENCY, None, _percent(1 - opacity)),
                pack(Id.SELF_ILLUMINATION, None, _percent(1 if mode in _UNLIT or material.unlit else glow)),
                pack(Id.SHADING, shading),
                flag(Id.TWO_SIDED, material.two_sided),
                flag(Id.WIRE, shading == Shading.WIRE),
                pack(Id.WIRE_WIDTH, material.line_width),
                *self._maps(material),
                *self._further_maps(material),
            ]
        )

    def _maps(self, material: Material) -> list[bytes]:
        maps = []
        if texture := material.texture:
            cuts_out = texture.has_alpha and material.transparent
            tint = (*material.color, material.opacity if cuts_out else 1.0)
            name, flags = self.file_of(texture, tint), self._wrap(texture)
            maps.append(_map(Id.DIFFUSE_MAP, name, flags | MapFlag.IGNORE_ALPHA * (texture.has_alpha and not cuts_out)))
            if cuts_out:
                maps.append(_map(Id.OPACITY_MAP, name, flags | MapFlag.USE_ALPHA))
        elif material.missing_texture:
            missing = PureWindowsPath(ascii_name(material.missing_texture))
            maps.append(_map(Id.DIFFUSE_MAP, missing.stem[:8] + missing.suffix[:4], 0))
        if material.environment:
            maps.append(_map(Id.REFLECTION_MAP, self.file_of(material.environment), 0, material.reflectivity))
        return maps

    def _further_maps(self, material: Material) -> Iterator[bytes]:
        for name, texture in maps_to_write(material, _MAPS, self._target.report, turns=True).items():
            file = self.file_of(material.maps[name], (*material.emissive, 1.0) if name == "emissive" else _UNTINTED)
            details = list(map(pack, PLACING, Placing.of(texture))) if texture.is_transformed else []
            flags, strength = self._wrap(texture), 1.0
            if name == "bump":
                flags, strength = flags | MapFlag.NEGATIVE * (texture.strength < 0), abs(texture.strength)
                details.append(pack(Id.BUMP_AMOUNT, round(min(100 * strength, _MOST_BUMP))))
            yield _map(_MAPS[name], file, flags, strength, *details)

    def _wrap(self, texture: Texture) -> int:
        return _WRAPS[one_wrap(texture, self._target.report)]


def _tinted(texture: Texture, tint: tuple[float, ...]) -> Texture:
    """Return a texture times a colour. A look-up table for each channel spares a large image its copy in floats."""
    tables = np.rint(np.outer(tint, np.arange(256))).astype(int)
    return Texture(Image.fromarray(texture.pixels).point(tables.ravel().tolist()), name=texture.name)


def _color(kind: Id, color: Vector) -> bytes:
    return pack(kind, None, pack(Id.BYTE_COLOR, [round(255 * part) for part in color]))


def _percent(share: float) -> bytes:
    return pack(Id.PERCENT, round(100 * min(share, 1)))


def _map(kind: Id, name: str, flags: int, strength: float = 1.0, *details: bytes) -> bytes:
    return pack(kind, None, _percent(strength), pack(Id.MAP_NAME, name), pack(Id.MAP_FLAGS, int(flags)), *details)
