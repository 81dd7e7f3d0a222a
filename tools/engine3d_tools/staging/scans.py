"""Telling the noise of a scan from edges that were meant, so that a crease angle does not shade it in saw teeth."""

from functools import cache

import numpy as np

from engine3d import Mesh, TWorld
from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.maths.welding import weld
from engine3d.scene.mesh import CREASE_ANGLE
from engine3d.scene.topology import next_corner, sides_that_meet

_FEWEST_FACES = 5000  # the facets of a coarser mesh are large enough to be its style
_FANS = 400  # about so many points are judged, each by the faces round it
_SKEW = np.array([7548.77666, 5698.40291, 4301.59709])  # fine stripes that follow no grid
_MOST_UNEVEN = 2.5  # long edges over middling ones
_LEAST_CREASED, _LEAST_BORDERLINE, _LEAST_CRUMPLED, _MOST_BIAS = 0.004, 0.25, 0.1, 0.28
_FOLD = 15.0  # degrees


def smooth_scans(world: TWorld) -> None:
    """Shade noisy meshes smooth all over, unless their files give normals or say how to smooth them."""

    @cache
    def smoothed(mesh: Mesh) -> Mesh:
        is_open = mesh.crease_angle == CREASE_ANGLE and mesh.rest.normals is None
        return mesh.replace(crease_angle=180) if is_open and is_noisy(mesh) else mesh

    for obj in world.objects:
        if obj.mesh is not None and len(obj.mesh.faces) >= _FEWEST_FACES and smoothed(obj.mesh) is not obj.mesh:
            obj.mesh = smoothed(obj.mesh)


def is_noisy(mesh: Mesh) -> bool:
    """Tell whether a mesh's creases are only the tail of the noise in its dihedral angles."""
    hubs, angles, lengths = _spokes(mesh)
    folds = np.abs(angles)
    if (creases := np.count_nonzero(folds > CREASE_ANGLE)) <= _LEAST_CREASED * len(folds):
        return False
    borderline = np.count_nonzero(folds > CREASE_ANGLE / 2) - creases
    crumpled = np.intersect1d(hubs[angles > _FOLD], hubs[angles < -_FOLD])
    return bool(
        np.percentile(lengths, 95) < _MOST_UNEVEN * np.median(lengths)  # it was sampled, not modelled
        and borderline > _LEAST_BORDERLINE * creases  # no gap parts the creases from the smooth edges
        and len(crumpled) > _LEAST_CRUMPLED * len(np.unique(hubs))  # ridges meet valleys all over it
        and abs(angles.sum()) < _MOST_BIAS * folds.sum()  # they cancel, where those that make a shape add up
    )


def _spokes(mesh: Mesh) -> tuple[Ints, Floats, Floats]:
    """Return the edges at a sample of the points: the point, the dihedral angle (above 0 on a ridge) and the length."""
    assert mesh.bounds is not None
    low, size = mesh.bounds[0], np.ptp(mesh.bounds, axis=0).max() or 1.0
    # Points are drawn by their place, so that all the copies of one come together, and with them its whole fan.
    stripes = mesh.points @ (_SKEW / size)
    is_hub = stripes - np.floor(stripes) < 2 * _FANS / len(mesh.faces)
    faces = mesh.faces[np.unique(np.flatnonzero(is_hub.take(mesh.faces)) // 3)]
    corners = (mesh.points[faces] - low) / size
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    places, corners = weld(mesh.points[faces.ravel()]), corners.reshape(-1, 3)
    ones, others = sides_that_meet(places.reshape(-1, 3), most=2)
    # A side runs from its hub or to it. Where the two faces are wound alike, each runs from one end of their edge.
    wound_alike = places[ones] != places[others]
    ones, others = np.append(ones[wound_alike], others[wound_alike]), np.append(others[wound_alike], ones[wound_alike])
    from_hub = is_hub[faces.ravel()[ones]]
    ones, others = ones[from_hub], others[from_hub]
    edges, left, right = corners[next_corner(ones)] - corners[ones], normals[ones // 3], normals[others // 3]
    sines, cosines = (np.cross(left, right) * unit(edges)).sum(axis=1), (left * right).sum(axis=1)
    return places[ones], np.degrees(np.arctan2(sines, cosines)), np.linalg.norm(edges, axis=1)
