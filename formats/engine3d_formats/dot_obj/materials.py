"""MTL files as materials."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine3d import Material
from engine3d.maths.arrays import Floats
from engine3d_formats.dot_obj.read_maps import UNMOVED, MapReader, take_numbers
from engine3d_formats.guard import checked_name, lines_of
from engine3d_formats.shading import fractions, set_highlight
from engine3d_formats.source import Source

_PHYSICAL = {"pr": "roughness", "pm": "metallic", "pc": "clearcoat", "pcr": "clearcoat_roughness", "ps": "sheen"}


class Finish(NamedTuple):
    """A material, and the scale and the offset that it gives to UVs."""

    material: Material
    uv_transform: Floats = UNMOVED


class Library:
    """The materials of a model's MTL files, each made when first asked for."""

    def __init__(self, source: Source, statements: list[str]) -> None:
        self._source, self._report = source, source.report
        self._entries: dict[str, tuple[dict[str, str], Path]] = {}
        self._maps = MapReader(source)
        self._finishes = {"": Finish(Material())}
        for rest in dict.fromkeys(statements):
            # Several names may follow one mtllib, but a name with spaces in it is more common.
            names = [name.strip('"') for name in re.findall(r'"[^"]+"|\S.*?\.(?i:mtl)(?!\S)|[^\s#].*|#.*', rest)]
            for name in [rest] if source.find(rest) else [name for name in names if not name.startswith("#")]:
                if file := source.find(name):
                    self._read(file)
                else:
                    self._report.note(source.not_found("material library", name))

    def _read(self, file: Path) -> None:
        entry: dict[str, str] = {}
        for line in lines_of(file.read_bytes(), self._source, file.name):
            keyword, *words = line.split() or ["#"]
            if not keyword.startswith("#"):
                rest = checked_name(line[len(keyword) :].strip(), self._source, file.name)
                if keyword.lower() == "newmtl":
                    self._entries[" ".join(words)] = (entry := {}), file
                else:
                    entry[keyword.lower()] = rest

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, name: str) -> Finish:
        if name not in self._finishes:
            self._report.count("materials not found", repr(name), name not in self._entries)
            entry, file = self._entries.get(name, ({}, self._source.path))
            self._finishes[name] = self._finish(name, entry, file)
            for keyword in entry:  # whatever was read has been taken out
                self._report.count("skipped", keyword[:20])
        return self._finishes[name]

    def _finish(self, name: str, entry: dict[str, str], library: Path) -> Finish:
        speaks_pbr = not entry.keys().isdisjoint({*_PHYSICAL, "map_pr", "map_pm"})
        material, glow = self._material(name, entry), np.resize(self._take(entry, "ke", 0), 3).clip(0)
        material.emissive = glow.clip(0, 1)
        self._add_physical(material, entry)
        uv_transform = self._maps.add_maps(material, entry, library)
        if material.is_physical and any(material.emissive) and glow.max() > 1:  # Blender writes colour × strength
            material.emissive, material.emissive_strength = glow / glow.max(), glow.max()
        if material.is_physical and any(material.emissive) and not speaks_pbr and "emissive" not in material.maps:
            material.maps = material.maps | {"emissive": material.texture}  # the glow of a classic mode
        if (ior := self._take(entry, "ni", 1)[0]) > 1 and material.is_physical:  # exporters write 1 for "not set"
            material.ior = ior
        self._report.count("skipped", "ni", bool(ior > 1 and material.opacity < 1 and not material.is_physical))
        self._report.count("invisible by their opacity of 0", repr(name), not material.opacity)
        return Finish(material, uv_transform)

    def _material(self, name: str, entry: dict[str, str]) -> Material:
        kd, ks, ka, tf = (self._color(entry, *each) for each in (("kd", 1), ("ks", 0), ("ka", 0), ("tf", 1)))
        material = Material(kd, name=name)
        defaults = {"illum": 2, "ns": 32, "tr": 0}
        illum, exponent, transparency = (self._take(entry, *each)[0] for each in defaults.items())
        if illum > 1:
            set_highlight(material, ks, exponent)
        if transparency == 1 and "d" not in entry:  # some programs write the opacity here
            self._report.note("Tr 1 was taken to mean opaque, not invisible")
            transparency = 0
        material.opacity = self._take(entry, "d", 1 - transparency)[0].clip(0, 1)
        self._report.count("skipped", "ka", bool(np.ptp(ka) and (ka != kd).any()))  # a grey would only dim the light
        self._report.count("skipped", "tf", bool(np.ptp(tf) or 0 < tf[0] < 1))
        self._report.count("skipped", f"illum {illum:g}", illum not in (1, 2))
        return material

    def _add_physical(self, material: Material, entry: dict[str, str]) -> None:
        for keyword, field in _PHYSICAL.items():
            if not np.isnan(values := self._take(entry, keyword, np.nan).clip(0, 1)).any():
                setattr(material, field, np.resize(values, 3) if field == "sheen" else values[0])
        anisotropy, _ = (self._take(entry, keyword, 0)[0] for keyword in ("aniso", "anisor"))
        self._report.count("skipped", "aniso", bool(anisotropy))

    def _color(self, entry: dict[str, str], keyword: str, default: float) -> Floats:
        return fractions(np.resize(self._take(entry, keyword, default), 3), self._report)

    def _take(self, entry: dict[str, str], keyword: str, default: float) -> Floats:
        return take_numbers(entry, keyword, default, self._source)
