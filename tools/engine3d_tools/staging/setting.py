"""Letting the studio's light into a room, or under a sky."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from engine3d import CASTS_NO_SHADOW, T3DObject, TCamera, TWorld
from engine3d.scene.editing import with_faces
from engine3d_tools.staging.clay import Clay
from engine3d_tools.staging.parts import Part, parts_of, pieces_of

_PARTLY, _MOSTLY = 0.1, 0.6  # of a part's pixels
_MOST_JUDGED = 256  # parts, the largest


def let_light_in(
    world: TWorld, setting: Sequence[Part], assign: Callable[[T3DObject, str, object], None] = setattr
) -> None:
    """Have a setting cast no shadow. Where it shares a mesh with its subject, it becomes a child with the same id."""
    for obj in dict.fromkeys(part.obj for part in setting):
        assert obj.mesh is not None
        is_setting = np.zeros(len(obj.mesh.faces), bool)
        for part in setting:
            if part.obj is obj:
                is_setting[slice(None) if part.rows is None else part.rows] = True
        if is_setting.all():
            assign(obj, "attributes", obj.attributes | CASTS_NO_SHADOW)
            continue
        kept = {field: getattr(obj, field) for field in ("id", "name", "materials", "mode", "edges", "pivot")}
        world.add(with_faces(obj.mesh, is_setting), parent=obj, attributes=obj.attributes | CASTS_NO_SHADOW, **kept)
        assign(obj, "mesh", with_faces(obj.mesh, ~is_setting))


def unseen_shells(world: TWorld, camera: TCamera, frame: float) -> list[Part]:
    """Return the one-sided parts that a camera looks in through. Traced, they would keep all within them dark."""
    parts = [part for part in parts_of(world, frame) if len(part.faces) and CASTS_NO_SHADOW not in part.obj.attributes]
    parts = sorted(parts, key=lambda part: -part.size)[:_MOST_JUDGED]
    if not (suspects := _seen_through(parts, camera, frame, _PARTLY)):
        return []
    split = {part: pieces_of(part) for part in suspects if part.mesh.rig is None}  # a child would not be posed
    pieces = [piece for part in parts for piece in split.get(part, [part])]
    return _seen_through(pieces, camera, frame, _MOSTLY)


def _seen_through(parts: list[Part], camera: TCamera, frame: float, least: float) -> list[Part]:
    if all(material.two_sided for part in parts for material in part.materials):
        return []
    solid = Clay(parts, frame, two_sided=True)
    outer, behind = solid.proof(camera), Clay(parts, frame).proof(camera).depth
    covering = np.where(np.isfinite(behind) & (behind > outer.depth * (1 + 1e-5)), outer.ids, -1)
    return list(compress(parts, solid.shares(covering) > least * solid.shares(outer.ids)))
