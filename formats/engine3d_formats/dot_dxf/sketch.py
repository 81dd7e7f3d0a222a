"""Faces and lines gathered entity by entity, until they become a mesh."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from ezdxf.math import Vec3

from engine3d import Mesh
from engine3d.maths.arrays import Ints
from engine3d.maths.welding import distinct_rows
from engine3d.scene.mesh import LARGEST
from engine3d_formats.dot_dxf.budget import Budget
from engine3d_formats.dot_dxf.colors import Layer, Paint
from engine3d_formats.polygons import triangulate


class Sketch:
    """What one block draws on one layer. Its `paints` become the material slots."""

    def __init__(self, layer: Layer, invisible: bool) -> None:
        self.layer, self.invisible = layer, invisible
        self.paints: list[Paint] = []
        self.corners, self.sizes, self.polygon_slots = array("d"), array("q"), array("q")
        self.ends, self.segment_slots = array("d"), array("q")

    def mesh(self, name: str, skipped: Counter[str]) -> Mesh:
        """Return the mesh, with equal points welded. Faces that this collapses are counted, as is all that is NaN."""
        corners, ends = np.reshape(self.corners, (-1, 3)), np.reshape(self.ends, (-1, 2, 3))
        sizes = np.array(self.sizes, np.intp)
        polygon_of = np.repeat(np.arange(len(sizes)), sizes)
        finite = np.bincount(polygon_of, ~(np.abs(corners) < LARGEST).all(axis=1), len(sizes)) == 0
        finite_ends = (np.abs(ends) < LARGEST).all(axis=(1, 2))
        corners = corners[finite[polygon_of]]
        points = np.concatenate([corners, ends[finite_ends].reshape(-1, 3)])
        distinct, place = distinct_rows(points)
        triangles, polygons = triangulate(corners, sizes[finite])
        faces = place[triangles]
        sound = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
        skipped["faces and lines whose coordinates are not finite"] += int((~finite).sum() + (~finite_ends).sum())
        skipped["faces of no size"] += int(finite.sum()) - len(np.unique(polygons[sound]))
        return Mesh(
            points[distinct],
            faces[sound],
            segments=place[len(corners) :].reshape(-1, 2),
            face_materials=self._slots(np.array(self.polygon_slots, np.intp)[finite][polygons[sound]]),
            segment_materials=self._slots(np.array(self.segment_slots, np.intp)[finite_ends]),
            name=name,
        )

    def _slots(self, slots: Ints) -> Ints | None:
        return slots if len(self.paints) > 1 else None


class Pen(NamedTuple):
    """Draws into a sketch with one of its paints."""

    sketch: Sketch
    slot: int
    budget: Budget

    def polygon(self, corners: Sequence[Vec3]) -> None:
        """Add a face; or a segment, if there are only two corners."""
        if len(corners) < 3:
            return self.line(corners)
        sketch = self.sketch
        self.budget.take(len(corners))
        sketch.corners.extend([value for corner in corners for value in corner.xyz])
        sketch.sizes.append(len(corners))
        sketch.polygon_slots.append(self.slot)

    def line(self, points: Iterable[Vec3]) -> None:
        """Add the segments from each point to the next."""
        coordinates = [point.xyz for point in points]
        self.budget.take(2 * len(coordinates[1:]))
        for start, end in pairwise(coordinates):
            self.sketch.ends.extend(start + end)
            self.sketch.segment_slots.append(self.slot)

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
