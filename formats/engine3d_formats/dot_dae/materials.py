"""Materials, from the common profile of their effects."""

import re
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from engine3d import Material, Texture
from engine3d.maths.arrays import Floats
from engine3d_formats.dot_dae.document import Document
from engine3d_formats.shading import set_highlight

_SHADERS = ("phong", "blinn", "lambert", "constant")
_WRAPS = {"MIRROR": "mirror", "MIRROR_ONCE": "mirror", "CLAMP": "clamp", "BORDER": "clamp"}
_PLACEHOLDER = "defaultmaterial"  # what trimesh gives a mesh that has no colour, with every field at 0
_LUMINANCE = (0.212671, 0.715160, 0.072169)
_USUAL_PLACING = {"repeatU": 1, "repeatV": 1, "offsetU": 0, "offsetV": 0, "rotateUV": 0}  # in Maya's extension


class Finish(NamedTuple):
    """A material, and the name by which its texture asks for a set of UVs."""

    material: Material
    uv_name: str | None = None


def read_material(element: Element, document: Document) -> Finish:
    """Return the finish of a <material>."""
    material = Material(name=element.get("name") or element.get("id", ""))
    links = (document.follow(link.get("url"), "effect") for link in element.iterfind("instance_effect"))
    if (effect := next(links, None)) is None:
        return Finish(material)
    shader = next((each for each in effect.iterfind("profile_COMMON/technique/*") if each.tag in _SHADERS), None)
    if shader is None:
        document.skipped("effects without a common profile")
        return Finish(material)
    return _Effect(effect, shader, document).applied_to(material)


class _Effect:
    def __init__(self, effect: Element, shader: Element, document: Document) -> None:
        self._effect, self._shader, self._document = effect, shader, document
        self._params = {param.get("sid"): param for param in effect.iter("newparam")}

    def applied_to(self, material: Material) -> Finish:
        unlit = self._shader.tag == "constant"
        material.color = self._color("diffuse", 0 if unlit else 1)[:3]
        material.emissive, material.opacity = self._color("emission", 0)[:3], self._opacity()
        set_highlight(material, self._color("specular", 0)[:3], self._number("shininess", 0))
        used = self._shader.find("emission/texture" if unlit else "diffuse/texture")
        self._report_unread(used)
        if used is None:
            if material.name == _PLACEHOLDER and not any(material.color):
                self._document.source.report.count("mended", "black placeholder materials, taken as white")
                material.color = "white"
            return Finish(material)
        material.texture, material.missing_texture = self._texture(used)
        if unlit:
            material.color, material.mode = "white", "textmap_3d" if material.texture else None
        return Finish(material, used.get("texcoord"))

    def _report_unread(self, used: Element | None) -> None:
        document, others = self._document, set(self._effect.iter("texture")) - {used}
        document.skipped("reflections", self._number("reflectivity", 0) * self._color("reflective", 0)[:3].max() > 0)
        if used is not None:
            # The texture's own alpha shows anyway, so naming it for the transparency too loses nothing.
            cutouts = self._shader.iterfind("transparent/texture")
            others -= {each for each in cutouts if self._image_and_wraps(each)[0] is self._image_and_wraps(used)[0]}
            placing = [each for each in used.iter() if each.tag in _USUAL_PLACING]
            moved = any((document.numbers(each) != _USUAL_PLACING[each.tag]).any() for each in placing)
            document.skipped("placing of textures", moved)
        document.skipped("maps other than the diffuse one", len(others))

    def _values(self, field: str) -> Floats:
        """Return the numbers of a colour or a float, given in place or as a parameter."""
        holder = self._shader.find(field)
        if holder is not None and (link := holder.find("param")) is not None:
            holder = self._params.get(link.get("ref"))
        found = (each for each in ([] if holder is None else holder) if each.tag.startswith(("color", "float")))
        return np.nan_to_num(self._document.numbers(next(found, None))).clip(0, 1e6)

    def _number(self, field: str, default: float) -> float:
        return float(next(iter(self._values(field)), default))

    def _color(self, field: str, default: float) -> Floats:
        """Return red, green, blue and alpha."""
        values = self._values(field).clip(0, 1)
        return np.append(values if len(values) > 2 else [default] * 3, 1)[:4]

    def _opacity(self) -> float:
        if self._shader.find("transparent/texture") is not None:
            return 1
        mode = next((each.get("opaque", "A_ONE") for each in self._shader.iterfind("transparent")), "A_ONE")
        *color, alpha = self._color("transparent", 1)
        share = min(self._number("transparency", 1), 1) * (np.dot(color, _LUMINANCE) if "RGB" in mode else alpha)
        if (opacity := round(float(1 - share if mode.endswith("ZERO") else share), 6)) > 0:
            return min(opacity, 1)
        # Exporters disagree on which end of the scale is opaque, and nobody means a part to be invisible.
        self._document.source.report.count("mended", "wholly transparent materials, taken as opaque")
        return 1

    def _image_and_wraps(self, texture: Element) -> tuple[Element | None, list[str]]:
        """Follow a sampler to its image: through a surface in 1.4, directly in 1.5. Some exporters skip both."""
        name, wraps = texture.get("texture"), ["repeat"] * 2
        if (sampler := self._params.get(name, Element("")).find("sampler2D")) is not None:
            wraps = [_WRAPS.get(sampler.findtext(f"wrap_{axis}", "").strip(), "repeat") for axis in "st"]
            surface = self._params.get(sampler.findtext("source", "").strip(), Element(""))
            direct = (link.get("url") for link in sampler.iterfind("instance_image"))
            name = next(direct, None) or surface.findtext("surface/init_from") or sampler.findtext("source")
        return self._document.find(name, "image"), wraps

    def _texture(self, texture: Element) -> tuple[Texture | None, str]:
        """Return a texture, or else the name of the image that is missing."""
        source, (image, (across, up)) = self._document.source, self._image_and_wraps(texture)
        if image is None:
            self._document.skipped("links to an image that does not exist")
            return None, ""
        if digits := image.findtext("data") or image.findtext("init_from/hex"):
            digits = re.sub("[^0-9A-Fa-f]+", "", digits)
            data = bytes.fromhex(digits[: len(digits) // 2 * 2])
            inside = source.readable_texture(data, image.get("id", ""))
            return inside and Texture(inside, wrap=(across, up)), ""
        uri = (image.findtext("init_from/ref") or image.findtext("init_from", "")).strip()
        name = unquote(re.sub("^file:(//)?", "", uri))
        found = source.texture(name, (across, up))
        return found, "" if found else name
