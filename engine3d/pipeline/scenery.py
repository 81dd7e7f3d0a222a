"""For a view that never moves: drawing what stands still once, and then only the tiles where something moves."""

from dataclasses import dataclass, replace

import numpy as np

from engine3d.maths.arrays import Bools, Floats
from engine3d.pipeline.passes import draw
from engine3d.pipeline.render import Images, Render
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch
from engine3d.scene.record import Record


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
        """Return what `passes.draw` would. Scenery that is out of date, or lacks an output, is drawn again.

        A tile depends only on its own entries, so one that no mover touches is exactly as in the scenery.
        """
        if snapshot.has_passes:
            return self._draw_whole(snapshot, samples, outputs, watch)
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
        dirty = Render(replace(snapshot, draws=draws[moves]), samples, watch).lists.lengths() > 0
        if dirty.any():
            Render(snapshot, samples, watch).draw(images, dirty)
        return images

    def _draw_whole(self, snapshot: Snapshot, samples: int, outputs: list[str], watch: Stopwatch) -> Images:
        """A mover's shadow, or its image in glass, may be anywhere. So a picture is kept only while nothing moves."""
        setting = (*_setting(snapshot, samples), snapshot.places)
        scenery, nothing = self._scenery, np.zeros(len(snapshot.matrices), bool)
        if scenery is None or not scenery.serves(setting, nothing, outputs):
            images = draw(snapshot, samples, outputs, watch)
            scenery = self._scenery = Scenery(images, setting, snapshot.matrices, nothing)
        return {name: scenery.images[name].copy() for name in outputs}


def _setting(snapshot: Snapshot, samples: int) -> tuple[object, ...]:
    """Return all that the scenery's pixels depend on, besides where its objects are."""
    records = snapshot.environment, snapshot.background, snapshot.ground, snapshot.backdrop
    return (
        snapshot.draw_list,
        snapshot.lens,
        samples,
        snapshot.frame if "frame" in snapshot.draw_list.needs else None,
        snapshot.ambient,
        snapshot.ambient_surrounds,
        snapshot.tone,
        snapshot.lights.rows.tobytes(),
        snapshot.lights.casting,
        snapshot.occlusion,
        snapshot.depth_range,
        *map(_values_of, records),
    )


def _values_of(value: object) -> object:
    """A snapshot's records are copies, so only their fields can tell."""
    return vars(value) | {"revision": None, "setup_revision": None} if isinstance(value, Record) else value
