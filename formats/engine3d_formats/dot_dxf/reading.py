"""A drawing as a world: an object for each layer, and a group for each insert, which shares its block's meshes."""

from functools import cache
from typing import NamedTuple

from ezdxf.document import Drawing
from ezdxf.lldxf.const import DXF12

from engine3d import INVISIBLE, Attribute, Material, T3DObject, TWorld
from engine3d_formats.dot_dxf.blocks import Block, Blocks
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
    drawing = open_drawing(source)
    with refusing(source):
        blocks = Blocks(drawing, source)
        world = TWorld(name=source.path.stem, unit=_unit(drawing))
        _place_all(blocks, world)
        on_paper = [entity for sheet in drawing.layouts if sheet.is_any_paperspace for entity in sheet]
        blocks.skipped.update("entities in paper space" for entity in on_paper if entity.dxftype() != "VIEWPORT")
    if blocks.skipped and not world.objects:
        found = ", ".join(f"{kind} ({count})" for kind, count in blocks.skipped.most_common())
        raise source.error(f"holds no faces or lines that can be read, only {found}")
    for kind, count in blocks.skipped.most_common():
        source.report.count("skipped", kind, count)
    if not world.objects:
        source.report.note("the model space is empty")
    return world


def _unit(drawing: Drawing) -> float | None:
    # R12 has no such variable, and for a file without a header ezdxf makes one up.
    return METRES.get(drawing.header.get("$INSUNITS", 0)) if drawing.dxfversion > DXF12 else None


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
