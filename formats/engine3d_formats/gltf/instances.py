"""Nodes that show their mesh many times over."""

import numpy as np

from engine3d import T3DObject, TPath, TWorld
from engine3d.maths.arrays import Floats
from engine3d.scene.mesh import LARGEST
from engine3d_formats.gltf.accessors import Accessors
from engine3d_formats.gltf.axes import AT_REST, PATHS, from_gltf
from engine3d_formats.gltf.items import Item, whole
from engine3d_formats.limits import memory_for, memory_of
from engine3d_formats.report import Report
from engine3d_formats.source import Source

INSTANCING = "EXT_mesh_gpu_instancing"

_BYTES_PER_PART_IN_A_CLIP = 100
_NAMES = {channel: path.upper() for channel, path in PATHS.items()}


def add_instances(objects: dict[Item, T3DObject], world: TWorld, accessors: Accessors, source: Source) -> None:
    """Hand the mesh of each instanced node's object over to a child for each instance, if the limits allow them all."""
    shown = (node for node, obj in objects.items() if "extensions" in node and obj.mesh is not None)
    tables = {objects[node]: node.extension(INSTANCING).child("attributes") for node in shown}
    counts = {holder: count for holder, table in tables.items() if (count := _declared_count(table)) is not None}
    if counts:
        _check_limits(counts, world, source)
    for holder in counts:
        columns = {
            channel: from_gltf(channel, accessors.get(tables[holder], name, len(AT_REST[channel])))
            for channel, name in _NAMES.items()
            if name in tables[holder]
        }
        instances = _multiply(holder, columns, world, source.report)
        for clip in world.clips.values():
            if holder in clip and (weights := clip[holder].tracks.get("weights")):
                accessors.spend(_BYTES_PER_PART_IN_A_CLIP * len(instances))
                clip.update(dict.fromkeys(instances, TPath.from_tracks({"weights": weights})))


def _declared_count(table: Item) -> int | None:
    counts = {table.link(name, "accessors").get("count", whole) for name in _NAMES.values() if name in table}
    if len(counts) > 1:
        raise ValueError(f"{table.place} differ in length")
    table.pass_over(*_NAMES.values())  # so that any others are reported, even if they are alone
    return counts.pop() if counts else None


def _check_limits(counts: dict[T3DObject, int], world: TWorld, source: Source) -> None:
    added = sum(counts.values())
    source.check_limit("objects", len(world.objects) + added)
    sizes = ((obj, len(obj.mesh.faces) + len(obj.mesh.segments)) for obj in world.objects if obj.mesh is not None)
    source.check_limit("primitives", sum(size * counts.get(obj, 1) for obj, size in sizes))
    source.check_limit("memory", memory_of(world) + memory_for(objects=added) - memory_for())


def _multiply(holder: T3DObject, columns: dict[str, Floats], world: TWorld, report: Report) -> list[T3DObject]:
    """Add and return a child for each row of the channels in `columns`."""
    sound = (np.abs(np.hstack(list(columns.values()))) <= LARGEST).all(axis=1)
    report.count("dropped", "instances that are not finite", int((~sound).sum()))
    if "rotation" in columns:
        unturned = ~columns["rotation"].any(axis=1)
        report.count("dropped", "rotations of length 0", int(unturned.sum()))
        columns["rotation"][unturned, 0] = 1
    report.count("skipped", "skins of instanced nodes", holder.skin is not None)
    shared = {"materials": holder.materials, "weights": holder.weights, "parent": holder}
    mesh, holder.mesh, holder.skin = holder.mesh, None, None
    places = zip(*(map(tuple, rows[sound].tolist()) for rows in columns.values()), strict=True)
    return [
        world.add(mesh, name=f"{holder.name}.{index}", **shared, **dict(zip(columns, place, strict=True)))
        for index, place in zip(np.flatnonzero(sound).tolist(), places, strict=True)
    ]
