"""Lanes cover a tile in blocks of samples, four wide, and two high for eight lanes."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine3d.jit.control import loop
from engine3d.jit.lanes import Lanes, Number, lane_constants, lanes
from engine3d.jit.memory import Span
from engine3d.jit.trace import width
from engine3d.pipeline.layout import TILE_AREA, TILE_SIDE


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

    def load(self, image: Span, plane: int = 0) -> Lanes:
        """Read this block of one of a tile's images."""
        return image.load_block(plane * TILE_AREA + self.top * TILE_SIDE + self.left, TILE_SIDE)

    def each(self, image: Span) -> list[Lanes]:
        """Read this block's samples one by one."""
        return [image[(self.top + lane // 4) * TILE_SIDE + self.left + lane % 4] for lane in range(width())]

    def store(self, image: Span, number: Number, plane: int = 0) -> None:
        """Write this block of one of a tile's images."""
        image.store_block(plane * TILE_AREA + self.top * TILE_SIDE + self.left, TILE_SIDE, number)


def blocks(left: Number, top: Number, right: Number, bottom: Number) -> Iterator[Block]:
    """Loop over the blocks that touch a rectangle of samples, its right and bottom edges included."""
    height = width() // 4
    for y in loop(lanes(top) & -height, bottom + 1, height):
        for x in loop(lanes(left) & ~3, right + 1, 4):
            yield Block(x, y)


def whole_tile() -> Iterator[Lanes]:
    """Loop over a tile's samples eight in a row, for work that does not care where they are."""
    return loop(0, TILE_AREA, width())
