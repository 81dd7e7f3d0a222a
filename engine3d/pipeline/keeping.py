"""Drawing what stands still once, and then only what moves."""

from dataclasses import dataclass, replace

import numpy as np

from engine3d.maths.arrays import Bools, Bytes, Floats
from engine3d.pipeline.frame import Scenery, draw, draw_over, draw_scenery
from engine3d.pipeline.snapshot import Snapshot


@dataclass(frozen=True)
class Kept:
    """Scenery, with all that it was drawn from."""

    scenery: Scenery
    setting: tuple[object, ...]
    matrices: Floats
    moving: Bools
    """Which objects are left out of it: those on paths, and those that have been moved by hand."""


def draw_keeping(snapshot: Snapshot, samples: int, kept: Kept | None) -> tuple[tuple[Bytes, Bytes], Kept | None]:
    """Return what `draw` would, and the scenery to pass in next time. Scenery that is out of date is drawn again."""
    scene, draws = snapshot.scene, snapshot.draws
    if scene.z_sort:  # what moves can come anywhere in the painter's order
        return draw(snapshot, samples), None

    moving, setting = snapshot.animated, _setting(snapshot, samples)
    if kept is not None and kept.setting[0] is scene:
        moving = kept.moving | (kept.matrices != snapshot.matrices).any(axis=(1, 2))
    moves = moving[draws["object"]]
    if kept is None or kept.setting != setting or not np.array_equal(kept.moving, moving):
        kept = Kept(draw_scenery(replace(snapshot, draws=draws[~moves]), samples), setting, snapshot.matrices, moving)

    # What moves may pass behind see-through scenery, so that is blended again wherever something moves.
    again = moves | (scene.surfaces["blends"][draws["surface"]] != 0)
    redrawn = draws[again]
    redrawn["moves"] = moves[again]
    return draw_over(kept.scenery, replace(snapshot, draws=redrawn), samples) or draw(snapshot, samples), kept


def _setting(snapshot: Snapshot, samples: int) -> tuple[object, ...]:
    """Return all that the scenery's pixels depend on, besides where its objects are."""
    return (
        snapshot.scene,
        snapshot.lens,
        samples,
        snapshot.frame if "frame" in snapshot.scene.asked else None,
        snapshot.ambient,
        snapshot.lights.tobytes(),
        snapshot.directional_lights,
        snapshot.depth_range,
        snapshot.background,
        snapshot.backdrop
        and vars(snapshot.backdrop) | {"revision": None, "setup_revision": None},  # a copy, so only its values can tell
    )
