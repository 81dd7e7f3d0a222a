"""Finding the object that a pixel shows."""

from dataclasses import replace

import numpy as np

from engine3d.maths.arrays import Floats, Ints
from engine3d.pipeline.layout import BLENDED, TILE_SIDE
from engine3d.pipeline.layout.scene import NEEDS
from engine3d.pipeline.render import Render, blank_images, tile_grid
from engine3d.pipeline.snapshot import Snapshot
from engine3d.scene.objects import T3DObject


def object_at(snapshot: Snapshot, column: int, row: int) -> T3DObject | None:
    """Draw the one tile, with each object's row for its id, since objects may share an id."""
    draws, tiles = snapshot.draws.copy(), np.zeros(tile_grid(snapshot.lens, 1), bool)
    draws["id"], tiles[row // TILE_SIDE, column // TILE_SIDE] = draws["object"], True
    images = Render(replace(snapshot, draws=draws), 1).draw(blank_images(snapshot.lens, ["ids"]), tiles)
    found = int(images["ids"][row, column])
    return None if found < 0 else snapshot.draw_list.hierarchy.objects[found]


def solids_in(snapshot: Snapshot) -> tuple[Floats, Ints]:
    """Return each pixel's depth and the row of its object, looking through all that is see-through."""
    draws = snapshot.draws[(snapshot.draws["queue"] != BLENDED) & (snapshot.draws["needs"] & NEEDS["refraction"] == 0)]
    draws["id"] = draws["object"]
    images = Render(replace(snapshot, draws=draws), 1).draw(blank_images(snapshot.lens, ["depth", "ids"]))
    return images["depth"], images["ids"]
