"""The passes that draw no colours: the G-buffer, and each id's masks. They take any lens."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Ints
from engine3d.pipeline.layout import TILE_SIDE
from engine3d.pipeline.layout.scene import NEEDS
from engine3d.pipeline.render import Images, Render, blank_images, tile_grid
from engine3d.pipeline.snapshot import Snapshot


def draw_geometry(snapshot: Snapshot, names: Iterable[str]) -> Images:
    """Return some of the `GEOMETRY_OUTPUTS`."""
    pinhole, probes = _through_pinhole(snapshot)
    return Render(pinhole, 1, probes=probes).draw(blank_images(snapshot.lens, names))


def draw_masks(snapshot: Snapshot, ids: Ints) -> NDArray[Any]:
    """Return the `MASK_PIECE`s of a picture that has these ids."""
    draws = snapshot.draws.take(np.lexsort((snapshot.draws["queue"], snapshot.draws["id"])))
    pinhole, probes = _through_pinhole(replace(snapshot, draws=draws, backdrop=None))
    return Render(pinhole, 1, probes=probes, for_masks=True).draw_masks(ids, len(set(draws["id"].tolist())))


def id_at(snapshot: Snapshot, column: int, row: int) -> int:
    """Return a pixel's id, by drawing the one tile."""
    pinhole, probes = _through_pinhole(snapshot)
    images, tiles = blank_images(snapshot.lens, ["ids"]), np.zeros(tile_grid(pinhole.lens, 1), bool)
    if probes is None:
        tiles[row // TILE_SIDE, column // TILE_SIDE] = True
    else:
        places = np.flatnonzero((probes["points"]["column"] == column) & (probes["points"]["row"] == row))
        tiles.flat[np.searchsorted(probes["starts"], places, "right") - 1] = True
    return int(Render(pinhole, 1, probes=probes).draw(images, tiles)["ids"][row, column])


def _through_pinhole(snapshot: Snapshot) -> tuple[Snapshot, dict[str, Any] | None]:
    """Return what to rasterise, and the `PROBES` to read it at, if any. Edges are paint, and are left out."""
    if "edges" in snapshot.draw_list.needs:
        snapshot = replace(snapshot, draws=snapshot.draws[snapshot.draws["needs"] & NEEDS["edges"] == 0])
    if snapshot.lens.distortion is None:
        return snapshot, None
    from engine3d.pipeline.warp import warp_of  # most pictures do without

    warp = warp_of(snapshot.lens, smooth=False)
    return replace(snapshot, lens=warp.pinhole), warp.probes
