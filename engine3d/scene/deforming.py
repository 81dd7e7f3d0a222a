"""Morphing and linear blend skinning, for those who have no compiler. The renderer's is in `pipeline/prepare`."""

from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine3d.maths.arrays import Floats, unit
from engine3d.maths.transforms import normal_matrix
from engine3d.scene.mesh import LARGEST, Mesh, Rest
from engine3d.scene.normals import carrier_of, unit_normals
from engine3d.scene.rig import Rig

_latest: WeakKeyDictionary[Rest, tuple[Floats, Rig, list[Floats]]] = WeakKeyDictionary()
"""Some points, a rig, and its offsets for their normals. Those are slow to make, and new colours leave them be."""


class Stance(NamedTuple):
    """How far an object's rig is moved; or those of several, laid end to end."""

    palette: Floats
    """(j, 3, 4): where each joint takes a point. Both are measured from `centre_of` the mesh. Empty without a skin."""
    weights: Floats
    """One for each morph."""


def centre_of(mesh: Mesh) -> Floats:
    """Return the point that a mesh is deformed about, so that one far from its origin loses no digits."""
    return np.zeros(3) if mesh.bounds is None else (mesh.bounds[0] + mesh.bounds[1]) / 2


def offsets_of(mesh: Mesh, field: str) -> list[Floats | None]:
    """Return each morph's offsets for one of the `MORPHED`. Normals that have none get those that follow the points."""
    given = [getattr(morph, field) for morph in rig_of(mesh).morphs]
    if field != "normals" or all(each is not None for each in given) or mesh.normals is None or not len(mesh.faces):
        return given
    if "normal offsets" not in mesh.cache:
        mesh.cache["normal offsets"] = _normal_offsets(mesh, mesh.normals)
    offsets: list[Floats | None] = mesh.cache["normal offsets"]
    return offsets


def _normal_offsets(mesh: Mesh, normals: Floats) -> list[Floats]:
    rig, latest = rig_of(mesh), _latest.get(mesh.rest)
    if latest is not None and latest[0] is mesh.points and latest[1] is rig:
        return latest[2]
    points, normals = mesh.points.astype(np.float64), unit_normals(normals)
    carried = carrier_of(points, mesh.faces, normals)
    offsets = [carried(points + each.points) - normals if each.normals is None else each.normals for each in rig.morphs]
    _latest[mesh.rest] = mesh.points, rig, offsets
    return offsets


def posed_points(mesh: Mesh, stance: Stance) -> Floats:
    """Return a rigged mesh's points, in float64."""
    points = _morphed(mesh, "points", mesh.points, stance)
    if len(stance.palette):
        centre = centre_of(mesh)
        points = _skinned(mesh, np.column_stack([points - centre, np.ones(len(points))]), stance.palette) + centre
    return points.clip(-LARGEST, LARGEST)


def posed_mesh(mesh: Mesh, stance: Stance) -> Mesh:
    """Return a mesh with no rig that looks as a rigged one does."""
    points, turns = posed_points(mesh, stance), stance.palette[:, :, :3]
    changes: dict[str, Floats] = {}
    if mesh.normals is not None:
        normals = _morphed(mesh, "normals", unit_normals(mesh.normals), stance)
        changes["normals"] = unit(_skinned(mesh, normals, normal_matrix(turns)))
    if mesh.tangents is not None:
        along = _skinned(mesh, _morphed(mesh, "tangents", mesh.tangents[:, :3], stance), turns)
        changes["tangents"] = np.column_stack([unit(along), mesh.tangents[:, 3]])
    return mesh.replace(points=points, rig=None, **changes)


def rig_of(mesh: Mesh) -> Rig:
    """Return the rig of a mesh that is known to have one."""
    assert mesh.rig is not None
    return mesh.rig


def _morphed(mesh: Mesh, field: str, at_rest: Floats, stance: Stance) -> Floats:
    values = at_rest.astype(np.float64)
    for weight, offsets in zip(stance.weights, offsets_of(mesh, field), strict=True):
        if weight and offsets is not None:
            values += weight * offsets
    return values


def _skinned(mesh: Mesh, values: Floats, matrices: Floats) -> Floats:
    if not len(matrices):
        return values
    rows, weights, ends = rig_of(mesh).by_joint
    shares, moved = np.ascontiguousarray(values.T).take(rows, axis=1), np.empty((3, len(rows)))
    for matrix, (start, end) in zip(matrices, pairwise([0, *ends]), strict=True):
        moved[:, start:end] = matrix @ shares[:, start:end]
    return np.column_stack([np.bincount(rows, axis * weights, len(values)) for axis in moved])
