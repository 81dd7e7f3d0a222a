"""A material's maps, and the one texture that does the work of its diffuse and opacity maps."""

from typing import NamedTuple

import numpy as np

from engine3d import Texture
from engine3d.maths.arrays import Vec3
from engine3d_formats.dot_3ds.chunks import Chunk
from engine3d_formats.dot_3ds.conventions import Placing
from engine3d_formats.dot_3ds.layout import PLACING, Id, MapFlag
from engine3d_formats.dot_3ds.read_colors import share_in
from engine3d_formats.mixing import Channel, Mixer, opacity_band

_STRAY_ALPHA = (".tga", ".bmp")  # their fourth channel is as often a gloss mask, or zeros, as it is opacity


class Map(NamedTuple):
    """A map's settings, and its image if that was found. At less than full strength, `under` shows through."""

    name: str = ""
    texture: Texture | None = None
    flags: int = 0
    strength: float = 1.0
    under: Vec3 | float = 0.0
    placing: Placing = Placing()

    def channel(self, band: str, index: int = 0) -> Channel | None:
        """Return one band of the image as it shows over the part `index` of `under`."""
        if self.texture is None:
            return None
        base = (1 - self.strength) * float(np.broadcast_to(self.under, 3)[index])
        if self.flags & MapFlag.NEGATIVE:
            return Channel(self.texture, band, -self.strength, base + self.strength)
        return Channel(self.texture, band, self.strength, base)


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
    elif kind == Id.BUMP_MAP and (amount := chunk.get(Id.BUMP_AMOUNT)):  # this one can pass 100, or be negative
        strength = amount / 100
    wrap = "mirror" if flags & MapFlag.MIRROR else "clamp" if flags & MapFlag.NO_TILING else "repeat"
    placing = Placing(*(chunk.get(each) or rest for each, rest in zip(PLACING, Placing(), strict=True)))
    return Map(name, chunk.source.texture(name, wrap, short_names=True), flags, strength, under, placing)


def texture_of(mixer: Mixer, colors: Map, opacity: Map = _NO_MAP) -> Texture | None:
    """Return the texture for a map of colours and one of opacity: the image file itself, if that needs no change."""
    if (base := colors.texture or opacity.texture) is None:
        return None
    layers = [layer for layer in (colors, opacity) if layer.texture]
    changes = MapFlag.NEGATIVE | (MapFlag.IGNORE_ALPHA if base.has_alpha else 0)
    plain = all(layer.texture is base and layer.strength == 1 and not layer.flags & changes for layer in layers)
    if colors.texture and plain and (base.has_alpha or not opacity.texture):
        return base
    if opacity.texture:
        alpha = opacity.channel("L" if opacity.flags & MapFlag.IGNORE_ALPHA else opacity_band(opacity.texture))
    else:
        alpha = None if colors.flags & MapFlag.IGNORE_ALPHA else Channel(base, "A")
    return mixer.texture([*(colors.channel(band, index) for index, band in enumerate("RGB")), alpha], base.size)
