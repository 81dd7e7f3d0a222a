"""A drawing's blocks, each read once: its meshes, and the blocks that it inserts."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from ezdxf.document import Drawing
from ezdxf.entities.acis import Body
from ezdxf.entities.dxfentity import DXFEntity
from ezdxf.entities.insert import Insert
from ezdxf.entities.polyline import Polyline
from ezdxf.layouts.blocklayout import BlockLayout
from ezdxf.lldxf.const import LINEWEIGHT_BYLAYER
from ezdxf.math import NULLVEC, Vec3

from engine3d import FormatError, Mesh
from engine3d.maths import quaternions
from engine3d.maths.arrays import Floats
from engine3d.scene.mesh import LARGEST
from engine3d_formats.dot_dxf import curves, surfaces
from engine3d_formats.dot_dxf.acis import draw_body
from engine3d_formats.dot_dxf.budget import Budget
from engine3d_formats.dot_dxf.colors import Layer, Layers, Paint, decoded, paint_of
from engine3d_formats.dot_dxf.planes import plane_of
from engine3d_formats.dot_dxf.sketch import Pen, Sketch
from engine3d_formats.limits import memory_for
from engine3d_formats.source import Source

_MOST_PAINTS = 1 << 16  # as many materials as one mesh can use
_THINNEST = 25  # hundredths of a millimetre: up to this weight, AutoCAD too shows a line one pixel wide
_STROKED = {"LINE", "LWPOLYLINE", "POLYLINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "HELIX", "INSERT"}
_Skipped = str | Iterable[str] | None
# Each draws with the pen, and returns what it skipped, if anything.
_DRAW: dict[str, Callable[[Any, Pen], _Skipped]] = {
    "3DFACE": surfaces.draw_3dface,
    "MESH": surfaces.draw_mesh,
    "SOLID": surfaces.draw_solid,
    "TRACE": surfaces.draw_solid,
    "LINE": curves.draw_line,
    "LWPOLYLINE": curves.draw_lwpolyline,
    "ARC": curves.draw_arc,
    "CIRCLE": curves.draw_circle,
    "ELLIPSE": curves.draw_ellipse,
    "SPLINE": curves.draw_spline,
    "HELIX": curves.draw_spline,
}


@dataclass(frozen=True, eq=False)
class Part:
    """The mesh that a block has on one layer, with a paint for each material slot."""

    mesh: Mesh
    layer: Layer
    paints: list[Paint]
    invisible: bool


class Placement:
    """An INSERT: a block put in one place, or in each cell of a grid."""

    def __init__(self, insert: Insert, block: BlockLayout, layer: Layer) -> None:
        fields, plane = insert.dxf, plane_of(insert)
        self.block, self.layer, self.paint, self.invisible = (
            block,
            layer,
            paint_of(vars(fields)),
            bool(fields.invisible),
        )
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
        self.count: int = self._columns * (max(fields.row_count, 1) if fields.row_spacing else 1)

    def positions(self) -> Iterator[Floats]:
        """Yield where the block's origin goes in each cell. The grid turns with the block, but is not scaled."""
        for cell in range(self.count):
            yield self._origin + self._axes[:, :2] @ np.multiply(divmod(cell, self._columns)[::-1], self._spacing)


