"""What a section leaves of a mesh, as a mesh of its own."""

from typing import Any

import numpy as np

from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.maths.clipping import Pieces, clip
from engine3d.maths.welding import distinct_rows
from engine3d.scene.cutting.caps import Cap, caps_of
from engine3d.scene.cutting.rims import Placed, rims_of
from engine3d.scene.cutting.solids import Solids
from engine3d.scene.mesh import POINT_ARRAYS, Mesh
from engine3d.scene.section import Section

_PLAIN = {"alphas": 1, "face_colors": 1, "tangents": (1, 0, 0, 1)}  # what a cap has, if not 0
_ASLANT = np.sqrt([2, 3, 5])  # a direction along which no two points are likely to be level


def cut_mesh(mesh: Mesh, section: Section) -> Mesh:
    """Return the mesh itself if all of it is left; else one with normals, if it has faces, and no rig."""
    if not len(mesh.points):
        return mesh
    rims = rims_of(section, objects := [Placed(mesh, mesh.points, np.eye(4))])
    if rims.planes.heights(mesh.points).max() <= 0:
        return mesh
    caps = []
    if section.caps and len(rims.ends):
        caps = caps_of(section.replace(hatch=None), objects, rims, [Solids({0: mesh}, np.eye(4)[None]).get(0)])
    mesh = mesh.with_normals() if len(mesh.faces) else mesh  # so that it stays as smooth as it was, up to the cut
    heights, loose = rims.planes.heights(mesh.points), np.arange(len(mesh.points) * mesh.is_cloud)[:, None]
    faces, lines, dots = (clip(cells, heights[cells], ~rims.is_cut) for cells in (mesh.faces, mesh.segments, loose))

    corners, numbers = _distinct_corners(faces, lines, dots)
    fields: dict[str, Any] = {
        field: corners.values(rows) for field in ("points", *POINT_ARRAYS) if (rows := getattr(mesh, field)) is not None
    }
    on_plane = (corners.shares > 0) | (heights[corners.starts] == 0)
    fields["points"][on_plane] = rims.planes.projected(fields["points"][on_plane])
    if mesh.normals is not None:
        fields["normals"] = unit(corners.values(unit(mesh.normals.astype(np.float64))))

    hidden = np.zeros((len(mesh.faces), 3), bool) if mesh.hidden_edges is None else mesh.hidden_edges
    fields["hidden_edges"] = faces.hidden_edges(hidden, hides_cut=False)
    fields["faces"] = numbers[: faces.starts.size].reshape(-1, 3)
    fields["segments"] = numbers[faces.starts.size :][: lines.starts.size].reshape(-1, 2)
    for field, rows in (("face_materials", faces.rows), ("face_colors", faces.rows), ("segment_materials", lines.rows)):
        if (values := getattr(mesh, field)) is not None:
            fields[field] = values[rows]
    if caps:
        _append(fields, caps)
        fields["points"][len(corners.rows) :] = _snapped(
            fields["points"][len(corners.rows) :], rims.ends.reshape(-1, 3)
        )
    return Mesh(**fields, crease_angle=mesh.crease_angle, name=mesh.name)


def _distinct_corners(*parts: Pieces) -> tuple[Pieces, Ints]:
    """Return each corner of some primitives once, and the number of each of theirs among those."""
    starts, ends, shares = (np.concatenate(column, axis=None) for column in list(zip(*parts, strict=True))[1:4])
    firsts, numbers = distinct_rows(np.column_stack([np.where(shares == 1, ends, starts), ends]))
    return Pieces(firsts, starts[firsts], ends[firsts], shares[firsts], firsts), numbers


def _append(fields: dict[str, Any], caps: list[Cap]) -> None:
    parts, first = {field: [rows] for field, rows in fields.items()}, len(fields["points"])
    for _, slot, tint, mesh, following, _ in caps:
        values: dict[str, Any] = _PLAIN | {"points": mesh.points, "normals": mesh.normals, "faces": first + mesh.faces}
        values |= {"face_materials": slot, "hidden_edges": following[mesh.faces] != np.roll(mesh.faces, -1, axis=1)}
        values |= {"colors": tint} if "colors" in fields else {"face_colors": (*tint, 1)}
        for field in fields.keys() - {"segments", "segment_materials"}:
            count = len(mesh.points if field in ("points", *POINT_ARRAYS) else mesh.faces)
            parts[field].append(np.broadcast_to(values.get(field, 0), (count, *fields[field].shape[1:])))
        first += len(mesh.points)
    fields |= {field: np.concatenate(rows) for field, rows in parts.items()}


def _snapped(points: Floats, rim: Floats) -> Floats:
    """Give a cap's points the very coordinates of those on the rim that they were rounded from."""
    rim_places, places = ((each - rim[0]) @ _ASLANT for each in (rim, points))
    order = rim_places.argsort()
    nearest = rim[order[((rim_places[order[1:]] + rim_places[order[:-1]]) / 2).searchsorted(places)]]
    rounding = 2.0**-36 * np.ptp(rim, axis=0).max() + 2.0**-48 * np.abs(rim).max()
    return np.where(np.abs(nearest - points).max(axis=1, keepdims=True) <= rounding, nearest, points)
