"""Letting the studio's light into a room, or under a sky."""

from collections.abc import Sequence

import numpy as np

from engine3d import CASTS_NO_SHADOW, TWorld
from engine3d.scene.editing import with_faces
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
        kept = {field: getattr(obj, field) for field in ("id", "name", "materials", "mode", "edges", "pivot")}
        world.add(with_faces(obj.mesh, is_setting), parent=obj, attributes=obj.attributes | CASTS_NO_SHADOW, **kept)
        obj.mesh = with_faces(obj.mesh, ~is_setting)
