"""Drawing a snapshot: as a picture, as scenery to keep or over that, or as depth, ids and normals."""

from dataclasses import dataclass

import numpy as np

from engine3d.maths.arrays import Bytes, Floats, Ints
from engine3d.pipeline import layout
from engine3d.pipeline.job import Job
from engine3d.pipeline.layout import TILE_AREA, TILE_SIDE
from engine3d.pipeline.snapshot import Snapshot
from engine3d.scene.projection import Projection


@dataclass(frozen=True)
class Scenery:
    """A picture of what stands still, with the colour and nearness of every sample before anything was blended."""

    color: Bytes
    alpha: Bytes
    sample_colors: Ints
    sample_nearness: Floats


def draw(snapshot: Snapshot, samples: int) -> tuple[Bytes, Bytes]:
    """Return a snapshot's colour and alpha, with `samples` along each side of a pixel."""
    job = Job(snapshot, samples)
    job.fill("picture", *(picture := _blank(snapshot.lens)))
    job.run()
    return picture


def draw_scenery(snapshot: Snapshot, samples: int) -> Scenery:
    """Draw a snapshot, and keep what it takes to draw more into it."""
    job = Job(snapshot, samples)
    kept = np.empty(job.tile_count * TILE_AREA, np.int32), np.empty(job.tile_count * TILE_AREA, np.float32)
    picture = _blank(snapshot.lens)
    job.fill("scenery", *kept, layout.KEEPING, 0)
    job.fill("picture", *picture)
    job.run()
    return Scenery(*picture, *kept)


def draw_over(scenery: Scenery, snapshot: Snapshot, samples: int) -> tuple[Bytes, Bytes] | None:
    """Draw what moves, and what is see-through, against kept scenery. Return None if that cannot be done exactly."""
    job = Job(snapshot, samples)
    job.fill("picture", *(picture := (scenery.color.copy(), scenery.alpha.copy())))
    job.fill("scenery", scenery.sample_colors, scenery.sample_nearness, layout.REUSING, 0)
    job.run()
    *_, tied = job.read("scenery")
    return None if tied else picture


def measure(snapshot: Snapshot) -> tuple[Floats, Ints, Floats]:
    """Return the depth, the object id and the normal at each pixel's centre."""
    job = Job(snapshot, 1, measuring=True)
    width, height = snapshot.lens.size
    padded = -(-height // TILE_SIDE) * TILE_SIDE, -(-width // TILE_SIDE) * TILE_SIDE
    images = np.full(padded, np.inf, np.float32), np.full(padded, -1, np.int32), np.zeros((3, *padded), np.float32)
    job.fill("measures", *images, padded[1])
    job.run()
    depth, ids, normals = (image[..., :height, :width] for image in images)
    return np.ascontiguousarray(depth), np.ascontiguousarray(ids), np.stack(list(normals), axis=-1)


def _blank(lens: Projection) -> tuple[Bytes, Bytes]:
    width, height = lens.size
    return np.empty((height, width, 3), np.uint8), np.empty((height, width), np.uint8)
