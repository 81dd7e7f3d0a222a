"""For a view that never moves: drawing what stands still once, and then only the tiles where something moves."""

from dataclasses import dataclass, replace

import numpy as np

from engine3d.maths.arrays import Bools, Floats
from engine3d.pipeline.render import Images, Render, draw_color
from engine3d.pipeline.snapshot import Snapshot


@dataclass(frozen=True)
class Scenery:
    """A picture of what stands still, with all that it was drawn from."""

    images: Images
    setting: tuple[object, ...]
    matrices: Floats
    moving: Bools
    """Which objects are left out of it: those on paths, and those that have been moved by hand."""


def draw_over_scenery(snapshot: Snapshot, samples: int, scenery: Scenery | None) -> tuple[Images, Scenery]:
    """Return what `draw_color` would, and the scenery to pass in next time. If that is out of date, it is redrawn.

    A tile depends only on its own entries, so one that no mover touches is exactly as in the scenery.
    """
    draws, moving, setting = snapshot.draws, snapshot.draw_list.hierarchy.animated, _setting(snapshot, samples)
    if scenery is not None and scenery.setting[0] is snapshot.draw_list:
        moving = scenery.moving | (scenery.matrices != snapshot.matrices).any(axis=(1, 2))
    moves = moving[draws["object"]]
    if scenery is None or scenery.setting != setting or not np.array_equal(scenery.moving, moving):
        still = draw_color(replace(snapshot, draws=draws[~moves]), samples)
        scenery = Scenery(still, setting, snapshot.matrices, moving)

    images = {name: image.copy() for name, image in scenery.images.items()}
    dirty = Render(replace(snapshot, draws=draws[moves]), samples).touched_tiles()
    if dirty.any():
        Render(snapshot, samples).draw(images, dirty)
    return images, scenery


def _setting(snapshot: Snapshot, samples: int) -> tuple[object, ...]:
    """Return all that the scenery's pixels depend on, besides where its objects are."""
    backdrop = snapshot.backdrop  # a copy, so only its values can tell
    return (
        snapshot.draw_list,
        snapshot.lens,
        samples,
        snapshot.frame if snapshot.draw_list.reads_frame else None,
        snapshot.ambient,
        snapshot.lights.tobytes(),
        snapshot.directional_lights,
        snapshot.depth_range,
        snapshot.background,
        backdrop and vars(backdrop) | {"revision": None, "setup_revision": None},
    )
