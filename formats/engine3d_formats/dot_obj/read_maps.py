"""The statements of an MTL file that name images."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine3d import Material, Texture
from engine3d.maths.arrays import Floats
from engine3d_formats.mixing import Channel, Mixer, opacity_band, relief_kind
from engine3d_formats.placing import bake_placing
from engine3d_formats.source import Source
from engine3d_formats.text import numbers, plain

UNMOVED = np.array([(1.0, 1.0), (0.0, 0.0)])
"""The scale and the offset that leave UVs as they are."""

_VALUE = r"(?:on|off|[-+]?[\d.,]+(?:e[-+]?\d+)?|[rgbmlz]|(?<=-type )\w+|(?<=-colorspace )\w+)"
_OPTION = re.compile(rf"-(\w+)((?:\s+{_VALUE}(?=\s))*)\s+")
_FIRST_AFTER_NAME = re.compile(r"\s-(?:bm|s|o|clamp|imfchan)\s")
_BANDS = {"r": "R", "g": "G", "b": "B", "m": "A", "l": "L"}
_OF_ONE_BAND = ("map_d", "map_pr", "map_pm")
_OF_RELIEF = ("norm", "map_bump", "bump")
_KEYWORDS = ("map_kd", "map_ke", *_OF_ONE_BAND, *_OF_RELIEF)


class _Map(NamedTuple):
    """A statement: its file's name, the image if that was found, and the options."""

    file: str = ""
    image: Texture | None = None
    scale: tuple[float, ...] = (1, 1)
    offset: tuple[float, ...] = (0, 0)
    strength: float = 1.0
    band: str = ""

    def laid(self, texture: Texture) -> Texture:
        """Return a texture with these options."""
        settings = {"scale": self.scale, "offset": self.offset, "strength": self.strength}
        return texture if settings.items() <= texture.settings.items() else texture.replace(**settings)

    def channel(self, usual_band: str) -> Channel | None:
        """Return the band of the image that the statement picks, or else the usual one."""
        return Channel(self.image, self.band or usual_band) if self.image else None

    def shares_image(self, other: "_Map") -> bool:
        """Tell whether both name the same image, and neither picks a band of it."""
        if self.image is None or other.image is None or self.band or other.band:
            return False
        return self.image.pixels is other.image.pixels


def take_numbers(entry: dict[str, str], keyword: str, default: float, source: Source) -> Floats:
    """Remove a statement and return its numbers. One that has anything else stays, to be counted as skipped."""
    values = numbers(plain([entry[keyword]]), source).values if keyword in entry else np.empty(0)
    if not len(values) or not (np.abs(values) < 1e9).all():
        return np.array([default], np.float64)
    del entry[keyword]
    return values


def _leading_options(text: str) -> tuple[dict[str, str], str]:
    """Return the options that a text starts with, and the rest of it."""
    options, start = {}, 0
    while option := _OPTION.match(text, start):
        options[option[1]], start = option[2].strip(), option.end()
    return options, text[start:]


class MapReader:
    """Gives materials their images. Exporters write 0 for a value whose place an image takes, so that counts as 1."""

    def __init__(self, source: Source) -> None:
        self._source, self._report, self._mixer = source, source.report, Mixer(source)

    def add_maps(self, material: Material, entry: dict[str, str], library: Path) -> Floats:
        """Take the maps out of a material's statements. Return the scale and the offset that its UVs must be given."""
        found = {keyword: self._read(keyword, entry.pop(keyword, ""), library) for keyword in _KEYWORDS}
        colors, mask = found["map_kd"], found["map_d"]
        if unmoved := self._masked(colors, mask):
            material.texture = self._leader(colors, mask, "map_d").laid(unmoved)
        material.missing_texture = "" if colors.image else colors.file
        if colors.image and not any(material.color):
            material.color = (1, 1, 1)
        if mask.image and not material.opacity:
            material.opacity = 1
        self._add_metal_and_roughness(material, found["map_pr"], found["map_pm"])
        self._add_glow(material, found["map_ke"])
        for keyword in _OF_RELIEF:
            self._add_relief(material, keyword, found[keyword])
        if not material.texture and not material.maps:  # the UVs are to suit the image, once it is found
            return np.array([colors.scale, colors.offset])
        baked = bake_placing(material, unmoved)
        return UNMOVED if baked is None else np.array([baked.diagonal(), baked[:, 2]])

    def _read(self, keyword: str, statement: str, library: Path) -> _Map:
        options, file = _leading_options(statement)
        file = file.partition(" # ")[0]
        if after := _FIRST_AFTER_NAME.search(file):  # some exporters put the name first
            more, rest = _leading_options(file[after.start() + 1 :] + " ")
            if not rest:
                options, file = options | more, file[: after.start()]
        if not (file := file.strip().strip('"')):
            return _Map()
        image = self._source.texture(file, "clamp" if options.pop("clamp", "") == "on" else "repeat", beside=library)
        scale, offset = (
            (*take_numbers(options, key, rest, self._source).tolist(), rest)[:2] for key, rest in (("s", 1), ("o", 0))
        )
        strength = take_numbers(options, "bm", 1, self._source)[0] if keyword in _OF_RELIEF else 1.0
        picks_band = keyword in _OF_ONE_BAND and options.get("imfchan") in _BANDS
        band = _BANDS[options.pop("imfchan")] if picks_band else ""
        for key in options:
            self._report.count("skipped", f"{keyword} -{key[:20]}")
        return _Map(file, image, scale, offset, strength, band)

    def _masked(self, colors: _Map, mask: _Map) -> Texture | None:
        if mask.image is None or mask.shares_image(colors):  # named twice, an image asks for its own alpha
            return colors.image
        return self._mixer.texture([*map(colors.channel, "RGB"), mask.channel(opacity_band(mask.image))])

    def _add_metal_and_roughness(self, material: Material, rough: _Map, metal: _Map) -> None:
        if rough.image and rough.shares_image(metal):  # packed as in glTF, or grey
            packed = rough.image
        elif rough.image or metal.image:
            packed = self._mixer.texture([None, rough.channel("L"), metal.channel("L"), None])
        else:
            return
        metallic, roughness = material.metal_and_roughness
        material.roughness = (material.roughness or 1) if rough.image else roughness
        material.metallic = (metallic or 1) if metal.image else metallic
        material.maps = material.maps | {"metallic_roughness": self._leader(rough, metal, "map_pm").laid(packed)}

    def _leader(self, first: _Map, second: _Map, keyword: str) -> _Map:
        """Return the map whose options hold for a texture that is made of two."""
        differ = (first.scale, first.offset) != (second.scale, second.offset)
        self._report.count("skipped", f"own placing of {keyword}", bool(first.image and second.image) and differ)
        return first if first.image else second

    def _add_glow(self, material: Material, glow: _Map) -> None:
        if glow.image:
            material.emissive = material.emissive if any(material.emissive) else (1, 1, 1)
            material.maps = material.maps | {"emissive": glow.laid(glow.image)}
        elif glow.file:  # without its image, all of the surface would glow
            material.emissive = (0, 0, 0)

    def _add_relief(self, material: Material, keyword: str, relief: _Map) -> None:
        if relief.image:
            kind = "normal" if keyword == "norm" else relief_kind(relief.image)
            if earlier := material.maps.get(kind):  # many files name one image in two ways
                self._report.count("skipped", keyword, earlier.pixels is not relief.image.pixels)
            else:
                material.maps = material.maps | {kind: relief.laid(relief.image)}
