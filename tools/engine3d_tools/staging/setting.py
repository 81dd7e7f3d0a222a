"""Letting the studio's light into a room, or under a sky."""

from collections.abc import Sequence

import numpy as np

from engine3d import CASTS_NO_SHADOW, Mesh, TWorld
from engine3d.maths.arrays import Bools
from engine3d_tools.staging.parts import Part


def let_light_in(world: TWorld, setting: Sequence[Part]) -> None:
    """Have a setting cast no shadow. Where it shares a mesh with its subject, it becomes a child with the same id."""
    for obj in dict.fromkeys(part.obj for part in setting):
        assert obj.mesh is not None
        is_setting = np.zeros(len(obj.mesh.faces), bool)
        for part in setting:
            if part.obj is obj:
                is_setting[slice(None) if part.rows is None else part.rows] = True
        if is_setting.all():
            obj.attributes |= CASTS_NO_SHADOW
            continue
        kept = {field: getattr(obj, field) for field in ("id", "name", "materials", "mode", "pivot")}
        world.add(_with_faces(obj.mesh, is_setting), parent=obj, attributes=obj.attributes | CASTS_NO_SHADOW, **kept)
        obj.mesh = _with_faces(obj.mesh, ~is_setting)


def _with_faces(mesh: Mesh, wanted: Bools) -> Mesh:
    by_face = {field: getattr(mesh, field) for field in ("faces", "face_materials", "face_colors", "hidden_edges")}
    return mesh.replace(**{field: rows[wanted] for field, rows in by_face.items() if rows is not None})
