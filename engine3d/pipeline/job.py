"""Running the kernels: fill in a `FRAME`, bin on one thread, then draw the tiles on all of them."""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.compiler import load_kernels
from engine3d.jit.memory import address_of, packers
from engine3d.jit.trace import WIDTH
from engine3d.pipeline import layout, threads
from engine3d.pipeline.binning.bins import DIGITS, bin_frame
from engine3d.pipeline.flatten.background import packed_background
from engine3d.pipeline.layout import CLUSTER_BITS, FRAME, INDEX_BITS, TILE, TILE_SIDE
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.tiles import draw_tiles
from engine3d.scene.projection import Projection

_LARGEST_FLOAT = 3e38
_WORK_FOR_A_THREAD = 16  # tiles and entries; waking a thread for less costs more than it saves
_PACKERS = packers(FRAME)


@cache
def kernels() -> list[Callable[..., None]]:
    """Return the compiled `bin_frame` and `draw_tiles`."""
    return load_kernels({bin_frame: (FRAME,), draw_tiles: (FRAME, TILE)}, list(Path(__file__).parent.rglob("*.py")))


class Job:
    """One `FRAME`, and the arrays that it refers to."""

    def __init__(self, snapshot: Snapshot, samples: int, measuring: bool = False) -> None:
        self._snapshot, self._frame = snapshot, np.zeros(FRAME.itemsize, np.uint8)
        self._alive: list[object] = []
        scene, (width, height) = snapshot.scene, snapshot.lens.size
        columns = -(-width * samples // TILE_SIDE)
        self.tile_count = columns * -(-height * samples // TILE_SIDE)
        self._pack("tiling", (columns, self.tile_count, 0))
        self._pack("lens", _lens_numbers(snapshot.lens, samples))
        surfaces = scene.measuring_surfaces if measuring else scene.surfaces
        self.fill("scene", snapshot.matrices, snapshot.draws, scene.draw_list.shape_table, surfaces, scene.z_sort)
        lights = snapshot.lights, snapshot.directional_lights
        self.fill("lighting", *lights, *snapshot.ambient, *snapshot.depth_range, snapshot.frame)
        color, image = packed_background(snapshot.background, snapshot.lens.size)
        self.fill("background", image, color, snapshot.background is None, *_backdrop(snapshot, measuring))

    def fill(self, name: str, *values: Any) -> None:
        """Fill in one of the frame's structs: its numbers in order, with an array for each span."""
        numbers: list[float] = []
        for value in values:
            numbers += address_of(value) if isinstance(value, np.ndarray) else (value,)
        self._alive.append(values)
        self._pack(name, numbers)

    def _pack(self, name: str, numbers: Sequence[float]) -> None:
        packer, offset = _PACKERS[name]
        packer.pack_into(self._frame.data, offset, *numbers)

    def read(self, name: str) -> tuple[Any, ...]:
        """Return the numbers of one of the frame's structs."""
        packer, offset = _PACKERS[name]
        return packer.unpack_from(self._frame.data, offset)

    def run(self) -> None:
        """Bin, then draw."""
        (bin_frame, draw_tiles), address, scene = kernels(), address_of(self._frame)[0], self._snapshot.scene
        if (room := scene.most_patches + WIDTH) >> INDEX_BITS:
            raise ValueError("this scene has too many faces for one picture" + ": try z_buffer" * scene.z_sort)
        placements, patches = np.empty(len(self._snapshot.draws), layout.PLACEMENT), np.empty(room, layout.PATCH)
        keys = np.empty(room, np.int64), np.empty(room, np.int64)
        starts = np.empty(max(self.tile_count + 1, DIGITS), np.int64)
        entry_room, entry_count = 0, 2 * room + 32 * self.tile_count  # a guess, which seldom falls short
        while entry_count > entry_room:
            entry_room = entry_count
            self.fill("bins", placements, patches, *keys, starts, np.empty(entry_room, np.int32), 0, 0, 0)
            bin_frame(address)
            entry_count, fullest = self.read("bins")[-2:]
        if (label_count := (fullest + 1) << CLUSTER_BITS) >> 31:
            raise ValueError("this scene has too many faces in one spot of the picture")

        def work() -> None:  # its hold on `self` keeps the arrays alive, even if the caller is interrupted
            draw_tiles(address, _workspace.ready_for(label_count, len(self._snapshot.scene.surfaces)))

        threads.share(work, min(self.tile_count, 1 + (self.tile_count + entry_count) // _WORK_FOR_A_THREAD))


def _backdrop(snapshot: Snapshot, measuring: bool) -> tuple[Any, ...]:
    if snapshot.backdrop is None:
        return 0, 0, 0
    from engine3d.pipeline.backdrop.program import backdrop_fields  # most pictures do without

    return backdrop_fields(snapshot.backdrop, snapshot.lens, measuring)


def _lens_numbers(lens: Projection, samples: int) -> list[float]:
    (width, height), (focal_x, focal_y), (centre_x, centre_y) = lens.size, lens.focal, lens.centre
    right, down, forward = lens.axes
    most, least = (-lens.near, -lens.far) if lens.orthographic else (1 / lens.near, 1 / lens.far)
    return [
        *(width * samples, height * samples, samples.bit_length() - 1, lens.orthographic),
        *(*lens.eye, *right, *down, *forward),
        *(focal_x * samples, focal_y * samples, centre_x * samples - 0.5, centre_y * samples - 0.5),
        min(max(most, -_LARGEST_FLOAT), _LARGEST_FLOAT),
        min(max(least, -_LARGEST_FLOAT), _LARGEST_FLOAT),
    ]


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
