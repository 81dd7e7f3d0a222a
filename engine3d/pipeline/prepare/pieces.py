"""Reading a `PIECE` in a kernel."""

from collections.abc import Iterator

from engine3d.jit.control import Scalar, otherwise, when
from engine3d.jit.lanes import DOUBLE, LONG, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.tasks import claimed, row_holding

GOLDEN = 0x9E3779B9
"""2³² over the golden ratio."""


def claimed_parts(job: Struct) -> Iterator[tuple[Lanes, Struct, Lanes]]:
    """Loop over this thread's tasks of a `PREPARATION`: each one's number, its piece, and its number within that."""
    for task in claimed(job.tasks):
        row = row_holding(job.task_starts, task)
        yield task, job.pieces[row], task - job.task_starts[row]


def sampled(index: Lanes, count: Lanes) -> Lanes:
    """Return the place of an item of a sample. Multiples of the golden ratio spread evenly, in step with no grid."""
    return (index * lanes(GOLDEN, LONG) & lanes(0xFFFFFFFF, LONG)) * count >> 32


class Points:
    """The points of a piece's mesh, whatever their precision."""

    def __init__(self, piece: Struct) -> None:
        self._sources, self._singles, self._doubles = piece.sources, piece.attributes.position, piece.double_positions
        self.count = (self._singles.length + self._doubles.length) // 3

    def source(self, corner: Lanes) -> Lanes:
        """Return the mesh's point for one that a primitive names."""
        point = Scalar(corner.as_index())
        with when(self._sources.length > 0):
            point.value = self._sources[corner.as_index()].as_index()
        index: Lanes = point.value
        return index

    def __getitem__(self, point: Lanes) -> Vector:
        position = Scalar(Vector(*[lanes(0, DOUBLE)] * 3))
        with when(self._doubles.length > 0):
            position.value = self._doubles.vector(3 * point)
        with otherwise():
            position.value = self._singles.vector(3 * point)
        in_float64: Vector = position.value
        return in_float64
