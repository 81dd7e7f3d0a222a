"""A triangle that is set up for scanning, within a box of samples."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from engine3d.jit.control import Variable, loop
from engine3d.jit.lanes import FLOAT, Lanes
from engine3d.jit.memory import Struct, fill
from engine3d.pipeline.blocks import Block, lane_x, lane_y


class Plane(NamedTuple):
    """A linear function on the screen: its value at one sample, and its steps to the next along x and y."""

    value: Lanes
    step_x: Lanes
    step_y: Lanes

    def shifted(self, x: Lanes, y: Lanes) -> "Plane":
        """Return the same function from the sample that is (x, y) further on."""
        return self._replace(value=self.value + self.step_x * x + self.step_y * y)


Covered: TypeAlias = tuple[Block, Lanes, Lanes]
"""A block, which of its samples lie inside a triangle, and the triangle's inverse depth at them."""


class Strip(NamedTuple):
    """Some rows of a triangle. Its planes start at the top left of `box`, which starts a block."""

    box: tuple[Lanes, ...]
    """Left, top, right and bottom."""
    edges: tuple[Plane, ...]
    inverse_depth: Plane
    tolerance: Lanes
    face_id: Lanes

    def store(self, tile: Struct) -> None:
        """Leave the strip in the tile, for a subroutine or another kernel to `load`."""
        fill(tile.strip, **self._asdict() | {"edges": [part for edge in self.edges for part in edge]})

    @classmethod
    def load(cls, tile: Struct) -> "Strip":
        """Return the strip that was last stored."""
        stored = tile.strip
        return cls(
            box=tuple(stored.box[side] for side in range(4)),
            edges=tuple(Plane(*stored.edges.vector(3 * edge)) for edge in range(3)),
            inverse_depth=Plane(*stored.inverse_depth.vector()),
            tolerance=stored.tolerance,
            face_id=stored.face_id,
        )

    def scan(self) -> Iterator[Covered]:
        """Loop over the box's blocks, stepping the edge functions."""
        (left, top, right, bottom), plane = self.box, self.inverse_depth
        row_edges = [Variable(value + lane_x() * step_x + lane_y() * step_y) for value, step_x, step_y in self.edges]
        at_first = plane.value + lane_x().to(FLOAT) * plane.step_x + lane_y().to(FLOAT) * plane.step_y
        down = Variable(0.0)  # only the changes of depth are stepped, so that its rounding does not add up
        for y in loop(top, bottom + 1, 2):
            edges, along, at_left = [Variable(each.value) for each in row_edges], Variable(0.0), at_first + down.value
            for x in loop(left, right + 1, 4):
                inside, inverse_depth = (edges[0].value | edges[1].value | edges[2].value) >= 0, at_left + along.value
                along.value += 4 * plane.step_x
                for value, edge in zip(edges, self.edges, strict=True):
                    value.value += 4 * edge.step_x
                yield Block(x, y), inside, inverse_depth
            down.value += 2 * plane.step_y
            for value, edge in zip(row_edges, self.edges, strict=True):
                value.value += 2 * edge.step_y
