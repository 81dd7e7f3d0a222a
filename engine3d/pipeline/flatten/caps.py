"""Draws for a section's caps, their hatching, and the edges along the cut. Each belongs to an object that is cut."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Floats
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

_HATCH_SHADE, _DARKEST_TO_SHADE, _PALE = 0.3, 0.25, 0.6  # on a darker cap, the lines are pale


def cap_draws(cut: Cut, rows: list[int], style: Style) -> tuple[NDArray[Any], object]:
    """Return the draws that a cut adds to the objects in some rows, and what those refer to."""
    hierarchy, caps = cut.pose.hierarchy, list(cut.caps(rows))
    added = [(row, each) for row, cap in caps for each in _for_cap(cap, hierarchy.objects[row], cut)]
    whole_count = len(added)
    added += _for_edges(cut, rows, caps, style)
    made = draws_of([obj for _, obj in added], style) if added else []
    draws = np.frombuffer(bytearray().join(each.rows for each in made), DRAW)
    numbers = np.repeat(np.arange(len(made)), [len(each.rows) // DRAW.itemsize for each in made])
    draws["object"] = np.array([row for row, _ in added], np.intp)[numbers]
    draws["id"] = hierarchy.ids[draws["object"]]
    return draws[(numbers < whole_count) | (draws["queue"] == LINES)], made


def _for_cap(cap: Cap, obj: T3DObject, cut: Cut) -> Iterator[T3DObject]:
    """A cap is drawn in its object's mode. In a wire frame it is an outline, and among dots it is nothing."""
    material = cut.section.material or cut_material(obj.slot_materials()[cap.slot], cap.tint)
    mode, mesh = obj.mode or material.mode, cap.mesh
    if (draws := _what_it_draws(mode)) not in ("faces", "edges"):
        return
    if draws == "edges":
        mesh = Mesh(mesh.points, segments=cap.outline)
    yield T3DObject(mesh, material=material, mode=mode, attributes=obj.attributes, edges=False)
    if cap.hatching is not None:
        color = np.array(material.color)
        shade = _HATCH_SHADE * color if color.max() > _DARKEST_TO_SHADE else _PALE
        pen = Material(material.color if draws == "edges" else shade, opacity=material.opacity)
        mode = mode if mode == HIDDEN_LINE else None
        yield T3DObject(cap.hatching, material=pen, mode=mode, attributes=obj.attributes, edges=obj.edges)


def _for_edges(cut: Cut, rows: list[int], caps: list[tuple[int, Cap]], style: Style) -> Iterator[tuple[int, T3DObject]]:
    """Yield objects of which only the edges are wanted: a triangle for each side of a cap, and each end of a cut face.

    An edge is hidden by the faces that it does not lie on, so a rim takes both to get its full width.
    """
    objects = cut.pose.hierarchy.objects
    materials = {row: material for row in rows if (material := _edged_material(objects[row], style))}
    triangles = [(row, _along_outline(cap)) for row, cap in caps if row in materials]
    for row in materials:
        if (crossing := cut.crossing(row)).is_cut and len(crossing.ends):
            triangles.append((row, np.hstack([crossing.ends, cut.pose.points(row)[crossing.rims.starts[:, :1]]])))
    for row, corners in triangles:
        faces, hidden = np.arange(3 * len(corners)).reshape(-1, 3), np.tile([False, True, True], (len(corners), 1))
        mesh, obj = Mesh(corners.reshape(-1, 3), faces, hidden_edges=hidden), objects[row]
        yield row, T3DObject(mesh, material=materials[row], mode=obj.mode, attributes=obj.attributes, edges=obj.edges)


def _along_outline(cap: Cap) -> Floats:
    """The cap's own faces would not do: some are slivers, which have no edges."""
    assert cap.mesh.normals is not None
    start, end = cap.mesh.points[cap.outline.T]
    return np.stack([start, end, (start + end + np.cross(cap.mesh.normals[0], end - start)) / 2], axis=1)


def _edged_material(obj: T3DObject, style: Style) -> Material | None:
    """Return the first of an object's materials that is drawn with edges, if any is."""
    edges = style.edges if obj.edges is None else obj.edges
    for material in obj.slot_materials():
        if (mode := obj.mode or material.mode) == HIDDEN_LINE or (edges and _what_it_draws(mode) == "faces"):
            return material
    return None


def _what_it_draws(mode: str | None) -> str:
    return "faces" if mode is None else find_mode(mode).draws
