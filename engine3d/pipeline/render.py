"""Drawing a snapshot: fill in a `CONTEXT`, and have the threads cull, bin and draw the tiles."""

from collections.abc import Iterable
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance
from engine3d.jit.signals import entry_point, on_main_thread
from engine3d.maths.arrays import Bools
from engine3d.pipeline import threads
from engine3d.pipeline.flatten.background import packed_background
from engine3d.pipeline.flatten.draws import cluster_starts
from engine3d.pipeline.kernels import kernel, run_tasks
from engine3d.pipeline.layout import CLUSTER_BITS, TILE_SIDE
from engine3d.pipeline.layout.context import (
    CONTEXT,
    CROWDED,
    CULLED_AT_ONCE,
    INDEX_BITS,
    PLACEMENT,
    TILE_TASK,
    VISIBLE_CLUSTER,
)
from engine3d.pipeline.layout.outputs import GEOMETRY_OUTPUTS, OUTPUTS
from engine3d.pipeline.layout.tile import SIDE_SHIFT
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch
from engine3d.pipeline.workspace import Workspace
from engine3d.scene.projection import Projection

Images: TypeAlias = dict[str, NDArray[Any]]
"""Arrays by the names of `OUTPUTS`."""

_LARGEST_FLOAT = 3e38
_CULLING_A_CLUSTER, _PLACING_A_DRAW, _BINNING_A_CLUSTER = 0.02, 0.15, 0.015  # microseconds


def draw(snapshot: Snapshot, samples: int, outputs: Iterable[str], watch: Stopwatch | None = None) -> Images:
    """Return some outputs, with `samples` along each side of a pixel. The `GEOMETRY_OUTPUTS` need that to be 1."""
    return Render(snapshot, samples, watch).draw(blank_images(snapshot.lens, outputs))


def blank_images(lens: Projection, names: Iterable[str]) -> Images:
    """Return uninitialised arrays for some outputs."""
    width, height = lens.size
    return {
        name: np.empty((height, width, channels) if channels > 1 else (height, width), dtype)
        for name in names
        for dtype, channels, _ in [OUTPUTS[name]]
    }


