"""Where an INSERT puts its block."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from ezdxf.entities.insert import Insert
from ezdxf.layouts.blocklayout import BlockLayout
from ezdxf.math import NULLVEC, Vec3

from engine3d.maths import quaternions
from engine3d.maths.arrays import Floats, box_around
from engine3d.scene.mesh import LARGEST
from engine3d_formats.dot_dxf.clipping import Window
from engine3d_formats.dot_dxf.colors import BY_BLOCK_FIELDS
from engine3d_formats.dot_dxf.planes import plane_of
from engine3d_formats.dot_dxf.sketch import Pen

_OF_THE_GRID = ("extrusion", "rotation", "row_count", "row_spacing", "column_count", "column_spacing")


class Placement:
    """A block put in one place, or in each cell of a grid."""

    def __init__(self, insert: Insert, block: BlockLayout, pen: Pen, window: Window | None) -> None:
        fields, plane = insert.dxf, plane_of(insert)
        self.block, self.properties, self.window, self.turn = block, pen.properties, window, pen.sketch.next_turn()
        self.order = 0
        """What is added to the draw orders in the block."""
        across = plane.to_wcs(Vec3.from_angle(math.radians(fields.rotation)))
        self._axes = np.array([across.xyz, plane.uz.cross(across).xyz, plane.uz.xyz]).T
        self.rotation = quaternions.from_matrix(self._axes)
        self.scale = (fields.xscale or 1.0, fields.yscale or 1.0, fields.zscale or 1.0)
        base = np.multiply(self.scale, block.base_point.xyz)
        self._origin = np.array(plane.to_wcs(fields.get("insert", NULLVEC)).xyz) - self._axes @ base
        self._spacing = (fields.column_spacing, fields.row_spacing)
        if not (np.abs([*self._origin, *self.rotation, *self.scale, *self._spacing]) < LARGEST).all():
            raise ValueError("its place is not finite")
        self._columns = max(fields.column_count, 1) if fields.column_spacing else 1
        self._rows = max(fields.row_count, 1) if fields.row_spacing else 1
        self.count: int = self._columns * self._rows

    def positions(self) -> Iterator[Floats]:
        """Yield where the block's origin goes in each cell."""
        for cell in range(self.count):
            yield self._position(*divmod(cell, self._columns))

    def box(self, inner: Floats) -> Floats:
        """Return the box round all cells, given that round the block."""
        corners = np.array(list(product(*inner.T))) * self.scale @ self._axes.T
        cells = np.array([self._position(*cell) for cell in product({0, self._rows - 1}, {0, self._columns - 1})])
        return box_around(corners) + box_around(cells)

    def _position(self, row: int, column: int) -> Floats:
        """The grid turns with the block, but is not scaled."""
        return np.asarray(self._origin + self._axes[:, :2] @ np.multiply((column, row), self._spacing))


def attributes_as_insert(grid: Insert) -> Insert:
    """Return an insert that repeats a grid's attributes in every cell. The file has those of the first."""
    drawing: Any = grid.doc
    block = drawing.blocks.new_anonymous_block()
    fields = {name: value for name, value in vars(grid.dxf).items() if name in _OF_THE_GRID}
    insert = Insert.new(dxfattribs=BY_BLOCK_FIELDS | fields | {"name": block.name}, doc=drawing)
    (block_from_world := insert.matrix44()).inverse()
    for attribute in grid.attribs:
        block.entity_space.add(attribute.copy().transform(block_from_world))
    return insert
