"""Faces, lines and dots gathered entity by entity, in the order in which they are drawn."""

import enum
from array import array
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from ezdxf.math import Vec3
from numpy.typing import NDArray

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.scene.mesh import LARGEST
from engine3d_formats.dot_dxf.budget import Budget
from engine3d_formats.dot_dxf.colors import Paint
from engine3d_formats.dot_dxf.layers import Layer


class Role(enum.Enum):
    """What a pen's faces are."""

    SURFACE = enum.auto()
    """Those of a body, which are lit."""
    MARK = enum.auto()
    """Letters, arrowheads and dots: unlit, and in the draw order like lines."""
    FILL = enum.auto()
    """Unlit, and covering all that was drawn before."""


class Properties(NamedTuple):
    """What an entity has besides its shape."""

    layer: Layer
    paint: Paint
    dash_scale: float = 1.0
    invisible: bool = False
    annotation: bool = False
    role: Role = Role.SURFACE


class Cells:
    """Polygons, segments or dots, column by column."""

    def __init__(self) -> None:
        self.corners = array("d")
        """The x, y and z of each corner of each."""
        self.pens, self.turns = array("i"), array("i")
        """Each one's pen, and when it was drawn. The segments of one line have one turn."""


class Patch(NamedTuple):
    """Triangles that share their points: a line of text."""

    points: Floats
    faces: Ints
    box: Floats
    pen: int
    turn: int


class Sketch:
    """All that one block draws."""

    def __init__(self, budget: Budget, annotates: bool, dash_scale: float) -> None:
        self.budget, self.annotates, self.dash_scale, self.turn = budget, annotates, dash_scale, 0
        self.pens: dict[Properties, Pen] = {}
        self.polygons, self.segments, self.dots = Cells(), Cells(), Cells()
        self.sizes, self.hidden_sides = array("i"), array("b")
        """Each polygon's number of corners, and for each corner whether the side that starts there is hidden."""
        self.patches: list[Patch] = []

    def pen(self, properties: Properties) -> "Pen":
        """Return the pen that draws with some properties."""
        if properties not in self.pens:
            self.pens[properties] = Pen(self, len(self.pens), properties)
        return self.pens[properties]

    def next_turn(self) -> int:
        """Return the place in the draw order of what is drawn now."""
        self.turn += 1
        return self.turn

    def extend(self, corners: Floats, sizes: Ints, hidden_sides: Bools, pens: Ints) -> None:
        """Add faces and segments, each in a turn of its own. Of their (n, 4, 3) corners, the first `sizes` count."""
        self.budget.take(int(sizes.sum() + 2 * (sizes == 4).sum()))  # a quad becomes two triangles
        turns, used, is_face = self.turn + np.cumsum(sizes > 0), np.arange(4) < sizes[:, None], sizes > 2
        self.turn = int(turns[-1])
        for cells, rows in (self.polygons, is_face), (self.segments, sizes == 2):
            _append(cells.corners, corners.reshape(-1, 3).compress((used & rows[:, None]).ravel(), axis=0))
            _append(cells.pens, pens[rows])
            _append(cells.turns, turns[rows])
        _append(self.sizes, sizes[is_face])
        _append(self.hidden_sides, hidden_sides[used & is_face[:, None]])


def _append(column: "array[Any]", values: NDArray[Any]) -> None:
    column.frombytes(values.astype(column.typecode, copy=False).ravel().view(np.uint8).data)


class Pen(NamedTuple):
    """Draws into a sketch."""

    sketch: Sketch
    number: int
    properties: Properties

    @property
    def budget(self) -> Budget:
        """That of the whole drawing."""
        return self.sketch.budget

    def but(self, **changes: Any) -> "Pen":
        """Return a pen with some fields of its `Properties` or its `Paint` changed."""
        paint = self.properties.paint._replace(**{name: changes.pop(name) for name in changes.keys() & Paint._fields})
        return self.sketch.pen(self.properties._replace(paint=paint, **changes))

    def polygon(self, corners: Sequence[Vec3], hidden_sides: Sequence[bool] = ()) -> None:
        """Add a face; or a segment, if there are only two corners."""
        if len(corners) < 3:
            return self.line(corners)
        self._add(self.sketch.polygons, [value for corner in corners for value in corner.xyz], 1)
        self.sketch.sizes.append(len(corners))
        self.sketch.hidden_sides.extend(hidden_sides or bytes(len(corners)))

    def triangles(self, corners: Floats) -> None:
        """Add (t, 3, 3) faces in one turn."""
        self._add(self.sketch.polygons, np.ravel(corners).tolist(), len(corners))
        self.sketch.sizes.extend([3] * len(corners))
        self.sketch.hidden_sides.frombytes(bytes(3 * len(corners)))

    def line(self, points: Iterable[Vec3]) -> None:
        """Add the segments from each point to the next."""
        ends = [value for start, end in pairwise(point.xyz for point in points) for value in start + end]
        self._add(self.sketch.segments, ends, len(ends) // 6)

    def segments(self, ends: Floats) -> None:
        """Add (s, 2, 3) segments in one turn."""
        self._add(self.sketch.segments, np.ravel(ends).tolist(), len(ends))

    def patch(self, points: Floats, faces: Ints) -> None:
        """Add (t, 3) faces between (n, 3) points in one turn."""
        box = np.array([points.min(axis=0), points.max(axis=0)])
        if not np.abs(box).max() < LARGEST:
            raise ValueError("a point is not finite")
        self.budget.take(len(points))
        self.sketch.patches.append(Patch(points, faces, box, self.number, self.sketch.next_turn()))

    def dot(self, point: Vec3) -> None:
        """Add a point."""
        self._add(self.sketch.dots, point.xyz, 1)

    def walls(self, points: Sequence[Vec3], sweep: Vec3) -> None:
        """Add the faces that a line leaves behind as it is swept along a vector."""
        for start, end in pairwise(points):
            if start != end:
                self.polygon([start, end, end + sweep, start + sweep])

    def prism(self, outline: Sequence[Vec3], sweep: Vec3) -> None:
        """Add the closed body that a face sweeps out."""
        self.polygon(outline[::-1])
        self.walls([*outline, outline[0]], sweep)
        self.polygon([corner + sweep for corner in outline])

    def _add(self, cells: Cells, coordinates: Sequence[float], count: int) -> None:
        self.budget.take(len(coordinates) // 3)
        cells.corners.extend(coordinates)
        cells.pens.extend([self.number] * count)
        cells.turns.extend([self.sketch.next_turn()] * count)
