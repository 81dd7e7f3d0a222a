"""The mipmap kernel: one level of a texture, from the level before it."""

from llvmlite import ir

from engine3d.jit.control import Scalar, Variable, continue_if, loop, otherwise, when
from engine3d.jit.functions import maximum, minimum, nearest_int
from engine3d.jit.lanes import FLOAT, INT, Lanes, lane_numbers, select
from engine3d.jit.memory import Span, Struct
from engine3d.jit.trace import builder, widened
from engine3d.pipeline.tasks import claimed

_BYTE = ir.IntType(8)
_COLOR = 0xFFFFFF
_NEIGHBOURS = ((0, 1), (0, -1), (-1, 0), (-1, 1), (-1, -1), (1, 0), (1, 1), (1, -1))  # (right, down), best first


def make_level(job: Struct) -> None:
    """Fill a level and its border, or bleed its colours. Rows and columns of the border are -1 and the size."""
    with widened(4):
        for task in claimed(job.tasks):
            first = task * job.rows_in_a_task - 1
            for y in loop(first, minimum(first + job.rows_in_a_task, job.level.height + 1)):
                with when(job.bleeds != 0):
                    _bleed_row(job.level, y)
                with otherwise():
                    _fill_row(job, y)


def _row(image: Struct, y: Lanes, border: int = 0) -> Span:
    row: Span = image.texels.after(image.top_left + y * image.row_step - border)
    return row


def _fill_row(job: Struct, y: Lanes) -> None:
    source, level, repeats = job.source, job.level, job.repeats[1] != 0
    width, height, row = level.width, level.height, _row(level, y, border=1)
    y = select(y < 0, select(repeats, height - 1, 0), select(y == height, select(repeats, 0, height - 1), y))
    with when((source.width == width) & (source.height == height)):
        original = _row(source, y)
        for x in loop(0, width):
            row[x + 1] = original[x]
    with otherwise():
        across, down = _box_size(source.width, width), _box_size(source.height, height)
        top, bottom = _box_start(y, down), _box_start(y + 1, down)
        for x in loop(0, width):
            mean = _box_mean(source, job.is_cut_out != 0, _box_start(x, across), _box_start(x + 1, across), top, bottom)
            # Halves round up and down by turns, or a ramp would drift from level to level.
            row[x + 1] = Lanes(
                builder().bitcast(nearest_int(mean + select(x + y & 1, 1e-4, -1e-4)).to(_BYTE).value, INT)
            )
    repeats = job.repeats[0] != 0
    row[0], row[width + 1] = row[select(repeats, width, 1)], row[select(repeats, 1, width)]


def _box_size(source_size: Lanes, size: Lanes) -> Lanes:
    """Return how many of the source's texels make one, in 32.32 fixed point, rounded up."""
    return ((source_size << 32) + size - 1) // size


def _box_start(index: Lanes, box_size: Lanes) -> Lanes:
    """A box takes the texels whose centres lie in it."""
    return index * box_size + (1 << 31) >> 32


def _box_mean(source: Struct, is_cut_out: Lanes, left: Lanes, right: Lanes, top: Lanes, bottom: Lanes) -> Lanes:
    """Return the mean of some texels. The colours of a cut-out are weighted by alpha, so that it gets no fringe."""
    total, unweighted = Variable(0.0), (lane_numbers() == 3) | ~is_cut_out
    for y in loop(top, bottom):
        row = _row(source, y)
        for x in loop(left, right):
            texel = (Lanes(builder().bitcast(row[x].value, ir.VectorType(_BYTE, 4))).to(INT) & 255).to(FLOAT)
            total.value += texel * select(unweighted, 1.0, texel.lane(3))
    count = ((right - left) * (bottom - top)).to(FLOAT)
    mean: Lanes = total.value / select(unweighted, count, maximum(total.value.lane(3), 1.0))
    return mean


def _bleed_row(level: Struct, y: Lanes) -> None:
    """Give clear texels the colour of a neighbour that shows: filtering mixes theirs in, and it is often black.

    Only clear texels change, and they stay clear, so the order of the rows does not matter.
    """
    near = {-1: maximum(y - 1, -1), 0: y, 1: minimum(y + 1, level.height)}
    rows, last = {down: _row(level, each, border=1) for down, each in near.items()}, level.width + 1
    for x in loop(0, last + 1):
        continue_if(rows[0][x] >> 24 != 0)
        columns, color = {-1: maximum(x - 1, 0), 0: x, 1: minimum(x + 1, last)}, Scalar(rows[0][x])
        for right, down in reversed(_NEIGHBOURS):
            neighbour = rows[down][columns[right]]
            color.value = select(neighbour >> 24 != 0, neighbour, color.value)
        rows[0][x] = color.value & _COLOR
