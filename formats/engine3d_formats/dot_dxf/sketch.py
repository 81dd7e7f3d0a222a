"""Faces and lines gathered entity by entity, until they become a mesh."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from ezdxf.math import Vec3

from engine3d import Mesh
from engine3d.maths.arrays import Ints
from engine3d.maths.welding import distinct_rows
from engine3d_formats.dot_dxf.colors import Layer, Paint
from engine3d_formats.polygons import triangulate


class Sketch:
    """What one block draws on one layer. Its `paints` become the material slots."""

    def __init__(self, layer: Layer, invisible: bool) -> None:
        self.layer, self.invisible = layer, invisible
        self.paints: list[Paint] = []
        self.corners: list[float] = []
        self.sizes: list[int] = []
        self.polygon_slots: list[int] = []
        self.ends: list[float] = []
        self.segment_slots: list[int] = []

    def mesh(self, name: str) -> Mesh:
        """Return the mesh, with equal points welded and without the faces that this collapses."""
        corners = np.array(self.corners).reshape(-1, 3)
        points = np.concatenate([corners, np.array(self.ends).reshape(-1, 3)])
        if not np.isfinite(points).all():
            raise ValueError("a coordinate is not a finite number")
        distinct, place = distinct_rows(points)
        triangles, polygons = triangulate(corners, np.array(self.sizes, np.intp))
        faces = place[triangles]
        sound = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
        return Mesh(
            points[distinct],
            faces[sound],
            segments=place[len(corners) :].reshape(-1, 2),
            face_materials=self._slots(np.array(self.polygon_slots, np.intp)[polygons[sound]]),
            segment_materials=self._slots(np.array(self.segment_slots, np.intp)),
            name=name,
        )

    def _slots(self, slots: Ints) -> Ints | None:
        return slots if len(self.paints) > 1 else None


class Pen(NamedTuple):
    """Draws into a sketch with one of its paints."""

    sketch: Sketch
    slot: int

    def polygon(self, corners: Sequence[Vec3]) -> None:
        """Add a face; or a segment, if there are only two corners."""
        if len(corners) < 3:
            return self.line(corners)
        sketch = self.sketch
        for corner in corners:
            sketch.corners += corner.xyz
        sketch.sizes.append(len(corners))
        sketch.polygon_slots.append(self.slot)

    def line(self, points: Iterable[Vec3]) -> None:
        """Add the segments from each point to the next."""
        for start, end in pairwise(point.xyz for point in points):
            self.sketch.ends += start + end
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
