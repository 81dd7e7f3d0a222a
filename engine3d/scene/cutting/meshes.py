"""What a section leaves of a mesh, as a mesh of its own."""

from typing import Any

import numpy as np

from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.maths.welding import distinct_rows
from engine3d.scene.cutting.caps import Cap, Member, caps_of
from engine3d.scene.cutting.clipping import Clipped, clip
from engine3d.scene.cutting.crossings import crossing_of
from engine3d.scene.cutting.solids import Solids
from engine3d.scene.mesh import POINT_ARRAYS, Mesh
from engine3d.scene.section import Section

_PLAIN = {"colors": 1, "alphas": 1, "tangents": (1, 0, 0, 1)}  # what a cap's points have, if not 0


def cut_mesh(mesh: Mesh, section: Section) -> Mesh:
    """Return the mesh itself if all of it is left; else one with normals, if it has faces, and no rig."""
    if not len(mesh.points):
        return mesh
    crossing = crossing_of(section, mesh, mesh.points, same := np.eye(4))
    if crossing.plane.heights(mesh.points).max() <= 0:
        return mesh
    caps = []
    if section.caps and len(crossing.ends) and crossing.is_cut:
        member = Member(mesh, (), same, crossing, Solids({0: (mesh, same)})[0])
        caps = caps_of([member], section.replace(hatch=None))
    mesh = mesh.with_normals() if len(mesh.faces) else mesh  # so that it stays as smooth as it was, up to the cut
    heights, loose = crossing.plane.heights(mesh.points), np.arange(len(mesh.points) * mesh.is_cloud)[:, None]
    (faces, sides), (lines, _), (dots, _) = (
        clip(cells, heights[cells], not crossing.is_cut) for cells in (mesh.faces, mesh.segments, loose)
    )

    corners, numbers = _distinct_corners(faces, lines, dots)
    fields: dict[str, Any] = {
        field: corners.values(rows) for field in ("points", *POINT_ARRAYS) if (rows := getattr(mesh, field)) is not None
    }
    on_plane = (corners.shares > 0) | (heights[corners.starts] == 0)
    fields["points"][on_plane] = crossing.plane.flattened(fields["points"][on_plane])
    if mesh.normals is not None:
        fields["normals"] = unit(corners.values(unit(mesh.normals.astype(np.float64))))

    hidden = np.zeros((len(mesh.faces), 3), bool) if mesh.hidden_edges is None else mesh.hidden_edges
    hidden = np.column_stack([hidden[faces.rows], np.tile([False, True], (len(faces.rows), 1))])  # CUT and DIAGONAL
    fields["hidden_edges"] = np.take_along_axis(hidden, sides, axis=1)
    fields["faces"] = numbers[: sides.size].reshape(-1, 3)
    fields["segments"] = numbers[sides.size :][: lines.shares.size].reshape(-1, 2)
    for field, rows in (("face_materials", faces.rows), ("face_colors", faces.rows), ("segment_materials", lines.rows)):
        if (values := getattr(mesh, field)) is not None:
            fields[field] = values[rows]
    for cap in caps:
        _append(fields, cap)
    return Mesh(**fields, crease_angle=mesh.crease_angle, name=mesh.name)


def _distinct_corners(*parts: Clipped) -> tuple[Clipped, Ints]:
    """Return each corner of some primitives once, and the number of each of theirs among those."""
    starts, ends, shares = (np.concatenate(column, axis=None) for column in list(zip(*parts, strict=True))[1:])
    firsts, numbers = distinct_rows(np.column_stack([np.where(shares == 1, ends, starts), ends]))
    return Clipped(firsts, starts[firsts], ends[firsts], shares[firsts]), numbers


def _append(fields: dict[str, Any], cap: Cap) -> None:
    mesh, tinted = cap.mesh, "colors" if "colors" in fields else "face_colors"
    values: dict[str, Any] = _PLAIN | {"points": mesh.points, "normals": mesh.normals, "face_colors": 1}
    values |= {"faces": mesh.faces + len(fields["points"]), "hidden_edges": mesh.hidden_edges}
    values |= {"face_materials": cap.slot, tinted: cap.tint if tinted == "colors" else (*cap.tint, 1)}
    for field in fields.keys() - {"segments", "segment_materials"}:
        rows: Floats = fields[field]
        count = len(mesh.points if field in ("points", *POINT_ARRAYS) else mesh.faces)
        fields[field] = np.concatenate([rows, np.broadcast_to(values.get(field, 0), (count, *rows.shape[1:]))])
