"""Draws for a section's caps, their hatching, and the edges along the cut. Each belongs to an object that is cut."""

from collections import defaultdict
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
from engine3d.scene.cutting.rims import Placed, Rims
from engine3d.scene.cutting.tints import cut_material
from engine3d.scene.edges import WingedEdges, give_edges
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.objects import T3DObject
from engine3d.scene.section import Section

_HATCH_SHADE, _DARKEST_TO_SHADE, _PALE = 0.3, 0.25, 0.6  # on a darker cap, the lines are pale


def cap_draws(
    section: Section, objects: list[T3DObject], placed: list[Placed], rims: Rims, caps: list[Cap], style: Style
) -> tuple[NDArray[Any], object]:
    """Return the draws that a cut adds, with their places among `objects` as their rows; and what they refer to."""
    added = [(cap.owner, each) for cap in caps for each in _for_cap(cap, objects[cap.owner], section)]
    whole_count = len(added)
    added += _for_edges(objects, placed, rims, caps, style)
    made = draws_of([obj for _, obj in added], style) if added else []
    draws = np.frombuffer(bytearray().join(each.rows for each in made), DRAW)
    numbers = np.repeat(np.arange(len(made)), [len(each.rows) // DRAW.itemsize for each in made])
    draws["object"] = np.array([owner for owner, _ in added], np.intp)[numbers]
    return draws[(numbers < whole_count) | (draws["queue"] == LINES)], made


def _for_cap(cap: Cap, obj: T3DObject, section: Section) -> Iterator[T3DObject]:
    """A cap is drawn in its object's mode. In a wire frame it is an outline, and among dots it is nothing."""
    material = section.material or cut_material(obj.slot_materials()[cap.slot], cap.tint)
    mode, mesh = obj.mode or material.mode, cap.mesh
    if (draws := _what_it_draws(mode)) not in ("faces", "edges"):
        return
    if draws == "edges":
        mesh = Mesh(mesh.points, segments=list(enumerate(cap.following)))
    yield T3DObject(mesh, material=material, mode=mode, attributes=obj.attributes, edges=False)
    if cap.hatching is not None:
        color = np.array(material.color)
        shade = _HATCH_SHADE * color if color.max() > _DARKEST_TO_SHADE else _PALE
        pen = Material(material.color if draws == "edges" else shade, opacity=material.opacity)
        mode = mode if mode == HIDDEN_LINE else None
        yield T3DObject(cap.hatching, material=pen, mode=mode, attributes=obj.attributes, edges=obj.edges)


def _for_edges(
    objects: list[T3DObject], placed: list[Placed], rims: Rims, caps: list[Cap], style: Style
) -> Iterator[tuple[int, T3DObject]]:
    """Yield objects of which only the edges are wanted: a triangle for each side of a cap, and each end of a cut face.

    An edge is hidden by the faces that it does not lie on, so a rim takes both to get its full width.
    """
    materials, triangles = [_edged_material(obj, style) for obj in objects], defaultdict(list)
    for cap in caps:
        if materials[cap.owner] and cap.mesh.normals is not None:  # its own faces would not do: some are slivers
            start, end = cap.mesh.points, cap.mesh.points[cap.following]
            wing = (start + end + np.cross(cap.mesh.normals[0], end - start)) / 2
            triangles[cap.owner].append(np.stack([start, end, wing], axis=1))
    for row, own in enumerate(rims.by_object()):
        if materials[row] and rims.is_cut[row] and own.start < own.stop:
            triangles[row].append(np.hstack([rims.ends[own], placed[row].points[rims.segments.starts[own, :1]]]))
    for row, parts in triangles.items():
        mesh, obj = _with_borders(np.concatenate(parts)), objects[row]
        yield row, T3DObject(mesh, material=materials[row], mode=obj.mode, attributes=obj.attributes, edges=obj.edges)


def _with_borders(triangles: Floats) -> Mesh:
    """Return a mesh whose only edges are the first sides of its faces. Saying so spares `edges_of` a search."""
    count = len(triangles)
    mesh, never = Mesh(triangles.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)), np.zeros(count, bool)
    edges = WingedEdges(mesh.faces.take([0, 1, 2, 2], axis=1), np.arange(count), np.full(count, 180.0), never, never)
    give_edges(mesh, edges)
    return mesh


def _edged_material(obj: T3DObject, style: Style) -> Material | None:
    """Return the first of an object's materials that is drawn with edges, if any is."""
    edges = style.edges if obj.edges is None else obj.edges
    for material in obj.slot_materials():
        if (mode := obj.mode or material.mode) == HIDDEN_LINE or (edges and _what_it_draws(mode) == "faces"):
            return material
    return None


def _what_it_draws(mode: str | None) -> str:
    return "faces" if mode is None else find_mode(mode).draws
