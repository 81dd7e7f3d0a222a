"""Blocks as a world's objects: those of each layer, and a group for each insert, which shares its block's meshes."""

import math
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from engine3d import ANNOTATION, Attribute, Material, Mesh, T3DObject, TWorld
from engine3d.scene.material import HIGHEST_DRAW_ORDER
from engine3d_formats.dot_dxf.blocks import Block, Blocks
from engine3d_formats.dot_dxf.clipping import Window
from engine3d_formats.dot_dxf.colors import INK, OPAQUE, PAPER, THINNEST, Paint, channels
from engine3d_formats.dot_dxf.dashes import Dashes, dashed, scaled
from engine3d_formats.dot_dxf.layers import Layer
from engine3d_formats.dot_dxf.parts import Part
from engine3d_formats.dot_dxf.placements import Placement
from engine3d_formats.dot_dxf.sketch import Properties, Role
from engine3d_formats.source import Source

_SMALLEST_DOT = 2.0  # pixels
_CORNERS_LIKE_A_MESH = 70  # so many take as much memory as an empty one


class _Setting(NamedTuple):
    """What a block's contents take from the inserts that show them."""

    group: T3DObject | None
    layer: Layer
    paint: Paint = Paint()
    hidden: bool = False
    annotation: bool = False
    order: int = 0
    scale: float = 1.0
    windows: tuple[Window, ...] = ()

    def layer_for(self, own: Properties) -> Layer:
        return self.layer if own.layer.name == "0" else own.layer

    def paint_for(self, own: Properties) -> Paint:
        return own.paint.resolved(self.layer_for(own).paint, self.paint)

    def within(self, placement: Placement, group: T3DObject) -> "_Setting":
        """A frozen layer hides the whole block; one that is off, only what lies on layer 0 inside."""
        own, layer = placement.properties, self.layer_for(placement.properties)
        windows = [window.seen_from(group.local_matrix()) for window in self.windows]
        return _Setting(
            group=group,
            layer=layer,
            paint=self.paint_for(own),
            hidden=self.hidden or own.invisible or layer.frozen,
            annotation=self.annotation or own.annotation,
            order=self.order + placement.order,
            scale=self.scale * math.sqrt(abs(placement.scale[0] * placement.scale[1])),
            windows=(*windows, placement.window) if placement.window else tuple(windows),
        )


def add_objects(blocks: Blocks, world: TWorld, source: Source) -> None:
    """Add the model space to a world."""
    maker, primitives = _Maker(blocks), 0
    waiting: list[tuple[Block, _Setting]] = [(blocks.model_space, _Setting(None, blocks.layers["0"]))]
    for block, setting in waiting:
        for part in block.parts:
            obj = maker.object_for(part, setting)
            if obj.mesh is not None and len(obj.mesh.points):
                source.check_limit(
                    "primitives", primitives := primitives + len(obj.mesh.faces) + len(obj.mesh.segments)
                )
                world.add(obj)
        for placement in block.placements:
            inner, paint = blocks[placement], setting.paint_for(placement.properties)
            for position in placement.positions():
                group = world.add(
                    name=inner.name,
                    material=maker.material(paint.color, paint.alpha),
                    position=position,
                    rotation=placement.rotation,
                    scale=placement.scale,
                    parent=setting.group,
                )
                waiting.append((inner, setting.within(placement, group)))


class _Maker:
    """Makes objects, which share their materials, and their meshes unless they are dashed or clipped otherwise."""

    def __init__(self, blocks: Blocks) -> None:
        self._blocks, self.material = blocks, cache(_material)
        self._meshes: dict[object, Mesh] = {}

    def object_for(self, part: Part, setting: _Setting) -> T3DObject:
        """Return a part as an insert shows it."""
        own, paints = part.slots[0].properties, [setting.paint_for(slot.properties) for slot in part.slots]
        if not self._blocks.annotates:
            self._blocks.skipped.update(_unshown(part, paints))
            paints = [Paint(paint.color, paint.alpha) for paint in paints]
        layer, is_cloud = setting.layer_for(own), part.mesh.is_cloud
        return T3DObject(
            self._mesh(part, _dashes(part, paints, self._blocks.dash_scale / setting.scale), setting.windows),
            name=layer.name,
            materials=[
                self.material(*paint[:3], slot.properties.role, slot.order and slot.order + setting.order, is_cloud)
                for slot, paint in zip(part.slots, paints, strict=True)
            ],
            attributes=ANNOTATION if own.annotation or setting.annotation else Attribute.NONE,
            hidden=setting.hidden or own.invisible or layer.off or layer.frozen or None,
            parent=setting.group,
        )

    def _mesh(self, part: Part, dashes: tuple[Dashes, ...], windows: tuple[Window, ...]) -> Mesh:
        if not (dashes or windows):
            return part.mesh
        if (key := (part, dashes, windows)) not in self._meshes:
            budget = self._blocks.budget
            budget.take(len(part.mesh.points) + _CORNERS_LIKE_A_MESH)
            mesh = self._mesh(part, dashes, ()) if windows else dashed(part, dashes, budget, self._blocks.skipped)
            for window in windows:
                if budget.grants_clipping(len(window.outline), len(mesh.points)):
                    mesh = window.clipped(mesh)
                else:
                    self._blocks.skipped["clipping too much for the limit on memory (drawn whole)"] += 1
            self._meshes[key] = mesh
        return self._meshes[key]


def _dashes(part: Part, paints: list[Paint], scale: float) -> tuple[Dashes, ...]:
    """Return those of each slot, in the block's units: an insert does not scale them."""
    if not (len(part.mesh.segments) and any(paint.dashes for paint in paints)):
        return ()
    pairs = zip(part.slots, paints, strict=True)
    return tuple(scaled(paint.dashes, slot.properties.dash_scale * scale) for slot, paint in pairs)


def _unshown(part: Part, paints: list[Paint]) -> Counter[str]:
    """Count the lines that are drawn thin and solid, although their paints say otherwise."""
    firsts, slots = np.diff(part.segment_turns, prepend=-1) != 0, part.mesh.segment_materials
    counts = [firsts.sum()] if slots is None else np.bincount(slots[firsts], minlength=len(paints))
    unshown = Counter[str]()
    for paint, count in zip(paints, map(int, counts), strict=True):
        unshown.update({"dashes": count * bool(paint.dashes), "line weights": count * (paint.weight > THINNEST)})
    return unshown


def _material(
    color: int, alpha: int, weight: int = THINNEST, role: Role = Role.SURFACE, order: int = 0, is_cloud: bool = False
) -> Material:
    ground_color = {INK: "ink", PAPER: "paper"}.get(color)
    return Material(
        ground_color or channels(color) / 255,
        opacity=alpha / OPAQUE,
        name=(ground_color or f"color_{color:06x}") + ("" if alpha == OPAQUE else f"{alpha:02x}"),
        line_width=weight / THINNEST,
        point_size=max(weight / THINNEST, _SMALLEST_DOT) if is_cloud else None,
        unlit=role is not Role.SURFACE,
        draw_order=min(order, HIGHEST_DRAW_ORDER),
    )
