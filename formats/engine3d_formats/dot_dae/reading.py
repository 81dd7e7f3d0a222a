"""A COLLADA file's scene as a world, turned so that Z is up."""

from functools import cache
from xml.etree.ElementTree import Element

import numpy as np

from engine3d import Material, Mesh, TWorld
from engine3d.maths import quaternions
from engine3d.maths.arrays import Floats, unit
from engine3d.maths.transforms import compose
from engine3d_formats.assembly import Part, assemble
from engine3d_formats.dot_dae.document import Document
from engine3d_formats.dot_dae.materials import Finish, read_material
from engine3d_formats.dot_dae.meshes import Geometries, primitives_of
from engine3d_formats.frames import Z_UP_FROM
from engine3d_formats.guard import refusing
from engine3d_formats.markup import numbers_in
from engine3d_formats.mending import unless_all_dropped
from engine3d_formats.pieces import joined
from engine3d_formats.source import Source

_UP_AXES = {"X_UP": "x", "Y_UP": "y", "Z_UP": "z"}
_UNSHOWN = {"instance_camera": "cameras", "instance_light": "lights", "skew": "skew transforms"}


def read(source: Source) -> TWorld:
    """Read the scene that a COLLADA file shows."""
    document = Document(source)
    with refusing(source):
        world = TWorld(name=source.path.stem, unit=_unit(document))
        assemble(_tops(document), _Parts(document).read, world, source)
    document.skipped("animations", len(document.root.findall("library_animations/animation")))
    if not world.objects:
        source.report.note("its scene is empty")
    return unless_all_dropped(world, source)


def _unit(document: Document) -> float | None:
    stated = next((each.get("meter", "1") for each in document.root.iterfind("asset/unit")), "1")
    metres = float(next(iter(numbers_in(stated, document.source)), 0))
    document.skipped("units that are no positive number", not 0 < metres < np.inf)
    return metres if 0 < metres < np.inf else None


def _tops(document: Document) -> list[Element]:
    """Return the nodes of the scene to show. A file that has none is a library, and shows its geometries."""
    scenes = document.root.findall("library_visual_scenes/visual_scene")
    document.skipped("other scenes", max(len(scenes) - 1, 0))
    links = document.root.iterfind("scene/instance_visual_scene")
    chosen = [*(document.find(link.get("url"), "visual_scene") for link in links), *scenes]
    nodes = next((scene.findall("node") for scene in chosen if scene is not None), [])
    geometries = document.root.iterfind("library_geometries/geometry")
    return nodes or [Element("instance_geometry", url=f"#{each.get('id')}") for each in geometries]


