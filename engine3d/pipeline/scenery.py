"""For a view that never moves: drawing what stands still once, and then only the tiles where something moves."""

from dataclasses import dataclass, replace

import numpy as np

from engine3d.maths.arrays import Bools, Floats
from engine3d.pipeline.render import Images, Render, draw
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch


@dataclass(frozen=True)
class Scenery:
    """A picture of what stands still, with all that it was drawn from."""

    images: Images
    setting: tuple[object, ...]
    matrices: Floats
    moving: Bools
    """Which objects are left out of it: those on paths, and those that have been moved by hand."""

    def serves(self, setting: tuple[object, ...], moving: Bools, outputs: list[str]) -> bool:
        """Tell whether it is the scenery for those."""
        return self.setting == setting and np.array_equal(self.moving, moving) and self.images.keys() >= set(outputs)


class SceneryCache:
    """The scenery of one world, in one view."""

    def __init__(self) -> None:
        self._scenery: Scenery | None = None

    def draw(self, snapshot: Snapshot, samples: int, outputs: list[str], watch: Stopwatch) -> Images:
        """Return what `render.draw` would. Scenery that is out of date, or lacks an output, is drawn again.

        A tile depends only on its own entries, so one that no mover touches is exactly as in the scenery.
        """
        scenery, draws, setting = self._scenery, snapshot.draws, _setting(snapshot, samples)
        moving = snapshot.draw_list.hierarchy.animated
        if scenery is not None and scenery.setting[0] is snapshot.draw_list:
            moving = scenery.moving | (scenery.matrices != snapshot.matrices).any(axis=(1, 2))
        moves = moving[draws["object"]]
        if scenery is None or not scenery.serves(setting, moving, outputs):
            still = draw(replace(snapshot, draws=draws[~moves]), samples, outputs, watch)
            scenery = self._scenery = Scenery(still, setting, snapshot.matrices, moving)

        images = {name: scenery.images[name].copy() for name in outputs}
        watch.lap("draw")
        dirty = Render(replace(snapshot, draws=draws[moves]), samples, watch).lists.touched()
        if dirty.any():
            Render(snapshot, samples, watch).draw(images, dirty)
        return images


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
