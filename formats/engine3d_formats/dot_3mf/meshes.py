"""An object's mesh, coloured by the groups of properties that its triangles refer to."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from xml.etree.ElementTree import Element

import numpy as np

from engine3d import Material, Mesh
from engine3d.maths.arrays import Floats, Ints
from engine3d_formats.dot_3mf.package import Package
from engine3d_formats.indices import as_indices, rows_at
from engine3d_formats.limits import memory_for
from engine3d_formats.mending import mended, sound_rows
from engine3d_formats.pieces import Piece, joined, rows_by_value
from engine3d_formats.shading import opacity_and_tints

_WRAPS = {"wrap": "repeat", "mirror": "mirror", "clamp": "clamp", "none": "clamp"}
_KNOWN = {"object", "basematerials", "colorgroup", "texture2d", "texture2dgroup", "multiproperties"}


class Resources:
    """The objects and properties of one model file, by their ids."""

    def __init__(self, model: Element, package: Package) -> None:
        self._package, self._report = package, package.source.report
        self.by_id = {each.get("id", "").strip(): each for each in model.iterfind("resources/*")}
        for each in model.iterfind("resources/*"):
            self._report.count("skipped", each.tag[:40], each.tag not in _KNOWN)
        self._plain = Material()
        self.contents, self._base = cache(self._contents), cache(self._base_material)
        self._values, self._textured = cache(self._read_values), cache(self._textured_material)

    def _contents(self, obj: Element) -> tuple[Mesh | None, list[Material]]:
        """Return an object's mesh, and a material for each slot."""
        markup = self._package.markup
        points = markup.table(obj.find("mesh/vertices"), "vertex")
        table = as_indices(markup.table(obj.find("mesh/triangles"), "triangle"))
        for child in (*obj, *obj.iterfind("mesh/*")):
            known = child.tag in ("mesh", "components", "metadatagroup", "vertices", "triangles", "trianglesets")
            self._report.count("skipped", child.tag[:40], not known)
        self._package.source.check_limit("primitives", len(table))
        self._package.source.check_limit("memory", memory_for(primitives=len(table), points=len(points)))
        table = table[sound_rows(points, table[:, :3], self._report)]
        if not len(table):
            return None, []
        whole, groups, picks = Piece(0, table[:, :3], points), table[:, 3], table[:, 4:]
        # A triangle leaves what it does not say to its object, and two of its corners to the first.
        groups[groups < 0] = _whole_number(obj.get("pid"))
        picks[picks[:, 0] < 0] = _whole_number(obj.get("pindex", "0"))
        picks = np.where(picks < 0, picks[:, :1], picks)
        slots: dict[Material, int] = {}
        pieces = [
            mended(replace(piece, slot=slots.setdefault(material, len(slots))), self._report)
            for group, rows in rows_by_value(groups)
            for piece, material in self._painted(whole.part(rows), str(group), picks[rows])
        ]
        return joined(pieces, name=obj.get("name", "")), list(slots)

    def _painted(self, piece: Piece, group_id: str, picks: Ints) -> Iterator[tuple[Piece, Material]]:
        """Yield faces with their materials, given the entry of a group that each corner picks."""
        group = self.by_id.get(group_id)
        if group is not None and group.tag == "multiproperties":
            *under, top = group.get("pids", "").split() or [""]
            self._report.count("skipped", "lower layers of multiproperties", bool(under))
            picks, group = as_indices(rows_at(self._values(group), picks)[..., 0]), self.by_id.get(top)
        if group is None or group.tag not in ("basematerials", "colorgroup", "texture2dgroup"):
            self._report.count("skipped", "properties that are not defined", group is None and group_id != "-1")
            yield piece, self._plain
        elif group.tag == "basematerials":
            for pick, rows in rows_by_value(picks[:, 0]):
                self._report.count("skipped", "properties that are not defined", not 0 <= pick < len(group))
                yield piece.part(rows), self._base(group[pick]) if 0 <= pick < len(group) else self._plain
        elif group.tag == "texture2dgroup":
            yield piece.split(uvs=rows_at(self._values(group), picks.ravel())), self._textured(group)
        else:
            colors = rows_at(self._values(group), picks.ravel())
            opacity, of_corners = opacity_and_tints(colors)
            yield piece.split(**of_corners), self._plain if opacity == 1 else Material(opacity=opacity)

    def _read_values(self, group: Element) -> Floats:
        """Return a group's entries as rows: UVs, colours, or picks from the top layer."""
        if group.tag == "texture2dgroup":
            return self._package.markup.table(group, "tex2coord")
        if group.tag == "colorgroup":
            return np.reshape([_color(each.get("color", "")) for each in group], (-1, 4))
        top = len(group.get("pids", "").split()) - 1
        layers = ([*each.get("pindices", "").split()[top:], "0"] for each in group)
        return np.reshape([float(_whole_number(indices[0])) for indices in layers], (-1, 1))

    def _base_material(self, base: Element) -> Material:
        color = _color(base.get("displaycolor", ""))
        self._report.count("dropped", "colours that are not #RRGGBB", bool(np.isnan(color[0])))
        *shown, alpha = np.nan_to_num(color, nan=1)
        return Material(shown, opacity=alpha or 1, name=base.get("name", ""))  # an alpha of 0 is mere padding

    def _textured_material(self, group: Element) -> Material:
        image = self.by_id.get(group.get("texid", "").strip(), Element(""))
        across, up = (_WRAPS.get(image.get(f"tilestyle{axis}", ""), "repeat") for axis in "uv")
        texture = self._package.texture(path := image.get("path", ""), (across, up))
        return Material(texture=texture, missing_texture="" if texture else path)


def _whole_number(text: str | None) -> int:
    return int(text) if text and re.fullmatch(r"\s*[0-9]{1,9}\s*", text) else -1


def _color(text: str) -> Floats:
    """Return red, green, blue and alpha for #RRGGBB or #RRGGBBAA; or NaN."""
    if not (found := re.fullmatch(r"#([0-9A-Fa-f]{6}|[0-9A-Fa-f]{8})", text.strip())):
        return np.full(4, np.nan)
    return np.asarray(np.frombuffer(bytes.fromhex(found[1].ljust(8, "F")), np.uint8) / 255)
