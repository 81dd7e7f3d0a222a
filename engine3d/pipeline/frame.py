"""Drawing a snapshot: fill in the `FRAME` struct, bin on one thread, then draw the tiles on all of them."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.compiler import load_kernels
from engine3d.jit.memory import address_of
from engine3d.jit.trace import WIDTH
from engine3d.maths.arrays import Bytes, Floats, Ints
from engine3d.pipeline import layout, threads
from engine3d.pipeline.binning.bins import DIGITS, bin_frame
from engine3d.pipeline.flatten.background import packed_background
from engine3d.pipeline.layout import CLUSTER_BITS, FRAME, INDEX_BITS, TILE, TILE_AREA, TILE_SIDE
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.tiles import draw_tiles
from engine3d.scene.projection import Projection

_LARGEST_FLOAT = 3e38
_WORK_FOR_A_THREAD = 16  # tiles and entries; waking a thread for less costs more than it saves


@dataclass(frozen=True)
class Scenery:
    """A picture of what stands still, with the colour and nearness of every sample before anything was blended."""

    color: Bytes
    alpha: Bytes
    sample_colors: Ints
    sample_nearness: Floats


def draw(snapshot: Snapshot, samples: int) -> tuple[Bytes, Bytes]:
    """Return a snapshot's colour and alpha, with `samples` along each side of a pixel."""
    job = _Job(snapshot, samples, snapshot.scene.surfaces)
    job.refer("picture", *(picture := _blank(snapshot.lens)))
    job.run()
    return picture


def draw_scenery(snapshot: Snapshot, samples: int) -> Scenery:
    """Draw a snapshot, and keep what it takes to draw more into it."""
    job = _Job(snapshot, samples, snapshot.scene.surfaces)
    kept = np.empty(job.tile_count * TILE_AREA, np.int32), np.empty(job.tile_count * TILE_AREA, np.float32)
    picture = _blank(snapshot.lens)
    job.refer("scenery", *kept, layout.KEEPING, 0)
    job.refer("picture", *picture)
    job.run()
    return Scenery(*picture, *kept)


def draw_over(scenery: Scenery, snapshot: Snapshot, samples: int) -> tuple[Bytes, Bytes] | None:
    """Draw what moves, and what is see-through, against kept scenery. Return None if that cannot be done exactly."""
    job = _Job(snapshot, samples, snapshot.scene.surfaces)
    job.refer("picture", *(picture := (scenery.color.copy(), scenery.alpha.copy())))
    job.refer("scenery", scenery.sample_colors, scenery.sample_nearness, layout.REUSING, 0)
    job.run()
    return None if job.frame["scenery"]["tied"] else picture