class _Parts:
    """Reads nodes, and the instances of geometries in them."""

    def __init__(self, document: Document) -> None:
        self._document, self._geometries = document, Geometries(document)
        self._up = document.root.findtext("asset/up_axis", "").strip().upper() or "Y_UP"
        if self._up not in _UP_AXES:
            document.source.report.note(f"its up axis, {self._up[:40]!r}, is unknown: Y was taken")
        document.source.up = _UP_AXES.get(self._up, "y")
        self._turn = Z_UP_FROM[document.source.up]
        self._plain = Finish(Material())
        self._mesh, self._finish = cache(self._read_mesh), cache(read_material)
        self._whitened = cache(self._white_copy)

    def read(self, element: Element) -> Part:
        if element.tag != "node":
            return self._instance(element)
        document, matrix, children = self._document, np.eye(4), []
        for child in element:
            if child.tag in ("matrix", "translate", "rotate", "scale", "lookat"):
                matrix = matrix @ self._transform(child)
            elif child.tag in ("node", "instance_geometry", "instance_controller"):
                children.append(child)
            elif child.tag == "instance_node" and (node := document.follow(child.get("url"), "node")) is not None:
                children.append(node)
            elif child.tag == "asset":
                document.skipped(
                    "units and up axes of single nodes", any(each.tag in ("unit", "up_axis") for each in child)
                )
            elif child.tag in _UNSHOWN:
                document.skipped(_UNSHOWN[child.tag])
        part = Part(element.get("name") or element.get("id", ""), self._turn @ matrix @ self._turn.T, children=children)
        if (own := next((each for each in children if each.tag == "instance_geometry"), None)) is None:
            return part
        children.remove(own)
        name, _, mesh, materials, _ = self._instance(own)
        return part._replace(name=part.name or name, mesh=mesh, materials=materials)

    def _transform(self, element: Element) -> Floats:
        numbers = self._document.numbers
        if element.tag == "matrix":
            return np.vstack([numbers(element, 16).reshape(4, 4)[:3], (0, 0, 0, 1)])
        if element.tag == "translate":
            return compose(position=numbers(element, 3))
        if element.tag == "scale":
            return compose(scale=numbers(element, 3))
        if element.tag == "rotate":
            *axis, degrees = numbers(element, 4)
            return compose(rotation=quaternions.exp(unit(np.array(axis)) * np.radians(degrees) / 2))
        eye, target, up = numbers(element, 9).reshape(3, 3)
        back = unit(eye - target)
        right = unit(np.cross(up, back))
        return np.vstack([np.column_stack([right, np.cross(back, right), back, eye]), (0, 0, 0, 1)])

    def _instance(self, instance: Element) -> Part:
        """Return a geometry with the materials that are bound to it. One that is skinned or morphed is at rest."""
        document, matrix, seen = self._document, np.eye(4), set()
        kinds = ("controller", "geometry") if instance.tag == "instance_controller" else ("geometry",)
        shape = document.follow(instance.get("url"), *kinds)
        while shape is not None and shape.tag == "controller" and shape not in seen:
            seen.add(shape)
            control = next((each for each in shape if each.tag in ("skin", "morph")), Element("skin"))
            document.skipped(f"{control.tag}s")
            for bind_shape in control.iterfind("bind_shape_matrix"):
                matrix = matrix @ document.numbers(bind_shape, 16).reshape(4, 4)
            shape = document.follow(control.get("source"), "geometry", "controller")
        if shape is None:
            return Part("", np.eye(4))
        bindings = {each.get("symbol", ""): each for each in instance.iter("instance_material")}
        symbols = dict.fromkeys(each.get("material", "") for each in primitives_of(shape))
        bound = [self._bound(symbol, bindings.get(symbol)) for symbol in symbols]
        mesh = self._mesh(shape, tuple(zip(symbols, (uv_set for _, uv_set in bound), strict=True)))
        painted = _symbols_with_colors(shape)
        materials = [
            self._whitened(material) if symbol in painted else material
            for symbol, (material, _) in zip(symbols, bound, strict=True)
        ]
        return Part(_name(shape), self._turn @ matrix @ self._turn.T, mesh, materials)

    def _white_copy(self, material: Material) -> Material:
        """Colours of points take the place of the diffuse colour, as in OpenGL. Exporters put one of them there."""
        if material.color == (1, 1, 1):
            return material
        self._document.skipped("diffuse colours under the colours of points")
        return material.replace(color="white")

    def _bound(self, symbol: str, binding: Element | None) -> tuple[Material, str | None]:
        """Return the material that a symbol stands for, and the set of UVs for its texture."""
        document = self._document
        if binding is None:  # some exporters name the material itself
            element, inputs = document.find(symbol, "material"), []
        else:
            element, inputs = document.follow(binding.get("target"), "material"), binding.findall("bind_vertex_input")
        material, uv_name = self._plain if element is None else self._finish(element, document)
        return material, next((each.get("input_set") for each in inputs if each.get("semantic") == uv_name), None)

    def _read_mesh(self, geometry: Element, uv_sets: tuple[tuple[str, str | None], ...]) -> Mesh | None:
        slots = {symbol: slot for slot, (symbol, _) in enumerate(uv_sets)}
        pieces = [piece.moved(self._turn) for piece in self._geometries.pieces(geometry, slots, dict(uv_sets))]
        return joined(pieces, name=_name(geometry)) if pieces else None


def _symbols_with_colors(geometry: Element) -> set[str]:
    shared = geometry.find("mesh/vertices/input[@semantic='COLOR']") is not None
    painted = (each for each in primitives_of(geometry) if shared or each.find("input[@semantic='COLOR']") is not None)
    return {each.get("material", "") for each in painted}


def _name(geometry: Element) -> str:
    return geometry.get("name") or geometry.get("id", "")
