"""Working on one lane at a time, with the parts of its colour side by side."""

from collections.abc import Callable

from engine3d.jit.control import loop
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import local_array
from engine3d.jit.trace import widened, width
from engine3d.jit.vectors import Vector


def lane_by_lane(color_of: Callable[..., Lanes], *arguments: Lanes) -> Vector:
    """Call a function in a loop over the lanes. It takes shared numbers, and returns a colour in three of four lanes.

    Filtering texels of floats this way takes one load for each and no shuffles, and a sixteenth of the code of gathers.
    """
    count, columns = width(), [local_array("f4" if each.is_float else "i4", width()) for each in arguments]
    for column, argument in zip(columns, arguments, strict=True):
        column.store(0, argument)
    colors = local_array("f4", 4 * count)
    with widened(4):
        for lane in loop(0, count):
            colors.store(4 * lane, color_of(*(column[lane] for column in columns)))
    return Vector(*colors.gather_fours([lanes(4 * lane) for lane in range(count)], 3))
