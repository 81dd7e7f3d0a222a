"""Finding the object that a pixel shows."""

from dataclasses import replace

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.pipeline.geometry import draw_geometry, id_at
from engine3d.pipeline.layout import BLENDED
from engine3d.pipeline.layout.scene import NEEDS
from engine3d.pipeline.snapshot import Snapshot
from engine3d.scene.objects import T3DObject


def object_at(snapshot: Snapshot, column: int, row: int) -> T3DObject | None:
    """Draw the pixel with each object's row for its id, since objects may share an id."""
    draws = snapshot.draws.copy()
    draws["id"] = draws["object"]
    found = id_at(replace(snapshot, draws=draws), column, row)
    return None if found < 0 else snapshot.draw_list.hierarchy.objects[found]


def solids_in(snapshot: Snapshot) -> tuple[Floats, Ints]:
    """Return each pixel's depth and the row of its object, looking through all that is see-through."""
    draws = snapshot.draws
    return seen_among(snapshot, (draws["queue"] != BLENDED) & (draws["needs"] & NEEDS["refraction"] == 0))


def seen_among(snapshot: Snapshot, wanted: Bools) -> tuple[Floats, Ints]:
    """Return each pixel's depth and the row of its object, if only some of the draws were there."""
    draws = snapshot.draws[wanted]
    draws["id"] = draws["object"]
    images = draw_geometry(replace(snapshot, draws=draws), ["depth", "ids"])
    return images["depth"], images["ids"]
