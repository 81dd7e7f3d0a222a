"""The entities that are made of faces."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
from ezdxf.entities.mesh import Mesh
from ezdxf.entities.polyline import Polyline
from ezdxf.entities.solid import Face3d, Solid
from ezdxf.lldxf.const import VTX_3D_POLYGON_MESH_VERTEX, VTX_SPLINE_FRAME_CONTROL_POINT, VTX_SPLINE_VERTEX_CREATED
from ezdxf.math import Vec3

from engine3d_formats.dot_dxf.planes import plane_of, sweep_of
from engine3d_formats.dot_dxf.sketch import Pen, Role

_CORNERS = ("vtx0", "vtx1", "vtx2", "vtx3")


def draw_3dface(face: Face3d, pen: Pen) -> None:
    """Draw a 3DFACE. A triangle's last side is the fourth."""
    corners, flags = _corners(fields := vars(face.dxf)), fields.get("invisible_edges", 0)
    pen.polygon(corners, [bool(flags & bit) for bit in ((1, 2, 4, 8) if len(corners) == 4 else (1, 2, 8))])


def draw_solid(solid: Solid, pen: Pen) -> None:
    """Draw a SOLID or a TRACE, whose corners come in the order 0, 1, 3, 2."""
    corners = list(plane_of(solid).points_to_wcs(_corners(vars(solid.dxf))))
    outline = corners[:2] + corners[:1:-1]
    if (sweep := sweep_of(solid)) is None:
        pen.but(role=Role.MARK if pen.properties.annotation else Role.FILL).polygon(outline)
    else:
        pen.prism(outline, sweep)


def draw_mesh(mesh: Mesh, pen: Pen) -> Iterator[str]:
    """Draw a MESH, and yield what to count as skipped."""
    points = Vec3.list(np.asarray(mesh.vertices.values).tolist())
    for face in mesh.faces:
        yield from _draw_face(points, face, pen)
    if not len(mesh.faces):
        yield "MESH without faces"
    if mesh.dxf.subdivision_levels:
        yield "subdivision of MESH"


def draw_polyface(polyface: Polyline, pen_for: Callable[[dict[str, Any]], Pen]) -> Iterator[str]:
    """Draw a polyface mesh, each face on its own layer and in its own colour, and yield what to count as skipped."""
    points, faces = [], []
    for vertex in polyface.vertices:  # the header's counts are often wrong, so each says what it is itself
        fields = vars(vertex.dxf)
        if fields.get("vtx0") and not fields.get("flags", 0) & VTX_3D_POLYGON_MESH_VERTEX:
            faces.append(fields)
        else:
            points.append(vertex.dxf.location)
    for fields in faces:
        numbers = list(takewhile(bool, (fields.get(corner, 0) for corner in _CORNERS)))
        indices, hidden = [abs(number) - 1 for number in numbers], [number < 0 for number in numbers]
        yield from _draw_face(points, indices, pen_for(fields), hidden)
    if not faces:
        yield "POLYLINE without faces"


def look_of_face(own: dict[str, Any], face: dict[str, Any]) -> dict[str, Any]:
    """Return the fields that decide how a face looks, given its polyface's and its own."""
    look = own
    if "true_color" in face or face.get("color", 256) not in (256, own.get("color")):
        look = {name: value for name, value in own.items() if name != "true_color"}
        look |= {name: face[name] for name in ("color", "true_color") if name in face}
    if face.get("layer", "0") not in ("0", "", own.get("layer")):  # as in a block, layer 0 means the owner's
        look = look | {"layer": face["layer"]}
    return look


def draw_polygon_mesh(mesh: Polyline, pen: Pen) -> None:
    """Draw an M × N grid; of a smoothed one, the fitted surface."""
    rows, columns = mesh.dxf.m_count, mesh.dxf.n_count
    points = [each.dxf.location for each in mesh.vertices if each.dxf.flags & VTX_SPLINE_VERTEX_CREATED]
    if points and len(points) == mesh.dxf.m_smooth_density * mesh.dxf.n_smooth_density:
        rows, columns = mesh.dxf.m_smooth_density, mesh.dxf.n_smooth_density
    else:
        frame = [each.dxf.location for each in mesh.vertices if each.dxf.flags & VTX_SPLINE_FRAME_CONTROL_POINT]
        points = frame or [each.dxf.location for each in mesh.vertices]
    if min(rows, columns) < 0 or rows * columns != len(points):
        raise ValueError(f"a grid of {rows} × {columns} has {len(points)} vertices")
    if min(rows, columns) < 2:
        return pen.line(points)
    for row in range(rows if mesh.is_m_closed else rows - 1):
        for column in range(columns if mesh.is_n_closed else columns - 1):
            cell = ((row, column), (row, column + 1), (row + 1, column + 1), (row + 1, column))
            pen.polygon([points[m % rows * columns + n % columns] for m, n in cell])


def _corners(fields: dict[str, Any]) -> list[Vec3]:
    """Return three corners or four: a triangle repeats its third, or leaves out the fourth."""
    if not ("vtx0" in fields and "vtx1" in fields and "vtx2" in fields):
        raise ValueError("a corner is missing")
    third, fourth = fields["vtx2"], fields.get("vtx3")
    if fourth is None or fourth == third:
        return [fields["vtx0"], fields["vtx1"], third]
    return [fields["vtx0"], fields["vtx1"], third, fourth]


def _draw_face(points: list[Vec3], indices: Sequence[int], pen: Pen, hidden: Sequence[bool] = ()) -> Iterator[str]:
    if len(indices) < 2:
        yield "faces of no size"
    elif min(indices) < 0 or max(indices) >= len(points):
        yield "faces with a vertex that does not exist"
    else:
        pen.polygon([points[index] for index in indices], hidden)
