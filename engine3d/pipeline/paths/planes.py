"""The filter's images, which are read a run of lanes at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine3d.jit.control import loop
from engine3d.jit.functions import clamp
from engine3d.jit.lanes import INT, Lanes, Number, lane_numbers, lanes
from engine3d.jit.memory import Span, Struct
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.layout.film import FARTHEST_TAP
from engine3d.pipeline.tasks import claimed


class Run(NamedTuple):
    """Some pixels side by side. It may stick out of the picture by up to `FARTHEST_TAP`, and then reads others.

    An image has each row of each of its planes in turn, rounded up to whole runs, and that margin at both ends.
    """

    job: Struct
    left: Lanes
    row: Lanes

    def moved(self, right: Number, down: Number) -> "Run":
        """Return another nearby."""
        return Run(self.job, self.left + right, self.row + down)

    @property
    def is_inside(self) -> Lanes:
        """Which of its pixels are in the picture."""
        column = lane_numbers() + self.left.to(INT)
        inside = (column >= 0) & (column < self.job.width.to(INT))
        return lanes(inside & ((self.row >= 0) & (self.row < self.job.height)))

    def read(self, image: Span, planes: int = 1) -> list[Lanes]:
        """Return its numbers in each plane."""
        return [image.load(index) for index in self._indices(planes)]

    def write(self, image: Span, numbers: Sequence[Number]) -> None:
        """Set its numbers in each plane."""
        for index, number in zip(self._indices(len(numbers)), numbers, strict=True):
            image.store(index, number)

    def _indices(self, planes: int) -> list[Lanes]:
        stride = self.job.width + WIDTH - 1 & -WIDTH
        first = clamp(self.row, 0, self.job.height - 1) * planes * stride + self.left + FARTHEST_TAP
        return [first + plane * stride for plane in range(planes)]


def runs(job: Struct) -> Iterator[Run]:
    """Loop over those of the rows that this thread claims."""
    for row in claimed(job.tasks):
        for left in loop(0, job.width, WIDTH):
            yield Run(job, left, row)