class Block:
    """What a block or the model space holds. What it cannot draw is counted in `blocks.skipped`."""

    def __init__(self, name: str, entities: Iterable[DXFEntity], blocks: "Blocks") -> None:
        self.name, self._layers, self._budget = name, blocks.layers, blocks.budget
        self.placements: list[Placement] = []
        self._pens: dict[tuple[Any, ...], Pen] = {}
        self._open: dict[tuple[Layer, bool], Sketch] = {}
        self._sketches: list[Sketch] = []
        for entity in entities:
            try:
                left_out = self._add(entity) or ()
                for what in [left_out] if isinstance(left_out, str) else left_out:
                    blocks.skipped[what] += 1
                for what in self._unshown_looks(entity):
                    blocks.skipped[what] += 1
            except FormatError:
                raise
            except Exception:  # ezdxf loads values unchecked, so a bad one fails only when used
                blocks.skipped[f"damaged {entity.dxftype()[:60]}"] += 1
        self.parts: list[Part] = []
        for sketch in self._sketches:
            mesh = sketch.mesh(name or sketch.layer.name, blocks.skipped)
            if len(mesh.faces) or len(mesh.segments):
                self.parts.append(Part(mesh, sketch.layer, sketch.paints, sketch.invisible))
        del self._pens, self._open, self._sketches

    def _add(self, entity: DXFEntity) -> _Skipped:
        fields = vars(entity.dxf)
        if draw := _DRAW.get(entity.DXFTYPE):
            return draw(entity, self._pen(fields))
        if isinstance(entity, Body):
            return draw_body(entity, self._pen(fields))
        if isinstance(entity, Insert):
            return self._insert(entity)
        if not isinstance(entity, Polyline):
            return entity.dxftype()[:60]
        if entity.is_poly_face_mesh:
            if self._layers[entity.dxf.layer].frozen:  # that hides its faces on other layers too
                return surfaces.draw_polyface(entity, lambda look: self._pen(look | {"invisible": 1}))
            return surfaces.draw_polyface(entity, self._pen)
        if entity.is_polygon_mesh:
            surfaces.draw_polygon_mesh(entity, self._pen(fields))
            return None
        return curves.draw_polyline(entity, self._pen(fields))

    def _insert(self, insert: Insert) -> Iterator[str]:
        yield from ("ATTRIB" for _ in insert.attribs)
        block = insert.block() if insert.dxf.name else None
        if block is None:
            yield "INSERT of an undefined block"
        elif block.block is not None and block.block.is_xref and not len(block):
            yield "INSERT of another file"
        else:
            self.placements.append(Placement(insert, block, self._layers[insert.dxf.layer]))
            if insert.has_extension_dict and "ACAD_FILTER" in insert.get_extension_dict():
                yield "clipping of INSERT"

    def _unshown_looks(self, entity: DXFEntity) -> Iterator[str]:
        """Yield what an entity, or its layer, asks for beyond a colour. An insert hands these on to its block."""
        fields = vars(entity.dxf)
        if fields.get("material_handle", "0") != "0":
            yield "materials"
        if entity.DXFTYPE in _STROKED:
            layer, linetype = self._layers[fields.get("layer", "0")], fields.get("linetype", "BYLAYER")
            if layer.dashed if linetype.upper() == "BYLAYER" else self._layers.is_dashed(linetype):
                yield "dashes"
            weight = fields.get("lineweight", LINEWEIGHT_BYLAYER)
            if (layer.weight if weight == LINEWEIGHT_BYLAYER else weight) > _THINNEST:
                yield "line weights"

    def _pen(self, fields: dict[str, Any]) -> Pen:
        get = fields.get
        look = (get("layer", "0"), get("invisible"), get("color"), get("true_color"), get("transparency"))
        if look not in self._pens:
            place = (self._layers[look[0]], bool(look[1]))
            if place not in self._open or len(self._open[place].paints) == _MOST_PAINTS:
                self._open[place] = Sketch(*place)
                self._sketches.append(self._open[place])
            sketch = self._open[place]
            self._pens[look] = Pen(sketch, len(sketch.paints), self._budget)
            sketch.paints.append(paint_of(fields))
        return self._pens[look]


class Blocks:
    """The model space and every block that it reaches, checked against the limits before anything is multiplied."""

    def __init__(self, drawing: Drawing, source: Source, skipped: Counter[str], budget: Budget) -> None:
        self.layers, self._source, self.skipped, self.budget = Layers(drawing), source, skipped, budget
        self.model_space = Block("", drawing.modelspace(), self)
        self._blocks: dict[BlockLayout, Block] = {}
        self._sizes: dict[Block, tuple[int, int, int]] = {}
        way_down = [(self.model_space, iter(self.model_space.placements))]
        while way_down:  # not recursive, since blocks may nest deeper than Python's stack
            source.check_limit("nesting", len(way_down) - 1)
            block, remaining = way_down[-1]
            if (placement := next(remaining, None)) is None:
                self._measure(block)
                way_down.pop()
            elif placement.block not in self._blocks:
                inner = Block(decoded(placement.block.name), placement.block, self)
                self._blocks[placement.block] = inner
                way_down.append((inner, iter(inner.placements)))
            elif self[placement] not in self._sizes:
                raise source.error("contains itself", f"block {self[placement].name!r}")

    def __getitem__(self, placement: Placement) -> Block:
        return self._blocks[placement.block]

    def _measure(self, block: Block) -> None:
        """Drop a block's placements of empty blocks, and check what the rest would expand to."""
        block.placements = [placement for placement in block.placements if self._sizes[self[placement]][0]]
        objects, depth = len(block.parts), 0
        primitives = sum(len(part.mesh.faces) + len(part.mesh.segments) for part in block.parts)
        for placement in block.placements:
            inner_objects, inner_primitives, inner_depth = self._sizes[self[placement]]
            objects += placement.count * (inner_objects + 1)
            primitives += placement.count * inner_primitives
            depth = max(depth, inner_depth + 1)
        self._sizes[block] = objects, primitives, depth
        for limit, amount in zip(("objects", "primitives", "nesting"), self._sizes[block], strict=True):
            self._source.check_limit(limit, amount)
        self._source.check_limit("memory", memory_for(objects=objects))
