"""MTL files, read and written."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine3d import Material, Texture
from engine3d.maths.arrays import Floats
from engine3d_formats.guard import checked_name, lines_of
from engine3d_formats.shading import fractions, set_highlight
from engine3d_formats.source import Source
from engine3d_formats.text import numbers, plain

_MAP_OPTION = re.compile(r"-(\w+)((?:\s+(?:on|off|[-+]?[\d.,]+(?:e[-+]?\d+)?|[rgbmlz])(?=\s))*)\s+")


class Finish(NamedTuple):
    """A material, and the scale and the offset that it gives to UVs."""

    material: Material
    uv_transform: Floats = np.array([(1.0, 1.0), (0.0, 0.0)])


class Library:
    """The materials of a model's MTL files, each made when first asked for."""

    def __init__(self, source: Source, statements: list[str]) -> None:
        self._source, self._report = source, source.report
        self._entries: dict[str, tuple[dict[str, str], Path]] = {}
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
            material = self._material(name, entry)
            self._finishes[name] = self._textured(material, entry.pop("map_kd", ""), file)
            for keyword in entry:  # whatever was read has been taken out
                self._report.count("skipped", keyword[:20])
        return self._finishes[name]

    def _material(self, name: str, entry: dict[str, str]) -> Material:
        kd, ks, ka, tf = (self._color(entry, *each) for each in (("kd", 1), ("ks", 0), ("ka", 0), ("tf", 1)))
        material = Material(kd, emissive=np.resize(self._take(entry, "ke", 0), 3).clip(0, 1), name=name)
        defaults = {"illum": 2, "ns": 32, "ni": 1, "tr": 0}
        illum, exponent, ior, transparency = (self._take(entry, *each)[0] for each in defaults.items())
        if illum > 1:
            set_highlight(material, ks, exponent)
        if transparency == 1 and "d" not in entry:  # some programs write the opacity here
            self._report.note("Tr 1 was taken to mean opaque, not invisible")
            transparency = 0
        material.opacity = self._take(entry, "d", 1 - transparency)[0].clip(0, 1)
        self._report.count("invisible by their opacity of 0", repr(name), not material.opacity)
        self._report.count("skipped", "ka", bool(np.ptp(ka) and (ka != kd).any()))  # a grey would only dim the light
        self._report.count("skipped", "tf", bool(np.ptp(tf) or 0 < tf[0] < 1))
        self._report.count("skipped", "ni", bool(ior > 1 and material.opacity < 1))
        self._report.count("skipped", f"illum {illum:g}", illum not in (1, 2))
        return material

    def _textured(self, material: Material, statement: str, library: Path) -> Finish:
        options, start = {}, 0
        while option := _MAP_OPTION.match(statement, start):
            options[option[1]], start = option[2].strip(), option.end()
        if not (file := statement[start:].partition(" # ")[0].strip(' "')):
            return Finish(material)
        wrap = "clamp" if options.pop("clamp", "") == "on" else "repeat"
        material.texture = self._source.texture(file, wrap, beside=library)
        if material.texture is None:
            material.missing_texture = file
        elif not any(material.color):  # exporters write black where the image takes the colour's place
            material.color = (1, 1, 1)
        scale, offset = ([*self._take(options, key, rest), rest][:2] for key, rest in (("s", 1), ("o", 0)))
        for key in options:
            self._report.count("skipped", f"map_kd -{key[:20]}")
        return Finish(material, np.array([scale, offset]))

    def _color(self, entry: dict[str, str], keyword: str, default: float) -> Floats:
        return fractions(np.resize(self._take(entry, keyword, default), 3), self._report)

    def _take(self, entry: dict[str, str], keyword: str, default: float) -> Floats:
        """Remove a statement and return its numbers. One that has anything else stays, to be counted as skipped."""
        values = numbers(plain([entry.get(keyword, "")]), self._source).values
        if not len(values) or not (np.abs(values) < 1e9).all():
            return np.array([default], np.float64)
        del entry[keyword]
        return values


def mtl_entry(material: Material, name: str, images: dict[Texture, str]) -> str:
    """Return a material's statements. `images` holds the file name of each texture."""
    highlight = np.multiply(material.specular_color, material.specular).clip(0, 1).tolist()
    colors = {"Kd": material.color, "Ks": highlight, "Ke": material.emissive}
    lines = [f"newmtl {name}", *("{} {:.6g} {:.6g} {:.6g}".format(key, *color) for key, color in colors.items())]
    lines += [f"Ns {material.shininess:.6g}", f"d {material.opacity:.6g}", f"illum {2 if material.specular else 1}"]
    if material.texture is not None:
        lines.append(f"map_Kd {'-clamp on ' * (material.texture.wrap == 'clamp')}{images[material.texture]}")
    return "\n".join(lines) + "\n\n"
