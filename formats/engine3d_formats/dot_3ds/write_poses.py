"""Skinned and morphed objects, made stiff in one pose. They still move as wholes."""

import numpy as np

from engine3d import T3DObject, TPath, TWorld
from engine3d.maths.arrays import Floats
from engine3d.scene.node import Node, anchors_first, copies_of, world_matrices
from engine3d_formats.frames import place

_MOST_SQUASHED = 1e4  # a joint's longest axis over its shortest; beyond that, float32 could not undo it


def stiffened(world: TWorld, frame: float) -> TWorld:
    """Return a world's objects, lights and cameras with every mesh as it is posed at `frame`."""
    if not any(obj.deforms for obj in world.objects):
        return world
    joints = [joint for obj in world.objects for joint in obj.used_joints()]
    twins = copies_of([*world.objects, *world.lights, *world.cameras.values(), *joints])
    stiff = TWorld(frames=world.frame_range())
    stiff.lights = [twins[light] for light in world.lights]
    stiff.cameras = {name: twins[camera] for name, camera in world.cameras.items()}

    pose, world_from = world.pose(frame), world_matrices(joints, frame)
    carriers = {obj: _carrier(_weighted_joints(obj), world_from) for obj in world.objects if obj.used_joints()}
    for row, obj in enumerate(world.objects):
        twin = twins[obj]
        twin.mesh, twin.skin = pose.mesh(row), None
        if obj in carriers:
            # Its own place and path mean nothing to a skinned mesh, so they stay behind for its children.
            carrier, shown = carriers[obj], obj.path and obj.path.tracks.get("visible")
            path = TPath.from_tracks({"visible": shown}) if shown else None
            statue = stiff.add(twin.replace(parent=carrier and twins[carrier], path=path, pivot=(0, 0, 0)))
            place(statue, np.linalg.solve(world_from[carrier], pose.world_from_mesh[row]), stiff)
            twin.mesh = None
        if obj not in carriers or twin.was_anchor:
            stiff.add(twin)
    return stiff


def _weighted_joints(obj: T3DObject) -> list[Node]:
    """A skeleton often starts with a joint that stays behind, and that no point follows."""
    joints, rig = obj.used_joints(), obj.mesh and obj.mesh.rig
    assert rig and rig.joints is not None and rig.joint_weights is not None
    return [joints[number] for number in np.unique(rig.joints[rig.joint_weights > 0])]


def _carrier(joints: list[Node], world_from: dict[Node | None, Floats]) -> Node | None:
    """Return the nearest object that moves all the joints, if there is one that is not squashed flat."""
    below = dict.fromkeys(anchors_first(joints), 0) | dict.fromkeys(joints, 1)
    count = sum(below.values())
    for node in reversed(below):
        is_common = below[node] == count and isinstance(node, T3DObject)
        if is_common and np.linalg.cond(world_from[node][:3, :3]) < _MOST_SQUASHED:
            return node
        if node.parent is not None:
            below[node.parent] += below[node]
    return None
