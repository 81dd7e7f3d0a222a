"""Draws for a section's caps, their hatching, and the new borders of cut faces. Each belongs to a cut object."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.modes.registry import find_mode
from engine3d.pipeline.flatten.drawing import HIDDEN_LINE
from engine3d.pipeline.flatten.objects import Style, draws_of
from engine3d.pipeline.layout import LINES
from engine3d.pipeline.layout.scene import DRAW
from engine3d.scene.cutting.caps import Cap
from engine3d.scene.cutting.cuts import Cut
from engine3d.scene.cutting.tints import cut_material
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.objects import T3DObject

_HATCH_SHADE, _DARKEST_TO_SHADE = 0.3, 0.25  # on a darker cap, the lines are pale


def cap_draws(cut: Cut, rows: list[int], style: Style) -> tuple[NDArray[Any], object]:
    """Return the draws that a cut adds to the objects in some rows, and what those refer to."""
    hierarchy = cut.pose.hierarchy
    added = [(row, each) for row, cap in cut.caps(rows) for each in _for_cap(cap, hierarchy.objects[row], cut)]
    cap_count = len(added)
    added += [(row, each) for row in rows for each in _for_borders(row, cut, style)]
    made = draws_of([obj for _, obj in added], style) if added else []
    draws = np.frombuffer(bytearray().join(each.rows for each in made), DRAW)
    numbers = np.repeat(np.arange(len(made)), [len(each.rows) // DRAW.itemsize for each in made])
    draws["object"] = np.array([row for row, _ in added], np.intp)[numbers]
    draws["id"] = hierarchy.ids[draws["object"]]
    return draws[(numbers < cap_count) | (draws["queue"] == LINES)], made


def _like(obj: T3DObject, mesh: Mesh, material: Material) -> T3DObject:
    return T3DObject(mesh, material=material, mode=obj.mode, attributes=obj.attributes, edges=obj.edges)


def _for_cap(cap: Cap, obj: T3DObject, cut: Cut) -> Iterator[T3DObject]:
    """A cap is drawn in its object's mode. In a wire frame it is an outline, and among dots it is nothing."""
    material = cut.section.material or cut_material(obj.slot_materials()[cap.slot], cap.tint)
    mode, mesh = obj.mode or material.mode, cap.mesh
    if (draws := _what_it_draws(mode)) not in ("faces", "edges"):
        return
    if draws == "edges":
        assert mesh.hidden_edges is not None
        sides = np.stack([mesh.faces, np.roll(mesh.faces, -1, axis=1)], axis=-1)
        mesh = Mesh(mesh.points, segments=sides[~mesh.hidden_edges])
    yield _like(obj, mesh, material)
    if cap.hatching is not None:
        color = np.array(material.color)
        shade = _HATCH_SHADE * color if color.max() > _DARKEST_TO_SHADE else 1 - 0.4 * (1 - color)
        pen = Material(material.color if draws == "edges" else shade, opacity=material.opacity)
        yield _like(obj, cap.hatching, pen).replace(mode=mode if mode == HIDDEN_LINE else None)


def _for_borders(row: int, cut: Cut, style: Style) -> Iterator[T3DObject]:
    """Yield an object with the borders that the cut gives to an object's faces, if it has its edges drawn."""
    obj = cut.pose.hierarchy.objects[row]
    edges = style.edges if obj.edges is None else obj.edges
    for material in obj.slot_materials():
        mode = obj.mode or material.mode
        if mode == HIDDEN_LINE or (edges and _what_it_draws(mode) == "faces"):
            if (mesh := cut.rims(row)) is not None:
                yield _like(obj, mesh, Material(mode=mode))
            return


def _what_it_draws(mode: str | None) -> str:
    return "faces" if mode is None else find_mode(mode).draws
