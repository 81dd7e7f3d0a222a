"""Materials as an MTL file, with their images."""

from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from engine3d import Material, Texture
from engine3d_formats.placing import maps_to_write, one_wrap
from engine3d_formats.shading import even_glow
from engine3d_formats.target import Target

_WHOLE_MAPS = {"emissive": "map_Ke", "normal": "norm", "bump": "bump"}
_ALL_BANDS = "RGBA"


def write_library(materials: dict[Material, str], target: Target) -> str:
    """Write an MTL file for materials that have these names, and return its own."""
    writer = _Writer(target)
    text = "".join("\n".join([f"newmtl {name}", *writer.lines(each), "\n"]) for each, name in materials.items())
    return target.companion(target.path.stem, ".mtl", text.encode())


class _Writer:
    def __init__(self, target: Target) -> None:
        self._target, self._report = target, target.report
        self._files: dict[tuple[int, str], str] = {}

    def lines(self, material: Material) -> Iterator[str]:
        maps = maps_to_write(material, ("metallic_roughness", *_WHOLE_MAPS), self._report, turns=False)
        if not any(material.emissive):  # readers take `Ke 0 0 0` with a map for white
            maps.pop("emissive", None)
        yield _statement("Kd", *material.color)
        yield _statement("Ks", *np.multiply(material.specular_color, material.specular).clip(0, 1))
        yield _statement("Ke", *(material.emissive if "emissive" in maps else even_glow(material)))
        yield _statement("Ns", material.shininess)
        yield _statement("d", material.opacity if material.transparent else 1)
        yield _statement("illum", 2 if material.specular else 1)
        if texture := material.texture:  # its transform is in the UVs
            bands = "RGB" if texture.has_alpha and not material.transparent else _ALL_BANDS
            yield f"map_Kd {(image := self._image(texture, bands))}"
            if texture.has_alpha and material.transparent and material.opacity:
                yield f"map_d {image}"
        yield from self._physical(material, maps.pop("metallic_roughness", None))
        for name, each in maps.items():
            strength = f"{_statement('-bm', each.strength)} " * (name != "emissive" and each.strength != 1)
            yield f"{_WHOLE_MAPS[name]} {strength}{_placing(each)}{self._image(each)}"

    def _physical(self, material: Material, packed: Texture | None) -> Iterator[str]:
        keeps_ior = material.is_physical and material.ior > 1
        self._report.lost("indices of refraction", material.ior != 1.5 and not keeps_ior)
        if not material.is_physical:
            return
        metallic, roughness = material.metal_and_roughness
        for keyword, value, band in (("Pr", roughness, "G"), ("Pm", metallic, "B")):
            yield _statement(keyword, value)
            if packed and value:
                yield f"map_{keyword} {_placing(packed)}{self._image(packed, band)}"
        if keeps_ior:
            yield _statement("Ni", material.ior)
        if material.clearcoat:
            yield from (_statement("Pc", material.clearcoat), _statement("Pcr", material.clearcoat_roughness))
        if any(material.sheen):
            self._report.lost("colours of sheen", len(set(material.sheen)) > 1)
            yield _statement("Ps", min(material.sheen))  # any more grey would wash out the colour

    def _image(self, texture: Texture, bands: str = _ALL_BANDS) -> str:
        """Write some bands of a texture as a file. Return its name, after the option for its wrap."""
        if (key := (id(texture.pixels), bands)) not in self._files:
            image = texture
            if bands != _ALL_BANDS:  # few programs heed -imfchan
                name = f"{PurePath(texture.name).stem}_{bands.lower()}"
                image = Texture(texture.pixels[..., [_ALL_BANDS.index(band) for band in bands]], name=name)
            self._files[key] = self._target.texture(image)
        wrap = one_wrap(texture, self._report)
        self._report.lost("mirrored wrapping of textures", wrap == "mirror")
        return "-clamp on " * (wrap == "clamp") + self._files[key]


def _placing(texture: Texture) -> str:
    options = (("-s", texture.scale, 1), ("-o", texture.offset, 0))
    return "".join(f"{_statement(key, *pair, rest)} " for key, pair, rest in options if pair != (rest, rest))


def _statement(keyword: str, *values: float) -> str:
    return " ".join([keyword, *(f"{value:.6g}" for value in values)])
