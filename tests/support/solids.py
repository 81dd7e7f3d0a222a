"""Solids with known sections, and ways to spoil their meshes."""

import numpy as np

from engine3d import Mesh, primitives
from engine3d.scene.cutting.cuts import Cut
from support.stage import soup

SIDES = 48


def polygon_area(radius):
    """Return that of a regular polygon of `SIDES`."""
    return SIDES / 2 * radius**2 * np.sin(2 * np.pi / SIDES)


def box(size, centre=(0, 0, 0)):
    """Return the (12, 3, 3) triangles of a box."""
    cube = primitives.cube(1)
    return cube.points[cube.faces].astype(float) * size + centre


def turned(outline):
    """Return the triangles of a counter-clockwise outline of (radius, z), turned round Z."""
    angles = 2 * np.pi * np.arange(SIDES) / SIDES
    radius, z = np.array(outline, float).T[..., None]
    a = np.stack(np.broadcast_arrays(radius * np.cos(angles), radius * np.sin(angles), z), axis=-1)
    b, d = np.roll(a, -1, axis=1), np.roll(a, -1, axis=0)
    c = np.roll(b, -1, axis=0)
    return np.concatenate([np.stack(corners, axis=2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])


def tube(inner, outer, half_height=2):
    """Return the triangles of a tube: its outer wall's come first in each quarter of them."""
    return turned([(outer, -half_height), (outer, half_height), (inner, half_height), (inner, -half_height)])


def inside_out(triangles, which=slice(None)):
    """Return triangles with some wound the other way."""
    flipped = triangles.copy()
    flipped[which] = triangles[which, ::-1]
    return flipped


def joined(*parts, **fields):
    """Return one unwelded mesh of several lists of triangles."""
    return soup(np.concatenate(parts)).replace(**fields)


def area_vectors(triangles):
    """Return each triangle's normal, as long as its area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def volume_of(mesh: Mesh):
    """By the divergence theorem, from an odd point: a hole would show."""
    triangles = mesh.points[mesh.faces] - (0.3, -7, 11)
    return (area_vectors(triangles) * triangles[:, 0]).sum() / 3


def cap_areas(world, frame=0):
    """Return the area of each object's caps. It is negative for any that face the wrong way."""
    pose, normal = world.pose(frame), np.divide(world.section.normal, np.linalg.norm(world.section.normal))
    areas = np.zeros(len(world.objects))
    for row, cap in Cut(world.section, pose).caps(list(range(len(areas)))):
        linear = pose.world_from_mesh[row, :3, :3]
        signed = area_vectors(cap.mesh.points[cap.mesh.faces] @ linear.T) @ normal * np.sign(np.linalg.det(linear))
        assert signed.min() > -1e-6 * signed.sum()
        areas[row] += signed.sum()
    return areas
