"""A shape's faces, one at a time."""

from functools import cached_property
from typing import Any

from engine3d.jit.lanes import Lanes
from engine3d.jit.memory import Span, Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.paths.vectors import multiplied, unit
from engine3d.pipeline.projecting import corner_indices


def vertices_of(shape: Struct, face: Lanes) -> list[Lanes]:
    """Return a face's three vertices."""
    return [vertex for (vertex,) in corner_indices(shape, [face.as_index() if face.kind.width < 64 else face])]


def triples_at(attribute: Span, vertices: list[Lanes]) -> list[Vector]:
    """Read an attribute of three numbers at some vertices."""
    return [attribute.vector(3 * vertex) for vertex in vertices]


class Face:
    """The face that a `SPOT` is on."""

    def __init__(self, job: Struct, spot: Struct) -> None:
        self.instance = job.scene.instances[spot.instance.as_index()]
        self.shape, self.flags = self.instance.shape, self.instance.flags
        self.vertices = vertices_of(self.shape, spot.face)
        self.weights = 1 - spot.second - spot.third, spot.second, spot.third

    def blend(self, values: list[Any]) -> Any:
        """Return the value at the spot, given those at the corners."""
        return values[0] * self.weights[0] + values[1] * self.weights[1] + values[2] * self.weights[2]

    def column(self, attribute: Span, size: int, part: int) -> list[Lanes]:
        """Read one number of an attribute at each corner."""
        return [attribute[size * vertex + part] for vertex in self.vertices]

    @cached_property
    def points(self) -> list[Vector]:
        """Its corners, in its shape's space."""
        return triples_at(self.shape.vertices.position, self.vertices)

    @cached_property
    def normals(self) -> list[Vector]:
        """Those of its corners, in its shape's space."""
        return triples_at(self.shape.vertices.normal, self.vertices)

    def edges(self) -> tuple[Vector, Vector]:
        """Return the steps in the world from its first corner to the other two."""
        a, b, c = self.points
        return self.offset_in_world(b - a), self.offset_in_world(c - a)

    def normal(self) -> Vector:
        """Return the mesh's own unit normal at the spot, in the world."""
        return unit(self.normal_in_world(self.blend(self.normals)))

    def offset_in_world(self, offset: Vector) -> Vector:
        """Take a step within its shape to the world."""
        return multiplied(self.instance.world_from_shape, offset)

    def normal_in_world(self, normal: Vector) -> Vector:
        """Turn a normal of its shape to the world's axes. Its length is not kept."""
        return multiplied(self.instance.tree_from_world, normal, transposed=True)