def measure(snapshot: Snapshot) -> tuple[Floats, Ints, Floats]:
    """Return the depth, the object id and the normal at each pixel's centre."""
    job = _Job(snapshot, 1, snapshot.scene.measuring_surfaces, measuring=True)
    width, height = snapshot.lens.size
    padded = -(-height // TILE_SIDE) * TILE_SIDE, -(-width // TILE_SIDE) * TILE_SIDE
    images = np.full(padded, np.inf, np.float32), np.full(padded, -1, np.int32), np.zeros((3, *padded), np.float32)
    job.refer("measures", *images, padded[1])
    job.run()
    depth, ids, normals = (image[..., :height, :width] for image in images)
    return np.ascontiguousarray(depth), np.ascontiguousarray(ids), np.stack(list(normals), axis=-1)


def _blank(lens: Projection) -> tuple[Bytes, Bytes]:
    width, height = lens.size
    return np.empty((height, width, 3), np.uint8), np.empty((height, width), np.uint8)


@cache
def kernels() -> list[Callable[..., None]]:
    """Return the compiled `bin_frame` and `draw_tiles`."""
    return load_kernels({bin_frame: (FRAME,), draw_tiles: (FRAME, TILE)}, list(Path(__file__).parent.rglob("*.py")))


class _Job:
    """One `FRAME`, and the arrays that it refers to."""

    @np.errstate(over="ignore")  # what float32 cannot hold becomes infinite, which the kernels can take
    def __init__(self, snapshot: Snapshot, samples: int, surfaces: NDArray[Any], measuring: bool = False) -> None:
        self._memory = np.zeros(FRAME.itemsize, np.uint8).view(FRAME)  # far quicker than zeroing field by field
        self._alive: list[object] = [snapshot]
        self._surface_count, self._most_patches = len(surfaces), snapshot.scene.most_patches
        self._placements = np.empty(len(snapshot.draws), layout.PLACEMENT)
        self.frame = frame = self._memory[0]
        frame["lens"] = lens = _lens_fields(snapshot.lens, samples)
        frame["columns"] = columns = -(-lens[0] // TILE_SIDE)
        frame["tile_count"] = self.tile_count = columns * -(-lens[1] // TILE_SIDE)
        frame["z_sort"] = snapshot.scene.z_sort
        self.refer("scene", snapshot.matrices, snapshot.draws, snapshot.scene.draw_list.shape_table, surfaces)
        lights = snapshot.lights, snapshot.directional_lights
        self.refer("lighting", *lights, snapshot.ambient, snapshot.depth_range, snapshot.frame)
        color, image = packed_background(snapshot.background, snapshot.lens.size)
        self.refer("background", image, color, snapshot.background is None, *_backdrop(snapshot, measuring))

    def refer(self, name: str, *fields: Any) -> None:
        """Fill in one of the frame's structs, with arrays for its spans."""
        self._alive.append(fields)
        self.frame[name] = tuple([address_of(field) if isinstance(field, np.ndarray) else field for field in fields])

    def run(self) -> None:
        """Bin, then draw."""
        bin_frame, draw_tiles = kernels()
        address, bins, room = address_of(self._memory)[0], self.frame["bins"], self._most_patches + WIDTH
        if room >> INDEX_BITS:
            raise ValueError(
                "this scene has too many faces for one picture" + ": try z_buffer" * int(self.frame["z_sort"])
            )
        lists = np.empty(room, layout.PATCH), np.empty(room, np.int64), np.empty(room, np.int64)
        starts = np.empty(max(self.tile_count + 1, DIGITS), np.int64)
        entry_room = 2 * room + 32 * self.tile_count
        while True:
            self.refer("bins", self._placements, *lists, starts, np.empty(entry_room, np.int32), 0, 0, 0)
            bin_frame(address)
            if (entry_count := int(bins["entry_count"])) <= entry_room:
                break
            entry_room = entry_count
        label_count = int(bins["fullest"] + 1) << CLUSTER_BITS
        if label_count >> 31:
            raise ValueError("this scene has too many faces in one spot of the picture")

        def work() -> None:  # its hold on `self` keeps the arrays alive, even if the caller is interrupted
            draw_tiles(address, _workspace.ready_for(label_count, self._surface_count))

        threads.share(work, min(self.tile_count, 1 + (self.tile_count + entry_count) // _WORK_FOR_A_THREAD))


def _backdrop(snapshot: Snapshot, measuring: bool) -> tuple[Any, int]:
    if snapshot.backdrop is None:
        return (0, 0), 0
    from engine3d.effects.program import backdrop_fields  # most pictures do without

    return backdrop_fields(snapshot.backdrop, snapshot.lens, measuring)


def _lens_fields(lens: Projection, samples: int) -> tuple[Any, ...]:
    nearness = (-depth if lens.orthographic else 1 / depth for depth in (lens.near, lens.far))
    focal, centre = [part * samples for part in lens.focal], [part * samples - 0.5 for part in lens.centre]
    right, down, forward = lens.axes
    along_x, along_y = (
        [0 if lens.orthographic else -part / size for part in axis]
        for axis, size in zip((right, down), focal, strict=True)
    )
    first = [-ahead - x * centre[0] - y * centre[1] for ahead, x, y in zip(forward, along_x, along_y, strict=True)]
    return (
        *(lens.size[0] * samples, lens.size[1] * samples, samples.bit_length() - 1, lens.orthographic),
        *(lens.eye, *lens.axes, focal, centre, first + along_x + along_y),
        *(min(max(limit, -_LARGEST_FLOAT), _LARGEST_FLOAT) for limit in nearness),
    )


class _Workspace(threading.local):
    """Each thread's `TILE`, kept from frame to frame. The kernel leaves its tables zeroed, as it needs to find them."""

    def __init__(self) -> None:
        self._tables: dict[str, NDArray[Any]] = {}
        self._memory = np.zeros(TILE.itemsize + 64, np.uint8)
        self._tile = self._memory[-self._memory.ctypes.data % 64 :][: TILE.itemsize].view(TILE)  # on a cache line
        self._address = self._tile.ctypes.data

    def ready_for(self, label_count: int, surface_count: int) -> int:
        """Return the tile's address, once its tables are large enough."""
        for name, count, kind in (("slots", label_count, np.int16), ("first_seen", surface_count, np.int32)):
            if count > len(self._tables.get(name, ())):
                self._tables[name] = table = np.zeros(2 * count, kind)
                self._tile[name] = address_of(table)
        return self._address


_workspace = _Workspace()
