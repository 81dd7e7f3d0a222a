"""Finding the object that a pixel shows."""

from dataclasses import replace

from engine3d.pipeline.geometry import id_at
from engine3d.pipeline.snapshot import Snapshot
from engine3d.scene.objects import T3DObject


def object_at(snapshot: Snapshot, column: int, row: int) -> T3DObject | None:
    """Draw the pixel with each object's row for its id, since objects may share an id."""
    draws = snapshot.draws.copy()
    draws["id"] = draws["object"]
    found = id_at(replace(snapshot, draws=draws), column, row)
    return None if found < 0 else snapshot.draw_list.hierarchy.objects[found]
