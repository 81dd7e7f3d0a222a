"""A material's maps, and the one texture that does the work of its diffuse and opacity maps."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine3d import Texture
from engine3d.maths.arrays import Bytes, Floats, Vec3
from engine3d_formats.dot_3ds.chunks import Chunk
from engine3d_formats.dot_3ds.layout import Id, MapFlag
from engine3d_formats.dot_3ds.read_colors import share_in
from engine3d_formats.limits import memory_for
from engine3d_formats.source import Source

_STRAY_ALPHA = (".tga", ".bmp")  # their fourth channel is as often a gloss mask, or zeros, as it is opacity


class Map(NamedTuple):
    """A map's settings, and its image if that was found. At less than full strength, `under` shows through."""

    name: str = ""
    texture: Texture | None = None
    flags: int = 0
    strength: float = 1.0
    under: Vec3 | float = 0.0

    def applied(self, values: Bytes, channel: int = 0) -> Bytes:
        """Return one channel of the image as it shows. A look-up table spares a large image its copy in floats."""
        levels = np.arange(256)[:: -1 if self.flags & MapFlag.NEGATIVE else 1]
        under = np.broadcast_to(self.under, 3)[channel]
        return np.asarray((levels * self.strength + 255 * (1 - self.strength) * under + 0.5).astype(np.uint8)[values])


_NO_MAP = Map()


def read_map(material: Chunk, kind: Id, under: Vec3 | float = 0.0) -> Map:
    """Return one of a material's maps, which takes the place of the value `under`."""
    if (chunk := material.first(kind)) is None or not (name := chunk.get(Id.MAP_NAME, "").strip()):
        return _NO_MAP
    flags, strength = chunk.get(Id.MAP_FLAGS, 0), share_in(chunk, 1.0)
    chunk.skipped("tints of maps", bool(flags & (MapFlag.TINT | MapFlag.RGB_TINT)))
    if kind == Id.DIFFUSE_MAP:
        strength = strength or 1.0  # an exporter that never filled it in
        if name.lower().endswith(_STRAY_ALPHA) and not flags & MapFlag.USE_ALPHA:
            flags |= MapFlag.IGNORE_ALPHA
    wrap = "mirror" if flags & MapFlag.MIRROR else "clamp" if flags & MapFlag.NO_TILING else "repeat"
    return Map(
        name, chunk.source.texture(name, wrap, short_names=True), flags, strength, under if strength < 1 else 0.0
    )


def uv_matrix(chunk: Chunk) -> Floats | None:
    """Return the (2, 3) matrix for a map's scale, offset and angle, or None if they do nothing."""
    scale = [chunk.get(kind) or 1.0 for kind in (Id.U_SCALE, Id.V_SCALE)]
    offset = -chunk.get(Id.U_OFFSET, 0.0), chunk.get(Id.V_OFFSET, 0.0)  # the signs are assimp's
    angle = np.radians(chunk.get(Id.MAP_ANGLE, 0.0))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    matrix = np.column_stack([turn * scale, turn @ np.subtract(offset, 0.5) + 0.5])
    return None if np.array_equal(matrix, np.eye(2, 3)) else matrix


class Blends:
    """Makes each blend of two maps once, within the limit on a file's pixels."""

    def __init__(self, source: Source) -> None:
        self._source, self._pixels = source, 0
        self._blends: dict[tuple[Map, Map], Texture] = {}

    def texture(self, diffuse: Map, opacity: Map) -> Texture | None:
        """Return the texture for two maps: the image file itself, wherever that needs no change."""
        if (base := diffuse.texture or opacity.texture) is None:
            return None
        layers = [layer for layer in (diffuse, opacity) if layer.texture]
        changes = MapFlag.NEGATIVE | (MapFlag.IGNORE_ALPHA if base.has_alpha else 0)
        plain = all(layer.texture is base and layer.strength == 1 and not layer.flags & changes for layer in layers)
        if diffuse.texture and plain and (base.has_alpha or not opacity.texture):
            return base
        if (diffuse, opacity) not in self._blends:
            self._pixels += base.size[0] * base.size[1]
            self._source.check_limit("texture_pixels", self._pixels)
            self._source.check_limit("memory", memory_for(pixels=2 * self._pixels))  # the images are held too
            pixels = _blend(diffuse, opacity, base.size)
            self._blends[diffuse, opacity] = Texture(pixels, name=Path(base.name).stem, wrap=base.wrap)
        return self._blends[diffuse, opacity]


def _blend(diffuse: Map, opacity: Map, size: tuple[int, int]) -> Bytes:
    pixels = np.full((size[1], size[0], 4), 255, np.uint8)
    if diffuse.texture:
        for channel in range(3):
            pixels[..., channel] = diffuse.applied(diffuse.texture.pixels[..., channel], channel)
        if not diffuse.flags & MapFlag.IGNORE_ALPHA:
            pixels[..., 3] = diffuse.texture.pixels[..., 3]
    if opacity.texture:
        image = opacity.texture.to_image()
        by_alpha = opacity.texture.has_alpha and not opacity.flags & MapFlag.IGNORE_ALPHA
        grey = image.getchannel("A") if by_alpha else image.convert("L")
        pixels[..., 3] = opacity.applied(np.asarray(grey.resize(size)))
    return pixels
