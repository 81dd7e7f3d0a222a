"""Colours by face, as the point colours that the renderer and most formats go by."""

from typing import Any

import numpy as np

from engine3d.maths.arrays import Floats, Ints
from engine3d.scene.mesh import POINT_ARRAYS, Mesh


def corner_colors(mesh: Mesh) -> dict[str, Floats]:
    """Return what face colours make of `colors` and `alphas`, as a row for each corner of each face."""
    if mesh.face_colors is None:
        return {}
    rows = mesh.face_colors.repeat(3, axis=0)
    arrays = {"colors": rows[:, :3]} | ({"alphas": rows[:, 3]} if mesh.has_face_alphas else {})
    return {
        field: values if (own := getattr(mesh, field)) is None else values * own[mesh.faces.ravel()]
        for field, values in arrays.items()
    }


def with_point_colors(mesh: Mesh) -> Mesh:
    """Return a mesh that looks the same without face colours: each corner of each face has a point of its own.

    Smoothing goes by position, so it stays as it was. The mesh's own points follow, for its segments.
    """
    if mesh.face_colors is None:
        return mesh
    if "unwelded" not in mesh.cache:
        sources, bare = _unwelded(mesh)
        own = {field: getattr(mesh, field) for field in POINT_ARRAYS if field != "normals"}
        changes: dict[str, Any] = {field: rows[sources] for field, rows in own.items() if rows is not None}
        for field, rows in corner_colors(mesh).items():
            changes.setdefault(field, np.ones((len(sources), *rows.shape[1:]), np.float32))[: len(rows)] = rows
        if mesh.is_deformed:
            changes["points"] = mesh.points[sources]
        mesh.cache.setdefault("unwelded", bare.replace(**changes, rig=mesh.rig and mesh.rig.picked(sources)))
    unwelded: Mesh = mesh.cache["unwelded"]
    return unwelded


def _unwelded(mesh: Mesh) -> tuple[Ints, Mesh]:
    """Return where each new point comes from, and the shape at rest. New colours or points find it made already."""
    rest, known = mesh.rest, mesh.connectivity.get("unwelded")
    if known is None or known[0] is not rest:
        sources = np.append(mesh.faces, np.arange(len(mesh.points), dtype=np.int32))
        bare = Mesh(
            rest.points[sources],
            np.arange(mesh.faces.size).reshape(-1, 3),
            None if rest.normals is None else rest.normals[sources],
            segments=mesh.segments + mesh.faces.size,
            hidden_edges=mesh.hidden_edges,
            face_materials=mesh.face_materials,
            segment_materials=mesh.segment_materials,
            crease_angle=mesh.crease_angle,
        )
        known = mesh.connectivity["unwelded"] = rest, sources, bare
    return known[1], known[2]
