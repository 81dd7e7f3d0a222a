"""The kernel that cuts a picture's tiles into the tasks that threads claim, and puts the heaviest first.

Light tiles go in runs, so that threads seldom meet at the counter or in a cache line of the picture. A crowded tile is
split into squares. That goes by its own entries alone, so the pixels do not depend on the number of threads.
"""

from engine3d.jit.control import Scalar, continue_if, loop, otherwise, when
from engine3d.jit.functions import maximum, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, Number, lanes
from engine3d.jit.memory import Struct, fill, local_array
from engine3d.pipeline.counting_sort import sorted_places
from engine3d.pipeline.layout import TILE_AREA, TILE_SIDE
from engine3d.pipeline.layout.context import CROWDED

# A cost is in entries, which take about a microsecond each.
_PIXELS_TO_AN_ENTRY, _EMPTY_PIXELS_TO_AN_ENTRY = 128, 2048
_COST_OF_A_RUN = 48
_COST_CLASSES = 64


def schedule_tiles(context: Struct) -> None:
    """Fill in the tasks of `context.tiling`, and their order."""
    tiling, bins = context.tiling, context.bins
    pixels, count, run_cost = lanes(TILE_AREA) >> 2 * context.lens.sample_bits, Scalar(0), Scalar(_COST_OF_A_RUN)

    def add(tile: Lanes, left: Number, top: Number, side: Number, cost: Lanes) -> None:
        fill(tiling.tasks[count.value], first=tile, end=tile + 1, left=left, top=top, side=side, cost=cost)
        count.value += 1

    for tile in loop(0, tiling.rows * tiling.columns):
        with when(tiling.chosen.length > 0):
            run_cost.value = where(tiling.chosen[tile] == 0, _COST_OF_A_RUN, run_cost.value)
            continue_if(tiling.chosen[tile] == 0)
        entries = bins.ends[tile] - bins.starts[tile]
        cost = entries + 1 + where(entries > 0, pixels // _PIXELS_TO_AN_ENTRY, pixels // _EMPTY_PIXELS_TO_AN_ENTRY)
        tiling.fullest, tiling.cost = maximum(tiling.fullest, entries), tiling.cost + cost
        with when(run_cost.value + cost <= _COST_OF_A_RUN):
            fill(tiling.tasks[count.value - 1], end=tile + 1, cost=run_cost.value + cost)
            run_cost.value += cost
        with otherwise():
            crowd = where(context.wants_masks != 0, 0, entries)
            halvings = (crowd >= CROWDED).to(INT) + (crowd >= 8 * CROWDED).to(INT)
            side, run_cost.value = lanes(TILE_SIDE) >> halvings, cost
            for top in loop(0, TILE_SIDE, side):
                for left in loop(0, TILE_SIDE, side):
                    add(tile, left, top, side, cost >> 2 * halvings)

    def lightness(task: Lanes) -> Lanes:
        """Costs within half a power of two of each other keep their order, and so their neighbours' caches."""
        half_powers: Lanes = (tiling.tasks[task].cost.to(FLOAT).bits_as(INT) >> 22) - 2 * 127
        return _COST_CLASSES - 1 - half_powers

    tiling.task_count = count.value
    for task, place in sorted_places(count.value, lightness, local_array("i4", _COST_CLASSES)):
        tiling.order[place] = task
