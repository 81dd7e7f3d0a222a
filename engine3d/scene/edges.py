"""The edges that show a mesh's form: its borders and creases, and those that are its outline from some viewpoint."""

import math
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints, ranges, unit
from engine3d.maths.welding import weld
from engine3d.scene.mesh import Mesh
from engine3d.scene.sides import Sides, by_edge

USUAL_ANGLE, SMOOTHEST_CREASE = 30.0, 60.0
"""With no angle given, creases are sharper than the first, or than the second where the mesh is smooth."""
_SLACK = 0.1  # degrees, by which rounding may change an angle
_FLAT = 1e-4  # degrees
_FOLDED = math.cos(math.radians(3))  # wings this close count as one, as those of a sheet's front and back do
_SAME_NORMAL = math.cos(math.radians(1))
_THINNEST = 1e-6  # a face's height over its length


class WingedEdges(NamedTuple):
    """Edges of a mesh at rest, going by position, whatever the faces' winding."""

    corners: Ints
    """(e, 4) points: the two ends, and the third corner of the face on either side. A border has one of those twice."""
    faces: Ints
    """The first of those faces."""
    angles: Floats
    """The degrees by which the surface bends there: 180 at a border."""
    is_hidden: Bools
    """Where every face hides it."""
    is_smooth: Bools
    """Where the mesh is smooth: by normals that are the same on both sides, or by a wide crease angle."""

    def are_creases(self, angle: float | None) -> Bools:
        """Tell which are drawn from any viewpoint: the borders, and the creases as `Edges` has them."""
        usual = np.where(self.is_smooth, SMOOTHEST_CREASE, USUAL_ANGLE) + _SLACK
        least = usual if angle is None else max(angle - _SLACK, angle / 2)
        creases: Bools = (self.angles >= least) & ~self.is_hidden
        return creases

    def may_be_outlines(self, angle: float | None, bends: bool) -> Bools:
        """Tell which of the others can be part of an outline. Flat ones can only if the mesh `bends`."""
        has_two_faces = self.corners[:, 2] != self.corners[:, 3]
        possible: Bools = has_two_faces & ~self.are_creases(angle) & (bends | (self.angles > _FLAT))
        return possible


def places_of(mesh: Mesh, points: Floats | None = None) -> Ints:
    """Weld the mesh's points, or these in their stead, but for those that a rig can part, as it does closed lips."""
    places = weld(mesh.points if points is None else points)
    return places if mesh.rig is None else mesh.rig.alike(places)


def edges_of(mesh: Mesh) -> WingedEdges:
    """Return a mesh's edges. They are found once, and serve for any points that `replace` gives it."""
    known = mesh.connectivity.get("winged edges")
    if known is None or known[0] is not mesh.rest or known[1] is not mesh.rig:
        give_edges(mesh, _find_edges(mesh))
    edges: WingedEdges = mesh.connectivity["winged edges"][2]
    return edges


def give_edges(mesh: Mesh, edges: WingedEdges) -> None:
    """Have `edges_of` return these for a mesh."""
    mesh.connectivity["winged edges"] = mesh.rest, mesh.rig, edges


def _find_edges(mesh: Mesh) -> WingedEdges:
    points, normals = mesh.rest.points.astype(np.float64), mesh.rest.normals
    points = np.ldexp(points, -np.frexp(np.abs(points).max())[1])  # so that no product overflows
    places = places_of(mesh, mesh.rest.points)
    sides, counts = by_edge(_sides_of(mesh, points), points, places, closes_cracks=mesh.rig is None)
    one, other, is_hidden = _pairs(sides, counts, points)
    start, end, wing = sides.start[one], sides.end[one], sides.wing[one]
    origin = points.take(start, axis=0)
    along = points.take(end, axis=0) - origin
    first, second = (np.cross(along, points.take(tip, axis=0) - origin) for tip in (wing, sides.wing[other]))
    sine = np.cross(first, second)
    angles = np.degrees(np.arctan2(np.sqrt(_dot(sine, sine)), -_dot(first, second))).astype(np.float32)

    is_smooth = np.full(len(one), mesh.crease_angle >= SMOOTHEST_CREASE)
    if normals is not None:  # sums do not depend on which way each side runs
        at = np.flatnonzero(angles > USUAL_ANGLE)
        own, its = (unit(unit(normals[sides.start[k]]) + unit(normals[sides.end[k]])) for k in (one[at], other[at]))
        is_smooth[at] = _dot(own, its) > _SAME_NORMAL
    corners = np.column_stack([start, end, wing, sides.wing[other]]).astype(np.int32, copy=False)
    return WingedEdges(corners, sides.face[one], angles, is_hidden, is_smooth)


def _sides_of(mesh: Mesh, points: Floats) -> Sides:
    """Slivers are left out, since rounding decides which way they face. They leave T-junctions."""
    a, b, c = (points.take(corner, axis=0) for corner in mesh.faces.T)
    first, second = b - a, c - a
    normals, squared_length = np.cross(first, second), np.maximum(_dot(first, first), _dot(second, second))
    kept = np.flatnonzero(np.sqrt(_dot(normals, normals)) > _THINNEST * squared_length).astype(np.int32)
    hidden = np.zeros(3 * len(kept), bool) if mesh.hidden_edges is None else mesh.hidden_edges[kept].ravel()
    faces = mesh.faces.take(kept, axis=0)
    start, end, wing = (np.roll(faces, -step, axis=1).ravel() for step in range(3))
    return Sides(start, end, wing, kept.repeat(3), hidden)


def _pairs(sides: Sides, counts: Ints, points: Floats) -> tuple[Ints, Ints, Bools]:
    """Return the two sides of each edge, which at a border are the same, and whether it is hidden.

    Faces that lie on each other count once. Where more than two are left, each has a border.
    """
    firsts = np.cumsum(counts) - counts
    one, other = firsts, firsts + counts - 1
    is_hidden = np.logical_and.reduceat(sides.is_hidden, firsts)
    doubtful = np.flatnonzero((counts > 2) | ((counts == 2) & is_hidden))
    if not len(doubtful):
        return one, other, is_hidden

    starts, runs = np.cumsum(counts[doubtful]) - counts[doubtful], np.arange(len(doubtful)).repeat(counts[doubtful])
    rows = ranges(firsts[doubtful], counts[doubtful])
    start, end, wing = (points[column[rows]] for column in sides[:3])
    along = unit(end - start)
    ways = unit(wing - start - along * _dot(wing - start, along)[:, None])
    like_first = _dot(ways, ways[starts[runs]])
    farthest = np.lexsort((like_first, runs))[starts]
    other[doubtful] = np.where(like_first[farthest] > _FOLDED, one[doubtful], rows[farthest])
    is_third = np.maximum(like_first, _dot(ways, ways[farthest[runs]])) <= _FOLDED
    is_junction = np.logical_or.reduceat(is_third, starts) & ~is_hidden[doubtful]
    borders, kept = rows[is_junction[runs]], np.delete(np.arange(len(one)), doubtful[is_junction])
    return np.append(one[kept], borders), np.append(other[kept], borders), np.append(is_hidden[kept], borders < 0)


def _dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", first, second)
    return products
