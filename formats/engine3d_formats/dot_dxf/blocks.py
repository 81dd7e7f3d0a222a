"""A drawing's blocks, each read once: its meshes, and the blocks that it inserts."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from ezdxf import reorder
from ezdxf.document import Drawing
from ezdxf.entities.dxfentity import DXFEntity
from ezdxf.layouts.base import BaseLayout
from ezdxf.layouts.blocklayout import BlockLayout

from engine3d.maths.arrays import Floats, Ints, box_around
from engine3d_formats.dot_dxf.budget import Budget
from engine3d_formats.dot_dxf.entities import Drafter
from engine3d_formats.dot_dxf.layers import Layers, decoded
from engine3d_formats.dot_dxf.parts import Part, Primitives, parts_of, primitives_of
from engine3d_formats.dot_dxf.patches import diagonals_of, parts_of_patches
from engine3d_formats.dot_dxf.placements import Placement
from engine3d_formats.dot_dxf.sketch import Properties, Sketch
from engine3d_formats.dot_dxf.stacking import Items, items_of, stacked
from engine3d_formats.limits import memory_for
from engine3d_formats.source import Source


class Block:
    """What a block or the model space holds. It is whole once those that it inserts are, and `finish` is called."""

    def __init__(self, name: str, layout: BaseLayout, blocks: "Blocks") -> None:
        self.name, self._blocks = name, blocks
        self._sketch = Sketch(blocks.budget, blocks.annotates, blocks.dash_scale)
        drafter = Drafter(self._sketch, blocks.layers, blocks.skipped)
        drafter.draw(_in_draw_order(layout) if blocks.annotates else layout)
        self.placements = drafter.placements
        self.parts: list[Part] = []
        self.objects = self.primitives = self.depth = 0
        """What it expands to, with all that it inserts."""
        self._height, self._has_fills = 0, False
        self._box: Floats = np.zeros((2, 3))

    def finish(self) -> None:
        """Drop the placements of empty blocks, settle the draw order, and make the meshes."""
        blocks, pens = self._blocks, list(self._sketch.pens)
        self.placements = [placement for placement in self.placements if blocks[placement].objects]
        primitives, orders = primitives_of(self._sketch, blocks.skipped), np.zeros(self._sketch.turn + 1, int)
        patches = self._sketch.patches
        del self._sketch
        if blocks.annotates and pens:
            self._stack([*primitives, diagonals_of(patches)], pens, orders)
        parts = *parts_of(self.name, pens, primitives, orders), *parts_of_patches(self.name, pens, patches, orders)
        self.parts = _by_layer(parts)
        self.objects, self.primitives = len(self.parts), sum(len(each.pens) for each in primitives)
        self.primitives += sum(len(patch.faces) for patch in patches)
        for placement in self.placements:
            inner = blocks[placement]
            self.objects += placement.count * (inner.objects + 1)
            self.primitives += placement.count * inner.primitives
            self.depth = max(self.depth, inner.depth + 1)

    def _stack(self, primitives: list[Primitives], pens: list[Properties], orders: Ints) -> None:
        """Fill in the order of each turn, and of each placement."""
        tables = [items_of(each, pens) for each in primitives]
        if inserts := [self._item(each) for each in self.placements if self._blocks[each]._height]:
            tables.append(Items._make(map(np.array, zip(*inserts, strict=True))))
        items = Items._make(map(np.concatenate, zip(*tables, strict=True)))
        if len(items.turns):
            orders[items.turns] = stacked(items)
            self._height = int((orders[items.turns] + items.heights).max()) - 1
            self._has_fills, self._box = bool(items.covers.any()), box_around(items.boxes.reshape(-1, 3))
        for placement in self.placements:
            placement.order = max(int(orders[placement.turn]) - 1, 0)

    def _item(self, placement: Placement) -> tuple[int, Floats, bool, int, int]:
        inner = self._blocks[placement]
        return placement.turn, placement.box(inner._box), inner._has_fills, -placement.turn, inner._height


def _by_layer(parts: Iterable[Part]) -> list[Part]:
    """A layer's geometry comes before its annotations, so that it is what the layer's name finds."""
    layers = defaultdict(list)
    for part in parts:
        layers[part.slots[0].properties.layer].append(part)
    return [
        part for own in layers.values() for part in sorted(own, key=lambda part: part.slots[0].properties.annotation)
    ]


def _in_draw_order(layout: BaseLayout) -> Iterable[DXFEntity]:
    """That is the file's order, unless a table gives some entities other handles to be sorted by."""
    table = dict(layout.get_redraw_order())
    return reorder.ascending(layout, table) if table else layout


class Blocks:
    """The model space and every block that it reaches, checked against the limits before anything is multiplied."""

    def __init__(self, drawing: Drawing, source: Source, skipped: Counter[str], budget: Budget) -> None:
        self.layers, self.skipped, self.budget, self.annotates = Layers(drawing), skipped, budget, source.annotations
        self.dash_scale: float = drawing.header.get("$LTSCALE", 1.0)
        self.model_space = Block("", drawing.modelspace(), self)
        self._blocks: dict[BlockLayout, Block] = {}
        way_down = {self.model_space: iter(self.model_space.placements)}
        while way_down:  # not recursive, since blocks may nest deeper than Python's stack
            source.check_limit("nesting", len(way_down) - 1)
            block = next(reversed(way_down))
            if (placement := next(way_down[block], None)) is None:
                del way_down[block]
                block.finish()
                for limit, amount in ("objects", block.objects), ("primitives", block.primitives):
                    source.check_limit(limit, amount)
                source.check_limit("nesting", block.depth)
                source.check_limit("memory", memory_for(objects=block.objects))
            elif placement.block not in self._blocks:
                inner = self._blocks[placement.block] = Block(decoded(placement.block.name), placement.block, self)
                way_down[inner] = iter(inner.placements)
            elif self[placement] in way_down:
                raise source.error("contains itself", f"block {self[placement].name!r}")

    def __getitem__(self, placement: Placement) -> Block:
        return self._blocks[placement.block]
