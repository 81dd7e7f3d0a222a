"""A world to records: each is written once, before the first that refers to it."""

from collections import defaultdict
from functools import cache
from inspect import signature
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from engine3d import Edges, Material, Mesh, Rig, Skin, T3DObject, Texture, TWorld, checks
from engine3d.animation.track import Track
from engine3d.scene.clips import driven
from engine3d.scene.ink import ground_color_name
from engine3d.scene.node import Node, anchors_first
from engine3d.scene.panorama import Panorama
from engine3d_formats.dot_3dt.chunks import ChunkWriter
from engine3d_formats.dot_3dt.panoramas import panorama_fields
from engine3d_formats.dot_3dt.records import FIXED_POINT, KINDS, LATER_ATTRIBUTES, NODES
from engine3d_formats.dot_3dt.rigs import check_rigs, rig_fields
from engine3d_formats.dot_3dt.values import ABSENT, Later
from engine3d_formats.images import image_file
from engine3d_formats.names import file_name
from engine3d_formats.target import Target


def write(world: TWorld, target: Target, *, fixed: str | None = None) -> None:
    """Write `world`. With `fixed`, "16.16" or "23.9", points are stored in that fixed-point format."""
    checks.named("fixed", checks.optional(checks.one_of(*FIXED_POINT)), fixed)
    try:
        check_rigs(world)
    except ValueError as error:  # better now than when the file is read
        raise target.error(str(error)) from None
    nodes, skinned = _nodes_and_skins(world)
    with target.scratch.open("wb") as file:
        records = _Records(chunks := ChunkWriter(file), target, fixed, skinned)
        for node in nodes:
            records.number(node, NODES)
        for skin in skinned:
            records.number(skin, (b"SKIN",))
        records.number(world, (b"WRLD",))
        chunks.end()


def _nodes_and_skins(world: TWorld) -> tuple[list[Node], dict[Skin, list[T3DObject]]]:
    """Return all the nodes that a world leads to, and the objects among them that have each skin.

    In this order no node waits for its parent to be written, so any depth will do.
    """
    nodes: dict[Node, None] = {}
    skinned: dict[Skin, list[T3DObject]] = defaultdict(list)
    waiting: list[Node] = [*world.objects, *world.lights, *world.cameras.values(), *driven(world.clips)]
    while fresh := [node for node in anchors_first(waiting) if node not in nodes]:
        nodes |= dict.fromkeys(fresh)
        waiting = []
        for node in fresh:
            if isinstance(node, T3DObject) and node.skin is not None:
                waiting += () if node.skin in skinned else node.skin.joints
                skinned[node.skin].append(node)
    return list(nodes), skinned


class _Records:
    def __init__(
        self, chunks: ChunkWriter, target: Target, fixed: str | None, skinned: dict[Skin, list[T3DObject]]
    ) -> None:
        self._chunks, self._target, self._fixed, self._skinned = chunks, target, fixed, skinned
        self._numbers: dict[object, int] = {}

    def number(self, record: object, tags: tuple[bytes, ...]) -> int:
        """Return a record's number, writing it if that has not been done."""
        if record not in self._numbers:
            tag = next((tag for tag, kind in KINDS.items() if isinstance(record, kind.stands_for)), None)
            if tag is None or tag not in tags:
                raise self._target.error(f"3DT cannot hold a {type(record).__name__} there")
            stored = record.without_rest() if isinstance(record, Mesh) else record
            layout, derived = KINDS[tag].layout, self._derived(stored)
            plain = {field.name: getattr(stored, field.name) for field in layout.subcons if field.name not in derived}
            self._chunks.add(tag, layout.build(_trimmed(tag, plain | derived), records=self))
            self._numbers[record] = len(self._numbers)
        return self._numbers[record]

    def _derived(self, record: object) -> dict[str, Any]:
        """Return the fields that are not simply the record's attributes."""
        match record:
            case bytes():
                return {"data": record}
            case tuple():
                return {"color": record}
            case Texture():
                u_wrap, v_wrap = record.wraps
                wraps = {"wrap": u_wrap, "v_wrap": None if v_wrap == u_wrap else v_wrap}
                return {"source": image_file(record)[0], "name": _without_private_folders(record.name), **wraps}
            case Panorama():
                return {"name": _without_private_folders(record.name), **panorama_fields(record)}
            case Material():
                missing = _without_private_folders(record.missing_texture)
                return {"missing_texture": missing, "ground_color": ground_color_name(record.color)}
            case Edges():
                return {"ground_color": ground_color_name(record.color) if record.color else ""}
            case Track():
                width, slopes = record.values.shape[1], None if record.slopes is None else record.slopes.ravel()
                is_rotation = record.is_rotation or width != 4  # the default, where it means nothing
                return {"width": width, "values": record.values.ravel(), "slopes": slopes, "is_rotation": is_rotation}
            case Rig():
                return rig_fields(record)
            case Skin():
                return {"objects": self._skinned[record]}
            case Mesh():
                return {"point_format": self._point_format(record)}
            case T3DObject():
                try:
                    record.slot_materials()
                except ValueError as error:  # better now than when the file is read
                    raise self._target.error(str(error)) from None
                return {name: flag in record.attributes for name, flag in LATER_ATTRIBUTES.items()}
        return {}

    def _point_format(self, mesh: Mesh) -> str:
        if self._fixed is None:
            return "f32" if mesh.points.dtype == np.float32 else "f64"
        fixed = FIXED_POINT[self._fixed]
        try:
            rounded = fixed.to_float(fixed.from_float(mesh.points))
        except OverflowError as error:
            raise self._target.error(f"mesh {mesh.name!r}: the coordinate {error}") from None
        moved = int((rounded != mesh.points).any(axis=1).sum())
        self._target.report.count(f"rounded to 1/{fixed.one}", "points", moved)
        return fixed.name


def _trimmed(tag: bytes, fields: dict[str, Any]) -> dict[str, Any]:
    """Leave off the later fields at a record's end that have their defaults, so that older readers miss nothing."""
    for name, default in reversed(_later_defaults(tag)):
        if isinstance(fields[name], np.ndarray) or fields[name] != default:
            break
        fields[name] = ABSENT
    return fields


@cache
def _later_defaults(tag: bytes) -> list[tuple[str, object]]:
    kind = KINDS[tag]
    names = [field.name for field in kind.layout.subcons if isinstance(field.subcon, Later)]
    parameters = {**signature(kind.stands_for).parameters} if names else {}
    parameters |= signature(kind.make).parameters if kind.make else {}
    return [(name, parameters[name].default) for name in names]


def _without_private_folders(name: str) -> str:
    """Return an image's name as it is, unless it is a path that leads out of the model's folder."""
    path = PureWindowsPath(name)
    return file_name(name) if path.anchor or {"..", "~", "file:"} & set(path.parts) else name
