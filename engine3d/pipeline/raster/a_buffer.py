"""The A-buffer: for each block of a tile, a stack of the see-through fragments at its samples.

A level of a stack is one `FRAGMENTS` record, so its lanes are pushed and sorted together. When a stack is full, its
farther half is dropped, and collected again in another round. So memory is bounded, and the number of layers is not.
"""

import math
from typing import NamedTuple

from engine3d.jit.calls import subroutine
from engine3d.jit.control import Scalar, Variable, break_if, continue_if, loop, repeat_while, when
from engine3d.jit.functions import maximum, where
from engine3d.jit.lanes import LONG, Lanes, Number, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.blocks import Block
from engine3d.pipeline.layout import TILE_SIDE
from engine3d.pipeline.layout.context import PRIORITY_BITS
from engine3d.pipeline.layout.tile import BLOCKS, FRONT, ID_MASK, LEVEL_STRIDE, STACK_LEVELS
from engine3d.pipeline.raster.strips import Covered


class Fragments(NamedTuple):
    """A `FRAGMENTS` record in registers."""

    inverse_depth: Lanes
    priority: Lanes
    face_id: Lanes
    tolerance: Lanes

    @classmethod
    def load(cls, record: Struct) -> "Fragments":
        """Read a record."""
        return cls(*(getattr(record, name).load(0) for name in cls._fields))

    def store(self, record: Struct) -> None:
        """Write a record."""
        for name, values in self._asdict().items():
            getattr(record, name).store(0, values)

    def only(self, mask: Lanes, others: "Fragments") -> "Fragments":
        """Return these in the lanes of `mask`, and the others elsewhere."""
        return Fragments(*where(mask, self, others))

    def in_front_of(self, other: "Fragments") -> Lanes:
        """Compare in a total order: by depth, then priority, then id."""
        higher = (self.priority > other.priority) | ((self.priority == other.priority) & (self.face_id > other.face_id))
        return (self.inverse_depth > other.inverse_depth) | ((self.inverse_depth == other.inverse_depth) & higher)


def _none(inverse_depth: float = -math.inf) -> Fragments:
    return Fragments(*map(lanes, (inverse_depth, 0, 0, 0.0)))


def stack_of(block: Block) -> Lanes:
    """Return which stack a block has."""
    return (block.top >> 1) * (TILE_SIDE // 4) + (block.left >> 2)


def record_at(tile: Struct, stack: Lanes, level: Number) -> Struct:
    """Return one level of a stack."""
    record: Struct = tile.a_buffer.records[level * LEVEL_STRIDE + stack]
    return record


def begin_round(tile: Struct) -> None:
    """Empty the stacks, unless this round has begun."""
    buffer = tile.a_buffer
    with when(buffer.in_use == 0, rare=True):
        buffer.in_use = 1
        for stack in loop(0, BLOCKS):
            buffer.heights[stack] = 0
            buffer.counts.store(stack * WIDTH, 0)


def push(tile: Struct, face_id: Lanes, tolerance: Lanes, passed: Covered) -> None:
    """Add the samples of a face that passed the depth test."""
    (block, mask, inverse_depth), buffer = passed, tile.a_buffer
    stack, is_front = stack_of(block), face_id & ~ID_MASK == FRONT
    # The sign bit puts all that has no draw order beneath all that has one.
    priority = where(
        tile.rank > 0, tile.rank, tile.priority | where(is_front, -1 << PRIORITY_BITS, -2 << PRIORITY_BITS)
    )
    new = Fragments(inverse_depth, priority, face_id & ID_MASK, tolerance)
    with when(buffer.heights[stack] == STACK_LEVELS, rare=True):
        _drop_farther_half(tile, stack)
    wanted = Variable(mask)
    with when(buffer.has_bounds != 0, rare=True):
        is_new = Fragments.load(buffer.blended_to[stack]).in_front_of(new)
        wanted.value = mask & is_new & ~Fragments.load(buffer.kept_to[stack]).in_front_of(new)
    with when(wanted.value.any()):
        counts, height = buffer.counts.load(stack * WIDTH), buffer.heights[stack]
        level = where(wanted.value, counts, 0).extreme("max")  # the lowest that is free in all those lanes
        record = record_at(tile, stack, level)
        new.only(wanted.value, Fragments.load(record).only(level < height, _none())).store(record)
        buffer.counts.store(stack * WIDTH, where(wanted.value, level + 1, counts))
        buffer.heights[stack] = maximum(height, level + 1)


@subroutine
def _drop_farther_half(tile: Struct, stack: Lanes) -> None:
    buffer, half = tile.a_buffer, STACK_LEVELS // 2
    with when(buffer.has_bounds == 0):
        buffer.has_bounds = 1
        for each in loop(0, BLOCKS):
            _none(math.inf).store(buffer.blended_to[each])
            _none().store(buffer.kept_to[each])
    sort(tile, stack)
    loses_some = Fragments.load(record_at(tile, stack, half)).face_id != 0
    last_kept = Fragments.load(record_at(tile, stack, half - 1))
    last_kept.only(loses_some, Fragments.load(buffer.kept_to[stack])).store(buffer.kept_to[stack])
    buffer.heights[stack] = half
    buffer.counts.store(stack * WIDTH, half)


def next_round(tile: Struct, stack: Lanes, still_open: Lanes) -> Lanes:
    """Once a stack is blended, ask for what it dropped, in the lanes that are still open. Tell whether there is any."""
    buffer = tile.a_buffer
    kept_to = Fragments.load(buffer.kept_to[stack])
    unfinished = still_open & (kept_to.face_id != 0)
    kept_to.only(unfinished, _none()).store(buffer.blended_to[stack])
    _none().store(buffer.kept_to[stack])
    return unfinished.any()


@subroutine
def sort(tile: Struct, stack: Lanes) -> None:
    """Shell sort: put each lane of a stack in order, front to back. Fragments mostly come nearly in that order."""
    height, gap = tile.a_buffer.heights[stack].to(LONG), Scalar(1)
    for _ in repeat_while(lambda: gap.value * 9 < height):
        gap.value = gap.value * 3 + 1
    for _ in repeat_while(lambda: gap.value > 0):
        for start in loop(gap.value, height):
            level = Scalar(start)
            for _ in repeat_while(lambda: level.value >= gap.value):  # noqa: B023
                records = record_at(tile, stack, level.value - gap.value), record_at(tile, stack, level.value)
                lower, upper = map(Fragments.load, records)
                swap = upper.in_front_of(lower)
                break_if(~swap.any())
                upper.only(swap, lower).store(records[0])
                lower.only(swap, upper).store(records[1])
                level.value -= gap.value
        gap.value //= 3


def sort_with_ties(tile: Struct, stack: Lanes) -> None:
    """Sort a stack, and then give coincident fragments one depth, so that they go by priority and not by rounding."""
    sort(tile, stack)
    any_moved = Scalar(False)
    for level in loop(1, tile.a_buffer.heights[stack]):
        front, behind = (Fragments.load(record_at(tile, stack, each)) for each in (level - 1, level))
        gap = front.inverse_depth - behind.inverse_depth
        tied = (gap > 0) & (gap <= maximum(front.tolerance, behind.tolerance))
        continue_if(~tied.any())
        record_at(tile, stack, level).inverse_depth.store(0, where(tied, front.inverse_depth, behind.inverse_depth))
        any_moved.value = True
    with when(any_moved.value):
        sort(tile, stack)
