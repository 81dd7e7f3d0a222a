"""Blocks as a world's objects: those of each layer, and a group for each insert, which shares its block's meshes."""

import math
from collections import Counter
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from engine3d import ANNOTATION, INVISIBLE, Attribute, Material, Mesh, T3DObject, TWorld
from engine3d.scene.material import HIGHEST_DRAW_ORDER
from engine3d_formats.dot_dxf.blocks import Block, Blocks
from engine3d_formats.dot_dxf.colors import INK, OPAQUE, PAPER, THINNEST, Paint, channels
from engine3d_formats.dot_dxf.dashes import Dashes, dashed, scaled
from engine3d_formats.dot_dxf.layers import Layer
from engine3d_formats.dot_dxf.parts import Part
from engine3d_formats.dot_dxf.placements import Placement
from engine3d_formats.dot_dxf.sketch import Properties, Role
from engine3d_formats.source import Source

_SMALLEST_DOT = 2.0  # pixels


class _Setting(NamedTuple):
    """What a block's contents take from the inserts that show them."""

    group: T3DObject | None
    layer: Layer
    paint: Paint = Paint()
    hidden: bool = False
    annotation: bool = False
    order: int = 0
    scale: float = 1.0

    def layer_for(self, own: Properties) -> Layer:
        return self.layer if own.layer.name == "0" else own.layer

    def paint_for(self, own: Properties) -> Paint:
        return own.paint.resolved(self.layer_for(own).paint, self.paint)

    def within(self, placement: Placement, group: T3DObject) -> "_Setting":
        """A frozen layer hides the whole block; one that is off, only what lies on layer 0 inside."""
        own, layer = placement.properties, self.layer_for(placement.properties)
        return _Setting(
            group=group,
            layer=layer,
            paint=self.paint_for(own),
            hidden=self.hidden or own.invisible or layer.frozen,
            annotation=self.annotation or own.annotation,
            order=self.order + placement.order,
            scale=self.scale * math.sqrt(abs(placement.scale[0] * placement.scale[1])),
        )


def add_objects(blocks: Blocks, world: TWorld, source: Source) -> None:
    """Add the model space to a world."""
    material, shaped, primitives = cache(_material), cache(partial(_shaped, blocks)), 0
    waiting: list[tuple[Block, _Setting]] = [(blocks.model_space, _Setting(None, blocks.layers["0"]))]
    for block, setting in waiting:
        for part in block.parts:
            own, paints = part.slots[0].properties, [setting.paint_for(slot.properties) for slot in part.slots]
            if not blocks.annotates:
                blocks.skipped.update(_unshown(part, paints))
                paints = [Paint(paint.color, paint.alpha) for paint in paints]
            mesh, layer = shaped(part, _dashes(part, paints, blocks.dash_scale / setting.scale)), setting.layer_for(own)
            source.check_limit("primitives", primitives := primitives + len(mesh.faces) + len(mesh.segments))
            attributes = ANNOTATION if own.annotation or setting.annotation else Attribute.NONE
            if setting.hidden or own.invisible or layer.off or layer.frozen:
                attributes |= INVISIBLE
            materials = [
                material(*paint[:3], slot.properties.role, slot.order and slot.order + setting.order, mesh.is_cloud)
                for slot, paint in zip(part.slots, paints, strict=True)
            ]
            world.add(mesh, name=layer.name, materials=materials, attributes=attributes, parent=setting.group)
        for placement in block.placements:
            inner, paint = blocks[placement], setting.paint_for(placement.properties)
            for position in placement.positions():
                group = world.add(
                    name=inner.name,
                    material=material(paint.color, paint.alpha),
                    position=position,
                    rotation=placement.rotation,
                    scale=placement.scale,
                    parent=setting.group,
                )
                waiting.append((inner, setting.within(placement, group)))


def _dashes(part: Part, paints: list[Paint], scale: float) -> tuple[Dashes, ...]:
    """Return those of each slot, in the block's units: an insert does not scale them. Alike sizes share a mesh."""
    if not (len(part.mesh.segments) and any(paint.dashes for paint in paints)):
        return ()
    pairs = zip(part.slots, paints, strict=True)
    return tuple(scaled(paint.dashes, slot.properties.dash_scale * float(f"{scale:.6g}")) for slot, paint in pairs)


def _shaped(blocks: Blocks, part: Part, dashes: tuple[Dashes, ...]) -> Mesh:
    return dashed(part, dashes, blocks.budget, blocks.skipped) if dashes else part.mesh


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
