"""The edges that show a mesh's form: its borders and its creases."""

import math
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints, unit
from engine3d.maths.welding import first_alike, sort_numbered, weld
from engine3d.scene.mesh import Mesh
from engine3d.scene.topology import next_corner

_FLAT = 0.1  # degrees, by which rounding may bend a flat face


class Edges(NamedTuple):
    """Each edge of a mesh's faces once, going by position."""

    ends: Ints
    """(e, 2) indices of points."""
    normals: Floats
    """(e, 2, 3): those of the two faces that meet there, turned to one side of the surface whatever their winding."""
    is_border: Bools
    """Where there is one face only, or more than two."""

    def features(self, angle: float) -> Bools:
        """Tell which are borders, or creases of more than `angle` degrees."""
        cos = np.einsum("ij,ij->i", self.normals[:, 0], self.normals[:, 1])
        is_crease = (cos < math.cos(math.radians(max(angle, _FLAT)))) & np.all(self.normals.any(axis=2), axis=1)
        features: Bools = self.is_border | is_crease
        return features


def places_of(mesh: Mesh) -> Ints:
    """Weld the points, but for those that a rig can part, as it does closed lips."""
    return weld(mesh.points) if mesh.rig is None else mesh.rig.alike(weld(mesh.points))


def edges_of(mesh: Mesh) -> Edges:
    """Return a mesh's edges. A face that is there twice, as on both sides of a sheet, counts once."""
    place = places_of(mesh)[mesh.faces]
    ordered = np.sort(place, axis=1)
    kept = (first_alike(*ordered.T) == np.arange(len(place))) & (np.diff(ordered) > 0).all(axis=1)
    faces, place = mesh.faces[kept], place[kept]
    a, b, c = (mesh.points[corner].astype(np.float64) for corner in faces.T)
    normals = np.cross(unit(b - a), unit(c - a))
    normals = unit(normals * (np.abs(normals).max(axis=1, keepdims=True, initial=0) > 1e-9))  # a sliver has none

    start, end = place.ravel(), np.roll(place, -1, axis=1).ravel()
    edges, sides = sort_numbered(first_alike(np.minimum(start, end), np.maximum(start, end)))
    firsts = np.flatnonzero(np.diff(edges, prepend=-1))
    counts = np.diff(firsts, append=len(edges))
    one, other = sides[firsts], sides[firsts + (counts > 1)]
    is_flipped = (start[one] == start[other]) & (counts > 1)  # faces that agree run along their edge in opposite ways
    return Edges(
        ends=np.column_stack([faces.ravel()[one], faces.ravel()[next_corner(one)]]),
        normals=np.stack([normals[one // 3], normals[other // 3] * np.where(is_flipped, -1, 1)[:, None]], axis=1),
        is_border=counts != 2,
    )
