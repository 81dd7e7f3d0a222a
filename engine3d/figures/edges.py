"""Edges over shading."""

from functools import cache

import numpy as np

from engine3d import checks
from engine3d.checks import ColorLike
from engine3d.maths.arrays import Ints
from engine3d.scene.edges import edges_of
from engine3d.scene.material import Material
from engine3d.scene.mesh import POINT_ARRAYS, Mesh
from engine3d.scene.objects import T3DObject
from engine3d.scene.world import TWorld


def add_edges(
    world: TWorld,
    on: T3DObject | str | None = None,
    *,
    angle: float | None = 30.0,
    color: ColorLike = "black",
    line_width: float = 1.0,
) -> Material:
    """Draw edges over the faces of a whole world, or of one object and all that hangs from it. Returns their material.

    They are the borders, and the creases of more than `angle` degrees; with None, all edges. Each object gets a
    mesh with the edges as segments, so they follow its rig.
    """
    checks.named("world", checks.instance_of(TWorld), world)
    angle = checks.named("angle", checks.optional(checks.between(0, 180)), angle)
    ink = Material(color, line_width=line_width, name="edges")
    edged = cache(lambda mesh: _with_edges(mesh, angle))
    objects = world.objects if on is None else world.objects.family(world.find(on))
    for obj in objects:
        if obj.mesh is not None and len(obj.mesh.faces) and (mesh := edged(obj.mesh)) is not obj.mesh:
            obj.mesh, obj.materials = mesh, (*obj.slot_materials(), ink)
    return ink


def _with_edges(mesh: Mesh, angle: float | None) -> Mesh:
    """Return a mesh with edges as segments of a new material slot."""
    edges = edges_of(mesh)
    ends = edges.ends if angle is None else edges.ends[edges.features(angle)]
    if not len(ends):
        return mesh
    own_slots = np.zeros(len(mesh.segments), int) if mesh.segment_materials is None else mesh.segment_materials
    slots = np.concatenate([own_slots, np.full(len(ends), mesh.material_count)])
    if mesh.colors is not None or mesh.alphas is not None:  # they would tint edges that shared those points
        used, ends = np.unique(ends, return_inverse=True)
        mesh, ends = _with_plain_copies(mesh, used), ends.reshape(-1, 2) + len(mesh.points)
    return mesh.replace(segments=np.concatenate([mesh.segments, ends]), segment_materials=slots)


def _with_plain_copies(mesh: Mesh, copied: Ints) -> Mesh:
    rows = np.concatenate([np.arange(len(mesh.points)), copied])
    arrays = {field: array[rows] for field in POINT_ARRAYS if (array := getattr(mesh, field)) is not None}
    for field in arrays.keys() & {"colors", "alphas"}:
        arrays[field][len(mesh.points) :] = 1
    return mesh.replace(points=mesh.points[rows], rig=mesh.rig and mesh.rig.picked(rows), **arrays)