def tile_grid(lens: Projection, samples: int) -> tuple[int, int]:
    """Return how many rows and columns of tiles a picture has."""
    return -(-lens.size[1] * samples // TILE_SIDE), -(-lens.size[0] * samples // TILE_SIDE)


class Render:
    """A snapshot that has been binned, and can be drawn once."""

    def __init__(self, snapshot: Snapshot, samples: int, watch: Stopwatch | None = None) -> None:
        self._snapshot, self._samples, self._watch = snapshot, samples, watch or Stopwatch()
        rows, columns = tile_grid(snapshot.lens, samples)
        self._tile_count, draw_list = rows * columns, snapshot.draw_list
        starts = draw_list.cluster_starts if snapshot.draws is draw_list.draws else cluster_starts(snapshot.draws)
        self._context = Instance(
            CONTEXT,
            lens=_lens_fields(snapshot.lens, samples),
            matrices=snapshot.matrices,
            draws=snapshot.draws,
            cluster_starts=starts,
            tiling={"rows": rows, "columns": columns},
        )
        self._bin(self._cull(int(starts[-1])), rows)
        self._watch.lap("bin")

    def _cull(self, cluster_count: int) -> int:
        """List the visible clusters, and return how many there are."""
        z_sort, tasks = self._snapshot.draw_list.z_sort, -(-cluster_count // CULLED_AT_ONCE)
        if cluster_count >> INDEX_BITS:
            raise ValueError("this scene has too many faces for one picture" + ": try z_buffer" * z_sort)
        bins = {
            "placements": np.empty(len(self._snapshot.draws), PLACEMENT),
            "clusters": np.empty(cluster_count, VISIBLE_CLUSTER),
            "keys": np.empty(cluster_count, np.int64),
            "visible_counts": np.empty(tasks, np.int32),
        }
        self._context.fill(bins=bins)
        work = _CULLING_A_CLUSTER * cluster_count + _PLACING_A_DRAW * len(self._snapshot.draws)
        run_tasks("z-sort culling" if z_sort else "culling", self._context, tasks, work)
        return sum(bins["visible_counts"].tolist())

    def _bin(self, cluster_count: int, rows: int) -> None:
        self._starts, self._ends = np.empty(self._tile_count, np.int64), np.empty(self._tile_count, np.int64)
        work = _BINNING_A_CLUSTER * (cluster_count + self._tile_count)
        bands = max(min(rows, threads.worth_waking(work), max(threads.thread_count(), 2)), 1)
        room, self._entry_count = 0, 4 * cluster_count + 16 * self._tile_count  # a guess, which seldom falls short
        while self._entry_count > room:
            room = self._entry_count
            bins = {"band_keys": np.empty(room, np.int64), "spare_keys": np.empty(room, np.int64)}
            bins |= {"entries": np.empty(room, np.int32), "starts": self._starts, "ends": self._ends}
            self._context.fill(bins=bins | {"entry_count": [0]})
            run_tasks("binning", self._context, bands, work)
            self._entry_count = self._context.read("bins", "entry_count")

    def touched_tiles(self) -> Bools:
        """Tell, row after row, in which tiles the snapshot's draws may show."""
        touched: Bools = self._ends > self._starts
        return touched

    def draw(self, images: Images, tiles: Bools | None = None) -> Images:
        """Fill some outputs, and return them. With `tiles`, only those tiles of them are written."""
        context, see_through, draw_tiles = self._context, self._snapshot.draw_list.see_through, kernel("tile")
        self._choose_outputs(images)
        tasks = self._schedule(tiles)
        fullest, busy = context.read("tiling", "fullest"), []
        if (fullest + 1) << CLUSTER_BITS >> SIDE_SHIFT:
            raise ValueError("this scene has too many faces in one spot of the picture")
        self._watch.lap("bin")

        def work() -> None:  # its hold on the context keeps the arrays alive, even if the caller is interrupted
            main = on_main_thread()
            with Workspace.of_this_thread(fullest, see_through, main) as tile:
                start = perf_counter()
                entry_point(draw_tiles, 2, main)(context.address, tile.address)
                busy.append(perf_counter() - start)

        helpful = min(len(tasks), threads.worth_waking(context.read("tiling", "cost")))
        threads.share(work, helpful, cancel=lambda: context.fill(tiling={"cancelled": [1]}))
        self._watch.drew(tasks, sum(busy))
        return images

    def _choose_outputs(self, images: Images) -> None:
        context, snapshot, see_through = self._context, self._snapshot, self._snapshot.draw_list.see_through
        wants_color, wants_geometry = "color" in images, not images.keys().isdisjoint(GEOMETRY_OUTPUTS)
        context.fill(
            lighting=_lighting_fields(snapshot),
            background=_background_fields(snapshot, wants_color, wants_geometry),
            outputs=images,
            wants_color=wants_color,
            wants_geometry=wants_geometry,
            transparency=kernel("transparency") if see_through else 0,
        )
        if self._samples > 1:
            size = f"{self._samples} × {self._samples}"
            spread = kernel(f"{size} spreading") if snapshot.draw_list.needs_samples or snapshot.backdrop else 0
            find, mix = kernel(f"{size} centroid"), kernel(f"{size} mixing")
            context.fill(multisampling={"find": find, "spread": spread, "mix": mix})
        if wants_geometry:
            values = "G-buffer" if "normals" in images else "depth and id"
            programs = [kernel(f"{primitive} {values}") for primitive in ("face", "line")]
            clear, resolve = kernel("G-buffer clearing"), kernel("G-buffer resolving")
            context.fill(geometry={"clear": clear, "programs": programs, "resolve": resolve})

    def _schedule(self, tiles: Bools | None) -> NDArray[Any]:
        """Return the `TILE_TASK`s, and make them the context's tasks."""
        context, room = self._context, self._tile_count + 3 * self._entry_count // CROWDED
        tiling = {"tasks": np.empty(room, TILE_TASK), "order": np.empty(room, np.int32)}
        context.fill(tiling=tiling if tiles is None else tiling | {"chosen": tiles})
        entry_point(kernel("scheduling"), 1)(context.address)
        count = context.read("tiling", "task_count")
        context.fill(tasks={"next": [0], "count": count})
        return tiling["tasks"][:count]


def _lens_fields(lens: Projection, samples: int) -> dict[str, Any]:
    (width, height), (right, down, forward) = lens.size, lens.axes
    most, least = (-lens.near, -lens.far) if lens.orthographic else (1 / lens.near, 1 / lens.far)
    return {
        "width": width * samples,
        "height": height * samples,
        "sample_bits": samples.bit_length() - 1,
        "orthographic": lens.orthographic,
        "eye": lens.eye,
        "right": right,
        "down": down,
        "forward": forward,
        "focal": (lens.focal[0] * samples, lens.focal[1] * samples),
        "centre": (lens.centre[0] * samples - 0.5, lens.centre[1] * samples - 0.5),
        "most_inverse_depth": min(max(most, -_LARGEST_FLOAT), _LARGEST_FLOAT),
        "least_inverse_depth": min(max(least, -_LARGEST_FLOAT), _LARGEST_FLOAT),
    }


def _lighting_fields(snapshot: Snapshot) -> dict[str, Any]:
    return {
        "lights": snapshot.lights,
        "directional": snapshot.directional_lights,
        "ambient": snapshot.ambient,
        "depth_range": snapshot.depth_range,
        "frame": snapshot.frame,
    }


def _background_fields(snapshot: Snapshot, wants_color: bool, wants_geometry: bool) -> dict[str, Any]:
    color, image = packed_background(snapshot.background if wants_color else None, snapshot.lens.size)
    fields = {"color": color, "image": image, "transparent": snapshot.background is None}
    if snapshot.backdrop is None:
        return fields
    from engine3d.pipeline.backdrop.program import backdrop_fields  # most pictures do without

    return fields | backdrop_fields(snapshot.backdrop, snapshot.lens, wants_color, wants_geometry)
