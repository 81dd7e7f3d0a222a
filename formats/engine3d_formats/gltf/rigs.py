"""glTF's joints, weights and morph targets as rigs, and its skins as ours."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import count, takewhile
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine3d import Morph, Rig, Skin, T3DObject, TWorld
from engine3d.maths.arrays import Floats
from engine3d.scene.deforming import rig_of
from engine3d.scene.node import world_matrices
from engine3d_formats.frames import Y_UP_FROM_Z_UP, Z_UP_FROM_Y_UP
from engine3d_formats.gltf.accessors import Accessors
from engine3d_formats.gltf.items import Item, list_of
from engine3d_formats.mending import finite_rows
from engine3d_formats.pieces import Piece, z_up
from engine3d_formats.report import Report

TARGETS = {"points": "POSITION", "normals": "NORMAL", "tangents": "TANGENT"}
"""What glTF calls each of a morph's arrays."""
BYTES_PER_JOINT = 512
"""What it takes to make a skin."""

ReadAttribute: TypeAlias = Callable[[Item, str, int, int], NDArray[Any] | None]
"""Takes the holder of an attribute, its name, and how many rows and columns it must have."""


def morph_names(mesh: Item) -> tuple[str, ...]:
    """Return the names in `extras.targetNames`, which is a custom and not part of the specification."""
    extras = mesh.get("extras", lambda value: value, None)
    names = extras.get("targetNames") if isinstance(extras, dict) else None
    return tuple(Item({"name": name}).name for name in names) if isinstance(names, list) else ()


def morph_count(obj: T3DObject | None) -> int:
    """Return how many weights an object takes."""
    return len(obj.mesh.rig.morphs) if obj and obj.mesh and obj.mesh.rig else 0


def accessors_of_rig(primitive: Item) -> tuple[Item | None, ...]:
    """Return all that a primitive's rig is made from."""
    attributes = primitive.child("attributes")
    links = [(attributes, name) for pair in _influence_sets(attributes) for name in pair]
    links += [(target, name) for target in primitive.children("targets") for name in TARGETS.values()]
    return tuple(holder.link(name, "accessors") if _has(holder, name) else None for holder, name in links)


def _has(holder: Item, name: str) -> bool:
    """Some exporters of avatars write -1 for what a target leaves alone."""
    return name in holder and holder.get(name, lambda index: bool(index != -1))


def read_rig(primitive: Item, size: int, names: tuple[str, ...], read: ReadAttribute, report: Report) -> Rig | None:
    """Return the rig of a primitive with `size` points, if it has one."""
    attributes, morphs = primitive.child("attributes"), []
    for number, target in enumerate(primitive.children("targets")):
        arrays: dict[str, Any] = {}
        for field, name in TARGETS.items():
            if name in attributes and _has(target, name) and (offsets := read(target, name, size, 3)) is not None:
                arrays[field] = z_up(finite_rows(offsets, "offsets of morph targets", report))
            elif name in attributes and field != "tangents":  # in glTF, normals do not follow the points
                arrays[field] = np.zeros((size, 3), np.float32)
        target.pass_over(*TARGETS.values())  # so that any others are reported, even if they are alone
        morphs.append(Morph(**arrays, name=names[number] if number < len(names) else ""))
    pairs = [[read(attributes, name, size, 4) for name in pair] for pair in _influence_sets(attributes)]
    if not (whole := [(joints, weights) for joints, weights in pairs if joints is not None and weights is not None]):
        return Rig(morphs=morphs) if morphs else None
    joints, weights = (np.hstack(sets) for sets in zip(*whole, strict=True))
    weights = finite_rows(weights, "joint weights", report).clip(min=0).astype(np.float32)
    weights[~weights.any(axis=1), 0] = 1  # as players do
    return Rig(weights, np.where(weights > 0, joints, 0).astype(np.int64), morphs=morphs)


def _influence_sets(attributes: Item) -> list[tuple[str, str]]:
    pairs = ((f"JOINTS_{number}", f"WEIGHTS_{number}") for number in count())
    return list(takewhile(lambda pair: pair[0] in attributes and pair[1] in attributes, pairs))


def with_stiff_parts_jointed(pieces: list[Piece]) -> list[Piece] | None:
    """If only some pieces have joints, return all, with the others on one more joint. That stands for their node."""
    counts = [piece.rig.joint_count if piece.rig else 0 for piece in pieces]
    if all(counts) or not any(counts):
        return None

    def jointed(piece: Piece) -> Piece:
        shape, morphs = (len(piece.points), 1), piece.rig.morphs if piece.rig else ()
        return replace(piece, rig=Rig(np.ones(shape), np.full(shape, max(counts)), morphs=morphs))

    return [piece if count else jointed(piece) for piece, count in zip(pieces, counts, strict=True)]


def read_skin(item: Item, accessors: Accessors, object_of: Callable[[Item], T3DObject]) -> Skin:
    """Return a skin, given the object for a node."""
    joints = item.get("joints", list_of(item.root.lookup("nodes")))
    item.pass_over("skeleton")  # only a hint
    accessors.spend(BYTES_PER_JOINT * len(joints))
    binds: Floats = np.tile(np.eye(4), (len(joints), 1, 1))
    if "inverseBindMatrices" in item:
        if len(stored := accessors.get(item, "inverseBindMatrices", 16)) < len(joints):
            raise ValueError(f"it has {len(stored)} inverse bind matrices for {len(joints)} joints")
        binds[:, :3] = stored[: len(joints)].reshape(-1, 4, 4).swapaxes(1, 2)[:, :3]
    with np.errstate(invalid="ignore"):
        return Skin(map(object_of, joints), Z_UP_FROM_Y_UP @ binds @ Y_UP_FROM_Z_UP)


def face_as_nodes_say(world: TWorld) -> None:
    """Turn a skinned mesh's faces over if its node mirrors and its joints do not, or the other way round.

    We tell the front by the joints, but glTF by the node. Exporters count on that for a mirrored armature.
    """
    mains = [(obj, obj.skin, rig_of(obj.mesh).main_joint) for obj in world.objects if obj.skin and obj.mesh]
    world_from = world_matrices([node for obj, skin, main in mains for node in (obj, skin.joints[main])], 0)
    turned_over = cache(lambda mesh: mesh.replace(faces=mesh.faces[:, ::-1]))
    for obj, skin, main in mains:
        matrices = world_from[obj], world_from[skin.joints[main]], skin.inverse_binds[main]
        if np.linalg.slogdet(matrices).sign.prod() < 0:
            obj.mesh = turned_over(obj.mesh)
