"""MTL files: read through trimesh, and written."""

import re
from typing import Any, NamedTuple

import numpy as np
from trimesh.exchange.obj import parse_mtl

from engine3d import Material, Texture
from engine3d.maths.arrays import Floats
from engine3d_formats.guard import lines_of, refusing
from engine3d_formats.shading import set_highlight
from engine3d_formats.source import Source

_MAP_OPTION = re.compile(r"-(\w+)((?: (?:on|off|[-+]?[\d.]+(?:e[-+]?\d+)?|[rgbmlz])(?= ))*) ")
_OTHER_MAP = re.compile(r"map_\w{1,8}|bump|disp|decal|refl|norm")


class Finish(NamedTuple):
    """A material, and how it stretches and shifts the UVs."""

    material: Material
    scale: Floats = np.ones(2)
    offset: Floats = np.zeros(2)


class Library:
    """The materials of a model's MTL files, each made when first asked for."""

    def __init__(self, source: Source, statements: list[str]) -> None:
        self._source = source
        self._entries: dict[str, dict[str, Any]] = {}
        self._finishes = {"": Finish(Material())}
        for names in dict.fromkeys(statements):
            # Several names may follow one mtllib, but a name with spaces in it is more common.
            files = [source.find(names)] if source.find(names) else list(map(source.find, names.split()))
            if not all(files):
                source.report.note(f"material library {names!r} was not found{_encoding_hint(names)}")
            for file in filter(None, files):
                source.check_limit("file_bytes", file.stat().st_size)
                text = "\n".join(lines_of(file.read_bytes(), source))
                text = re.sub(r"(?im)^(?!newmtl|map_)(.*?)#.*", r"\1", text)
                # Under its own name, trimesh would open the image itself.
                self._entries |= parse_mtl(re.sub(r"(?im)^map_kd\b", "texture", text))  # type: ignore[no-untyped-call]

    def __getitem__(self, name: str) -> Finish:
        if name not in self._finishes:
            if name not in self._entries:
                self._source.report.count("materials not found", repr(name))
            with refusing(self._source, f"material {name!r}"):
                self._finishes[name] = self._finish(name, self._entries.get(name, {}))
        return self._finishes[name]

    def _finish(self, name: str, entry: dict[str, Any]) -> Finish:
        material = Material(_color(entry.get("kd", 1)), emissive=_color(entry.get("ke", 0)), name=name)
        if entry.get("illum") not in (["0"], ["1"]):
            set_highlight(material, _color(entry.get("ks", 0)), float(np.ravel(entry.get("ns", 32))[0]))
        if "d" in entry or "tr" in entry:
            material.opacity = np.clip(float(entry["d"][-1]) if "d" in entry else 1 - float(entry["tr"][-1]), 0, 1)
        for key in filter(_OTHER_MAP.fullmatch, entry):
            self._source.report.count("skipped", key)
        if "texture" not in entry:
            return Finish(material)
        file, options = " ".join(entry["texture"]), {}
        while option := _MAP_OPTION.match(file):
            options[option[1]], file = option[2].split(), file[option.end() :]
        file = file.strip('"')
        material.texture = self._source.texture(file, "clamp" if options.get("clamp") == ["on"] else "repeat")
        if material.texture is None:
            material.missing_texture = file
        elif not any(material.color):  # exporters write black where the image takes the colour's place
            material.color = (1, 1, 1)
        scale, offset = [*options.get("s", ()), 1, 1][:2], [*options.get("o", ()), 0, 0][:2]
        return Finish(material, np.array(scale, np.float64), np.array(offset, np.float64))


def _color(values: Any) -> Floats:
    return np.resize(np.array(values, np.float64), 3).clip(0, 1)


def _encoding_hint(name: str) -> str:
    return "; its name is not UTF-8" if re.search(r"\\x[89a-f][0-9a-f]", name) else ""


def mtl_entry(material: Material, name: str, images: dict[Texture, str]) -> str:
    """Return a material's statements. `images` holds the file name of each texture."""
    highlight = np.multiply(material.specular_color, material.specular).clip(0, 1).tolist()
    colors = {"Kd": material.color, "Ks": highlight, "Ke": material.emissive}
    lines = [f"newmtl {name}", *("{} {:.6g} {:.6g} {:.6g}".format(key, *color) for key, color in colors.items())]
    lines += [f"Ns {material.shininess:.6g}", f"d {material.opacity:.6g}", f"illum {2 if material.specular else 1}"]
    if material.texture is not None:
        lines.append(f"map_Kd {'-clamp on ' * (material.texture.wrap == 'clamp')}{images[material.texture]}")
    return "\n".join(lines) + "\n\n"
