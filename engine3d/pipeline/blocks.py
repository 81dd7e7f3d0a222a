"""Lanes cover a tile in blocks of samples, four wide, and two high for eight lanes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from engine3d.jit.control import loop
from engine3d.jit.functions import where
from engine3d.jit.lanes import Lanes, Number, lane_constants, lanes
from engine3d.jit.memory import Span, Struct
from engine3d.jit.trace import widened, width
from engine3d.jit.vectors import Vector, parts_of
from engine3d.pipeline.layout import TILE_SIDE
from engine3d.pipeline.layout.tile import PLANE


def lane_x() -> Lanes:
    """Return each lane's column within a block."""
    return lane_constants([lane % 4 for lane in range(width())])


def lane_y() -> Lanes:
    """Return each lane's row within a block."""
    return lane_constants([lane // 4 for lane in range(width())])


@dataclass(frozen=True)
class Block:
    """A block, by its top left sample in the tile."""

    left: Lanes
    top: Lanes
    stride: Number = TILE_SIDE

    def load(self, planes: Span, plane: int = 0) -> Lanes:
        """Read this block of one of a tile's planes."""
        return planes.load_block(plane * PLANE + self.top * self.stride + self.left, self.stride)

    def each(self, plane: Span) -> list[Lanes]:
        """Read this block's samples one by one."""
        return [plane[(self.top + lane // 4) * self.stride + self.left + lane % 4] for lane in range(width())]

    def store(self, planes: Span, number: Number, plane: int = 0, *, mask: Lanes | None = None) -> None:
        """Write this block of one of a tile's planes: only the lanes in `mask`, if there is one."""
        number = number if mask is None else where(mask, number, self.load(planes, plane))
        planes.store_block(plane * PLANE + self.top * self.stride + self.left, self.stride, number)


def blocks(left: Number, top: Number, right: Number, bottom: Number, stride: Number = TILE_SIDE) -> Iterator[Block]:
    """Loop over the blocks that touch a rectangle of samples, its right and bottom edges included."""
    height = width() // 4
    for y in loop(lanes(top) & -height, bottom + 1, height):
        for x in loop(lanes(left) & ~3, right + 1, 4):
            yield Block(x, y, stride)


def all_blocks(tile: Struct) -> Iterator[Block]:
    """Loop over the blocks of a tile that touch the picture."""
    return blocks(0, 0, tile.width - 1, tile.height - 1)


def all_samples(tile: Struct) -> Iterator[Lanes]:
    """Loop over a tile's samples a row of lanes at a time, for work that does not care where they are."""
    return loop(0, (tile.height + 3 & ~3) * TILE_SIDE, width())


def color_at(planes: Span, index: Lanes) -> Vector:
    """Read a row of lanes from three planes."""
    return Vector(*(planes.load(plane * PLANE + index) for plane in range(3)))


def clear(tile: Struct, planes: Span, number: Number, count: int = 1) -> None:
    """Set every sample of `count` of a tile's planes."""
    with widened(TILE_SIDE // 2):
        for index in all_samples(tile):
            for plane in range(count):
                planes.store(plane * PLANE + index, number)


def store_parts(numbers: Span, value: Any) -> None:
    """Write the lanes of each number in a value, one number after the other."""
    for place, part in enumerate(parts_of(value)):
        numbers.store(place * width(), part)


def load_parts(numbers: Span, count: int) -> list[Lanes]:
    """Read what `store_parts` wrote."""
    return [numbers.load(place * width()) for place in range(count)]
