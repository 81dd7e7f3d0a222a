"""The room that a model takes up."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine3d import ANNOTATION, Material, TWorld
from engine3d.maths.arrays import Floats, box_around
from engine3d.maths.transforms import transform_points
from engine3d.views.framing import placed_over
from engine3d_tools.staging.flatness import FLAT, Sheet, sheet_of
from engine3d_tools.staging.parts import is_annotated_model

_LOW = 0.2  # thickness over length
_MOST_SAMPLES = 5
_POINTS_OF_A_MESH = 2000


class Shape(NamedTuple):
    """The corners of the box round a model without its annotations, and whether any of it is shiny metal."""

    low: Floats
    high: Floats
    gleams: bool
    sheet: Sheet | None
    """Its plane, if it is a drawing."""
    is_scene: bool = False
    """Whether it is seen from so near that its proportions say nothing."""

    @property
    def flat_axis(self) -> int | None:
        """The axis along which it has no thickness to speak of, as a drawing has."""
        if self.sheet is not None:
            return self.sheet.axis
        extent = self.high - self.low
        return next((axis for axis in (2, 1, 0) if extent[axis] < FLAT * extent.max() and not self.is_scene), None)

    @property
    def size(self) -> float:
        """Its greatest extent; for a drawing, in its plane."""
        return float(np.delete(self.high - self.low, [self.sheet.axis] if self.sheet else []).max())

    @property
    def is_low(self) -> bool:
        """Whether it is far wider than it is high, as terrain is, but not flat."""
        return self.flat_axis is None and self.steepness < _LOW and not self.is_scene

    @property
    def is_relief(self) -> bool:
        """Whether it needs a low light, as terrain does. A ring or a coin needs the full studio to mirror instead."""
        return self.is_low and not self.gleams

    @property
    def steepness(self) -> float:
        """Its height over its shorter side."""
        width, depth, height = (self.high - self.low).tolist()
        return height / min(width, depth) if width and depth else math.inf


def spread(frames: Sequence[float]) -> list[float]:
    """Return a few frames from all through `frames`."""
    count = min(len(frames), _MOST_SAMPLES)
    return [frames[(2 * index + 1) * len(frames) // (2 * count)] for index in range(count)]


def midway(frames: Sequence[float]) -> float:
    """Return the frame by which to judge what a world is."""
    return frames[len(frames) // 2]


def some_points(world: TWorld, frames: Sequence[float]) -> Floats:
    """Return some points of every mesh that may cast a shadow, at a few of `frames`."""
    placed = placed_over(world, spread(frames), annotations=False)
    some = (transform_points(matrix, points[:: len(points) // _POINTS_OF_A_MESH + 1]) for points, matrix in placed)
    return np.concatenate([np.empty((0, 3)), *some])


def box_through(world: TWorld, frames: list[float]) -> Floats | None:
    """Return the [lowest, highest] corner of all that shows at some frames, if anything does."""
    boxes = [box for frame in frames if (box := world.bounds(frame)) is not None]
    return box_around(np.concatenate(boxes)) if boxes else None


def shape_of(world: TWorld, frames: Sequence[float]) -> Shape:
    """Return the shape of a world over a few of `frames`."""
    low, high = np.zeros((2, 3)) if (box := box_through(world, spread(frames))) is None else box
    sheet = sheet_of(world, midway(frames), high - low)
    if sheet is None and is_annotated_model(world):
        placed = placed_over(world, spread(frames), annotations=False)
        if boxes := [box_around(transform_points(matrix, points)) for points, matrix in placed]:
            low, high = box_around(np.concatenate(boxes))
    materials = {material for obj in world.objects if not obj.hidden for material in obj.materials}
    return Shape(low, high, any(map(_gleams, materials)), sheet)


def _gleams(material: Material) -> bool:
    metallic, roughness = material.metal_and_roughness  # glTF's default material is metal too, but fully rough
    return metallic > 0.5 and (roughness < 0.7 or "metallic_roughness" in material.maps)


def lowest_level(world: TWorld, frames: Sequence[float]) -> float:
    """Return the height that nothing goes below at any of `frames`."""
    placed = placed_over(world, frames, annotations=not is_annotated_model(world))
    levels = ((points @ matrix[2, :3]).min() + matrix[2, 3] for points, matrix in placed)
    return float(min(levels, default=0))


def has_faces(world: TWorld) -> bool:
    """Tell whether a world shows any surface, rather than only lines, points and annotations."""
    with_faces = (obj for obj in world.objects if obj.mesh is not None and len(obj.mesh.faces) and not obj.hidden)
    return any(ANNOTATION not in obj.attributes for obj in with_faces)
