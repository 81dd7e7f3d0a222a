"""Whole models in a world: each is a group, with copies of another world's objects under it."""

import math
import os
import sys
import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np

import engine3d
from engine3d import checks
from engine3d.animation.path import TPath
from engine3d.animation.track import LINEAR, Track
from engine3d.maths.arrays import Vector
from engine3d.maths.transforms import decompose
from engine3d.scene.copying import Twins, copy_clips, copy_under
from engine3d.scene.node import Node, frames_to_sample
from engine3d.scene.objects import T3DObject

if TYPE_CHECKING:
    from trimesh.parent import Geometry

    from engine3d.scene.world import TWorld

Room: TypeAlias = float | Vector | Sequence[float | None]
"""A length, or the sides of a box. None sets no limit."""

FOR_ALL_PARTS = ("id", "material", "materials", "mode", "attributes", "hidden", "edges")
"""The fields that a group does not hand down, so that each part of a model needs its own."""


def add_model(
    world: "TWorld", model: "TWorld", size: Room | None = None, pivot: Vector | None = None, **fields: Any
) -> T3DObject:
    """Add and return a group with `fields`, and copy a model into it."""
    objects, stretch, fit = model.objects.parents_first(), world.fps / model.fps, _fit(model, size, pivot)
    stand_ins = _stand_ins(model)
    group = holder = world.add(None, **{"name": model.name} | fields)
    if fit:  # in a group of its own, so that it outlasts any new pose of the outer one
        holder = world.add(name=f"{group.name} fit".strip(), parent=group, id=fields.get("id"), **fit)
    twins: Twins = {None: holder}
    copies = copy_under(twins, list(stand_ins.values()), group.path_offset, stretch)
    twins.update(zip(stand_ins, copies, strict=True))
    copies += copy_under(twins, objects, group.path_offset, stretch)
    given = [field for field in FOR_ALL_PARTS if fields.get(field) is not None]
    for twin in copies:
        for field in given:
            setattr(twin, field, group.attributes | twin.attributes if field == "attributes" else fields[field])
        world._enter(twin, twin.id)
    copy_clips(model.clips, world.clips, {obj: twins[obj] for obj in objects}, stretch)
    return group


def _stand_ins(model: "TWorld") -> dict[Node, T3DObject]:
    """Return a group that moves alike for each parent or joint that stays behind, such as a camera."""
    anchors = dict.fromkeys(node for obj in model.objects for node in (obj.parent, *obj.used_joints()))
    outside = [node for node in anchors if node is not None and node not in model.objects]
    return {node: _baked(node, model.frame_range()) for node in outside}


def _baked(node: Node, span: tuple[float, float]) -> T3DObject:
    frames = frames_to_sample(node, span)
    poses = decompose(np.array([node.world_matrix(frame) for frame in frames]))
    group, linear, tracks = T3DObject(name=node.name), np.full(len(frames), LINEAR), {}
    for channel, values in zip(("position", "rotation", "scale"), poses, strict=True):
        setattr(group, channel, values[0])
        tracks[channel] = Track(frames, values, interpolations=linear)
    group.path = TPath.from_tracks(tracks) if len(frames) > 1 else None
    return group


def _fit(model: "TWorld", size: Room | None, pivot: Vector | None) -> dict[str, Any]:
    """Return the fields that make a model just fit `size`, with `pivot` or the middle of its base at the origin."""
    pivot = checks.named("pivot", checks.optional(checks.vector), pivot)
    if size is None:
        return {} if pivot is None else {"position": np.negative(pivot)}
    room = checks.named("size", _sides, size)
    if (bounds := model.bounds()) is None or not (excess := (np.ptp(bounds, axis=0) / room).max()):
        raise ValueError("the model cannot be given a size, since it shows nothing that has one")
    base = (*bounds.mean(axis=0)[:2], bounds[0, 2])
    return {"scale": 1 / excess, "position": np.negative(base if pivot is None else pivot) / excess}


def _sides(size: Any) -> list[float]:
    sides = list(size) if np.iterable(size) else [size] * 3
    if len(sides) != 3 or all(side is None for side in sides):
        raise ValueError(f"must be a length, or three with None for any that is free, not {size!r}")
    return [math.inf if side is None else checks.positive(side) for side in sides]


def is_trimesh(thing: object) -> "TypeGuard[Geometry]":
    """Tell whether it is one of trimesh's objects, without the cost of importing that."""
    return "trimesh" in sys.modules and isinstance(thing, sys.modules["trimesh"].parent.Geometry)


def add_trimesh(world: "TWorld", geometry: Any, fields: dict[str, Any]) -> T3DObject:
    """Add trimesh's `Scene` as a model, and any other geometry of its as one object."""
    if not is_trimesh(geometry):
        kind = type(geometry).__name__ + (": load the file first" if isinstance(geometry, str | os.PathLike) else "")
        raise TypeError(f"add takes a mesh, an object, a world or a trimesh object, not {kind}")
    model = engine3d.from_trimesh(geometry)
    if isinstance(geometry, sys.modules["trimesh"].Scene):
        return add_model(world, model, **fields)
    (obj,) = model.objects
    return world.add(obj.mesh, **({} if fields.get("material") else {"materials": obj.materials}) | fields)


def warn_of_lost_parts(world: "TWorld", borrowed: Iterable[T3DObject]) -> None:
    """Warn if a parent came from another world alone. It does not know its children, so it cannot bring them."""
    nodes = (*world.objects, *world.lights, *world.cameras.values())
    anchors = {anchor for node in nodes for anchor in node.anchors()}
    if alone := [obj.name for obj in borrowed if obj in world.objects and obj not in anchors]:
        warnings.warn(f"{alone[0]!r} was added without what hung from it: add its whole world instead", stacklevel=3)
