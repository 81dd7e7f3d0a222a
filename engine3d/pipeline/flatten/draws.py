"""The list of what to draw: which shape, with which surface, at which object's place."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from engine3d.modes import registry
from engine3d.pipeline.flatten.shapes import Shape, shapes_of
from engine3d.pipeline.flatten.surfaces import Surface, surface_of
from engine3d.pipeline.layout import DOTS, DRAW, FACES, SEGMENTS, SHAPE
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.objects import TRANSPARENT, Z_BUFFER, T3DObject
from engine3d.scene.posing import revisions

_Part: TypeAlias = tuple[str, int, registry.Mode]


class DrawList:
    """A world's objects as arrays. It holds nothing that changes when they merely move."""

    def __init__(self, objects: tuple[T3DObject, ...], z_sort: bool) -> None:
        self._materials = list(dict.fromkeys(material for obj in objects for material in obj.materials))
        self._revisions = [registry.revision(), *revisions(self._materials)]
        shapes: dict[Shape, int] = {}
        surfaces: dict[Surface, int] = {}
        alike: dict[object, list[tuple[int, int, bool]]] = {}
        rows = []
        for row, obj in enumerate(objects):
            if (look := (obj.mesh, obj.materials, obj.mode, obj.attributes)) not in alike:
                z_buffer = Z_BUFFER in obj.attributes
                alike[look] = [
                    (shapes.setdefault(shape, len(shapes)), surfaces.setdefault(surface, len(surfaces)), z_buffer)
                    for shape, surface in _pieces(obj, keep_order=z_sort and not z_buffer)
                ]
            rows += [(row, obj.id or 0, *piece, 0) for piece in alike[look]]
        self.shapes, self.surfaces = list(shapes), list(surfaces)
        self.shape_table = np.array([shape.fields for shape in shapes], SHAPE)
        self.draws = np.array(rows, DRAW)

    def up_to_date(self) -> bool:
        """Tell whether the materials and the modes are still as they were."""
        return self._revisions == [registry.revision(), *revisions(self._materials)]


def _pieces(obj: T3DObject, keep_order: bool) -> Iterator[tuple[Shape, Surface]]:
    if obj.mesh is None or obj.hidden:
        return
    for slot, material in enumerate(obj.slot_materials()):
        for part, primitive, mode in _parts(obj.mesh, obj.mode or material.mode or _best_mode(obj.mesh, material)):
            if shape := shapes_of(obj.mesh, part, keep_order).get(slot):
                yield (
                    shape,
                    surface_of(material, mode, primitive, obj.mesh.colors is not None, TRANSPARENT in obj.attributes),
                )


def _best_mode(mesh: Mesh, material: Material) -> str:
    """Return the mode that shows all that a material has."""
    if not len(mesh.faces):
        return "wire" if len(mesh.segments) else "dots"
    return "environment_mapping" if material.environment else "phong_mapping_3d" if material.texture else "phong"


def _parts(mesh: Mesh, mode_name: str) -> list[_Part]:
    """Return what a mode draws of a mesh. Segments have no sides to light, so a mode for faces leaves them to wire."""
    mode = registry.find_mode(mode_name)
    if mode.draws == "faces":
        return [("faces", FACES, mode), ("segments", SEGMENTS, registry.find_mode("wire"))]
    if mode.draws == "edges":
        return [("edges", SEGMENTS, mode), ("segments", SEGMENTS, mode)]
    return [("points", DOTS, mode)] if mode.draws == "points" else []
