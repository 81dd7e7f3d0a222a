"""Running the kernels of `binning`, which give each tile of a picture its list of clusters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance
from engine3d.jit.signals import entry_point
from engine3d.maths.arrays import Bools, Ints
from engine3d.pipeline import threads
from engine3d.pipeline.flatten.draws import DrawList, cluster_starts
from engine3d.pipeline.kernels import kernel, run_tasks
from engine3d.pipeline.layout.context import CROWDED, CULLED_AT_ONCE, INDEX_BITS, PLACEMENT, TILE_TASK, VISIBLE_CLUSTER

_CULLING_A_CLUSTER, _PLACING_A_DRAW, _BINNING_A_CLUSTER = 0.02, 0.15, 0.015  # microseconds


class TileLists:
    """The `bins` and `tiling` of a context, for some of a list's draws."""

    def __init__(self, context: Instance, draw_list: DrawList, draws: NDArray[Any], rows: int, columns: int) -> None:
        self._context, self._tile_count = context, rows * columns
        self._starts, self._ends = np.empty(self._tile_count, np.int64), np.empty(self._tile_count, np.int64)
        starts = draw_list.cluster_starts if draws is draw_list.draws else cluster_starts(draws)
        context.fill(draws=draws, cluster_starts=starts, tiling={"rows": rows, "columns": columns})
        self._entry_count = self._bin(self._cull(len(draws), int(starts[-1]), draw_list.style.z_sort), rows)

    def _cull(self, draw_count: int, cluster_count: int, z_sort: bool) -> int:
        """List the visible clusters, and return how many there are."""
        if cluster_count >> INDEX_BITS:
            raise ValueError("this scene has too many faces for one picture" + ": try z_buffer" * z_sort)
        bins = {
            "placements": np.empty(draw_count, PLACEMENT),
            "clusters": np.empty(cluster_count, VISIBLE_CLUSTER),
            "keys": np.empty(cluster_count, np.int64),
            "visible_counts": (counts := np.empty(-(-cluster_count // CULLED_AT_ONCE), np.int32)),
        }
        self._context.fill(bins=bins)
        work = _CULLING_A_CLUSTER * cluster_count + _PLACING_A_DRAW * draw_count
        run_tasks("z-sort culling" if z_sort else "culling", self._context, len(counts), work)
        return sum(counts.tolist())

    def _bin(self, visible_count: int, rows: int) -> int:
        """Fill the lists, and return how many entries they have."""
        work = _BINNING_A_CLUSTER * (visible_count + self._tile_count)
        # Each band looks at every cluster, so there is one for a thread; but two show `Timing` that it can be shared.
        bands = min(rows, threads.worth_waking(work), max(threads.thread_count(), 2)) if work > threads.HANDOVER else 1
        room, count = 0, 4 * visible_count + 16 * self._tile_count  # a guess, which seldom falls short
        while count > room:
            room = count
            bins = {"band_keys": np.empty(room, np.int64), "spare_keys": np.empty(room, np.int64)}
            bins |= {"entries": np.empty(room, np.int32), "starts": self._starts, "ends": self._ends}
            self._context.fill(bins=bins | {"entry_count": [0]})
            run_tasks("binning", self._context, bands, work)
            count = self._context.read("bins", "entry_count")
        return count

    def lengths(self) -> Ints:
        """Return, row after row, how many entries each tile has."""
        lengths: Ints = self._ends - self._starts
        return lengths

    def schedule(self, chosen: Bools | None) -> NDArray[Any]:
        """Return `TILE_TASK`s for some tiles or for all, and make them the context's tasks."""
        context, room = self._context, self._tile_count + 3 * self._entry_count // CROWDED
        tiling = {"tasks": np.empty(room, TILE_TASK), "order": np.empty(room, np.int32)}
        context.fill(tiling=tiling if chosen is None else tiling | {"chosen": chosen})
        entry_point(kernel("scheduling"), 1)(context.address)
        count = context.read("tiling", "task_count")
        context.fill(tasks={"next": [0], "count": count})
        return tiling["tasks"][:count]
