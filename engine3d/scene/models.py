"""Whole models in a world: each is a group, with copies of another world's objects under it."""

import os
import sys
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

import engine3d
from engine3d import checks
from engine3d.maths.arrays import Vector
from engine3d.scene.copying import Twins, copy_clips, copy_under
from engine3d.scene.objects import T3DObject

if TYPE_CHECKING:
    from engine3d.scene.world import TWorld

FOR_ALL_PARTS = ("id", "material", "materials", "mode", "attributes", "hidden")
"""The fields that a group does not hand down, so that each part of a model needs its own."""


def add_model(
    world: "TWorld", model: "TWorld", size: float | Vector | None = None, pivot: Vector | None = None, **fields: Any
) -> T3DObject:
    """Add and return a group with `fields`, and copy a model into it."""
    objects, stretch, fit = model.objects.parents_first(), world.fps / model.fps, _fit(model, size, pivot)
    group = world.add(None, **{"name": model.name} | fields)
    # The fit has a group of its own, so that it outlasts any new pose of the outer one.
    twins: Twins = {
        None: world.add(name=f"{group.name} fit", parent=group, id=fields.get("id"), **fit) if fit else group
    }
    given = [field for field in FOR_ALL_PARTS if fields.get(field) is not None]
    for twin in copy_under(twins, objects, group.path_offset, stretch):
        for field in given:
            setattr(twin, field, group.attributes | twin.attributes if field == "attributes" else fields[field])
        world._enter(twin, twin.id)
    copy_clips(model.clips, world.clips, twins, stretch)
    return group


def _fit(model: "TWorld", size: float | Vector | None, pivot: Vector | None) -> dict[str, Any]:
    """Return the fields that make a model just fit `size`, with `pivot` or the middle of its base at the origin."""
    pivot = checks.named("pivot", checks.optional(checks.vector), pivot)
    if size is None:
        return {} if pivot is None else {"position": np.negative(pivot)}
    room = [checks.named("size", checks.positive, side) for side in checks.named("size", checks.scale, size)]
    if (bounds := model.bounds()) is None or not (excess := (np.ptp(bounds, axis=0) / room).max()):
        raise ValueError("the model cannot be given a size, since it shows nothing that has one")
    base = (*bounds.mean(axis=0)[:2], bounds[0, 2])
    return {"scale": 1 / excess, "position": np.negative(base if pivot is None else pivot) / excess}


def add_trimesh(world: "TWorld", geometry: Any, fields: dict[str, Any]) -> T3DObject:
    """Add trimesh's `Scene` as a model, and any other geometry of its as one object."""
    if (trimesh := sys.modules.get("trimesh")) is None or not isinstance(geometry, trimesh.parent.Geometry):
        kind = type(geometry).__name__ + (": load the file first" if isinstance(geometry, str | os.PathLike) else "")
        raise TypeError(f"add takes a mesh, an object, a world or a trimesh object, not {kind}")
    model = engine3d.from_trimesh(geometry)
    if isinstance(geometry, trimesh.Scene):
        return add_model(world, model, **fields)
    (obj,) = model.objects
    return world.add(obj.mesh, **({} if fields.get("material") else {"materials": obj.materials}) | fields)


def warn_of_lost_parts(world: "TWorld", borrowed: Iterable[T3DObject]) -> None:
    """Warn if a parent came from another world alone. It does not know its children, so it cannot bring them."""
    nodes = (*world.objects, *world.lights, *world.cameras.values())
    anchors = {anchor for node in nodes for anchor in node.anchors()}
    if alone := [obj.name for obj in borrowed if obj in world.objects and obj not in anchors]:
        warnings.warn(f"{alone[0]!r} was added without what hung from it: add its whole world instead", stacklevel=3)
