"""Rigs and skins from their records, and the check that they fit the objects that have them."""

from typing import Any

from engine3d import Morph, Rig, Skin, T3DObject, TWorld
from engine3d.maths.arrays import Floats, Ints
from engine3d.scene.node import Node


def rig_fields(rig: Rig) -> dict[str, Any]:
    """Return the fields of a record that hold a rig's joints."""
    if rig.joints is None or rig.joint_weights is None:
        return {"influences": 0, "joint_weights": (), "joints": ()}
    return {"influences": rig.joints.shape[1], "joint_weights": rig.joint_weights.ravel(), "joints": rig.joints.ravel()}


def make_rig(influences: int, joint_weights: Floats, joints: Ints, morphs: list[Morph]) -> Rig:
    """Return the rig of a record."""
    if not (influences or len(joints) or len(joint_weights)):
        return Rig(morphs=morphs)
    if not 0 < influences <= max(len(joints), 1) or len(joints) % influences or len(joints) != len(joint_weights):
        raise ValueError(f"{len(joints)} joints and {len(joint_weights)} weights are not {influences} for each point")
    return Rig(joint_weights.reshape(-1, influences), joints.reshape(-1, influences), morphs=morphs)


def make_skin(joints: list[Node], inverse_binds: Floats, objects: list[T3DObject]) -> Skin:
    """Return the skin of a record, and give it to its objects. They come first, as joints may hang from them."""
    skin = Skin(joints, inverse_binds)
    for obj in objects:
        if obj.skin is not None:
            raise ValueError(f"object {obj.name!r} is given two skins")
        obj.skin = skin
    return skin


def check_rigs(world: TWorld) -> None:
    """Raise `ValueError` for too few joints or too many weights, even in a clip that is not playing."""
    rigs = {obj: obj.mesh.rig for obj in world.objects if obj.deforms and obj.mesh and obj.mesh.rig}
    paths = [(obj, obj.path) for obj in rigs] + [pair for clip in world.clips.values() for pair in clip.items()]
    counts: list[tuple[Any, int]] = [(obj, len(obj.weights)) for obj in rigs]
    counts += [(node, keys.values.shape[1]) for node, path in paths if path and (keys := path.tracks.get("weights"))]
    for obj, count in counts:
        if obj in rigs and count > (room := len(rigs[obj].morphs)):
            raise ValueError(f"object {obj.name!r} is given {count} weights, but its mesh has {room} morphs")
    for obj in rigs:
        obj.used_joints()
