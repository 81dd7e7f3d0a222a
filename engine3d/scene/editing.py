"""Adapting a user's world to a picture or a file: a copy that is free to change, and changes to its objects."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from engine3d.maths.arrays import Bools
from engine3d.scene.clips import driven
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.node import copies_of
from engine3d.scene.objects import T3DObject
from engine3d.scene.world import TWorld


def copy_of(world: TWorld, objects: Sequence[T3DObject]) -> TWorld:
    """Return a world like this one with these objects, in which every node is a copy. Meshes and paths are shared."""
    skins = {obj.skin for obj in objects if obj.skin is not None}
    joints = [joint for skin in skins for joint in skin.joints]
    twins = copies_of([*objects, *world.lights, *world.cameras.values(), *joints, *driven(world.clips)])
    copy = TWorld().replace(**{name: getattr(world, name) for name in world._fields})
    copy.lights = [twins[light] for light in world.lights]
    copy.cameras = {name: twins[camera] for name, camera in world.cameras.items()}
    copy.clips = {name: {twins[node]: path for node, path in clip.items()} for name, clip in world.clips.items()}
    on_twins = {skin: skin.on(twins) for skin in skins}
    for obj in objects:
        twin = copy.add(twins[obj])
        twin.skin = obj.skin and on_twins[obj.skin]
        twin.id = obj.id or 0  # adding renumbers objects that share an id
    return copy


def repainter() -> Callable[[T3DObject, Sequence[Material], Sequence[Material]], None]:
    """Return a function that gives an object's faces and its segments a material for each slot. Meshes stay shared."""

    @cache
    def with_slots_for_lines(mesh: Mesh) -> Mesh:
        slots = np.zeros(len(mesh.segments), int) if mesh.segment_materials is None else mesh.segment_materials
        return mesh.replace(segment_materials=slots + mesh.material_count)

    def repaint(obj: T3DObject, of_faces: Sequence[Material], of_lines: Sequence[Material]) -> None:
        if obj.mesh is not None and len(obj.mesh.segments) and [*of_faces] != [*of_lines]:
            obj.mesh, obj.materials = with_slots_for_lines(obj.mesh), [*of_faces, *of_lines]
        elif (*of_faces,) != obj.slot_materials():
            obj.materials = of_faces

    return repaint


def with_faces(mesh: Mesh, wanted: Bools) -> Mesh:
    """Return a mesh with only some of its faces, and all its points."""
    by_face = {field: getattr(mesh, field) for field in ("faces", "face_materials", "face_colors", "hidden_edges")}
    return mesh.replace(**{field: rows[wanted] for field, rows in by_face.items() if rows is not None})
