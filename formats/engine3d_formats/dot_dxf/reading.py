"""A drawing as a world: an object for each layer, and a group for each insert, which shares its block's meshes."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from engine3d import INVISIBLE, Attribute, Material, T3DObject, TWorld
from engine3d_formats.dot_dxf.blocks import Block, Blocks
from engine3d_formats.dot_dxf.budget import Budget
from engine3d_formats.dot_dxf.colors import OPAQUE, Layer, Paint, channels
from engine3d_formats.dot_dxf.document import open_drawing
from engine3d_formats.dot_dxf.units import METRES
from engine3d_formats.guard import refusing
from engine3d_formats.source import Source


class _Setting(NamedTuple):
    """What a block's contents take from the insert that shows them."""

    group: T3DObject | None
    layer: Layer
    paint: Paint
    hidden: bool

    def layer_for(self, own: Layer) -> Layer:
        return self.layer if own.name == "0" else own


def read(source: Source) -> TWorld:
    """Read the model space of a DXF file."""
    skipped: Counter[str] = Counter()
    drawing = open_drawing(source, skipped, budget := Budget(source))
    with refusing(source):
        blocks = Blocks(drawing, source, skipped, budget)
        world = TWorld(name=source.path.stem, unit=METRES.get(drawing.header.get("$INSUNITS", 0)))
        _place_all(blocks, world)
        on_paper = [entity for sheet in drawing.blocks if sheet.is_any_paperspace for entity in sheet]
        skipped.update("entities in paper space" for entity in on_paper if entity.dxftype() != "VIEWPORT")
    skipped = +skipped  # without the counts of 0
    if skipped and not world.objects:
        found = ", ".join(f"{kind} ({count})" for kind, count in skipped.most_common())
        raise source.error(f"holds no faces or lines that can be read, only {found}")
    for kind, count in skipped.most_common():
        source.report.count("skipped", kind, count)
    if not world.objects:
        source.report.note("the model space is empty")
    return world


def _place_all(blocks: Blocks, world: TWorld) -> None:
    material = cache(_material)
    waiting: list[tuple[Block, _Setting]] = [(blocks.model_space, _Setting(None, blocks.layers["0"], Paint(), False))]
    for block, setting in waiting:
        for part in block.parts:
            layer = setting.layer_for(part.layer)
            hidden = setting.hidden or part.invisible or layer.off or layer.frozen
            world.add(
                part.mesh,
                name=layer.name,
                materials=[material(paint.resolved(layer.paint, setting.paint)) for paint in part.paints],
                attributes=INVISIBLE if hidden else Attribute.NONE,
                parent=setting.group,
            )
        for placement in block.placements:
            inner, layer = blocks[placement], setting.layer_for(placement.layer)
            paint = placement.paint.resolved(layer.paint, setting.paint)
            # A frozen layer hides the whole block; one that is off, only what lies on layer 0 inside.
            hidden = setting.hidden or placement.invisible or layer.frozen
            for position in placement.positions():
                group = world.add(
                    name=inner.name,
                    material=material(paint),
                    position=position,
                    rotation=placement.rotation,
                    scale=placement.scale,
                    parent=setting.group,
                )
                waiting.append((inner, _Setting(group, layer, paint, hidden)))


def _material(paint: Paint) -> Material:
    name = f"color_{paint.color:06x}" + ("" if paint.alpha == OPAQUE else f"{paint.alpha:02x}")
    return Material(channels(paint.color) / 255, opacity=paint.alpha / OPAQUE, name=name)
