"""The skeleton of every shading program: a loop over one surface's visible faces, then one over its samples."""

from collections.abc import Iterator
from typing import NamedTuple

from engine3d.jit.control import continue_if, either, loop
from engine3d.jit.functions import where
from engine3d.jit.lanes import Lanes, from_lanes
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH, Gap, widened
from engine3d.pipeline.blocks import Block, blocks
from engine3d.pipeline.layout import SHADED_AT_ONCE
from engine3d.pipeline.shade.face_rows import FaceRows
from engine3d.pipeline.shade.pixel import Pixel
from engine3d.pipeline.shade.screen_point import rays_of
from engine3d.pipeline.shade.variants import Variant


class Shaded(NamedTuple):
    """A block of a layer in which a surface shows."""

    layer: Struct
    block: Block
    mask: Lanes
    """Which samples are the surface's."""
    pixel: Pixel
    faces: FaceRows


def shaded_blocks(context: Struct, tile: Struct, surface: Struct, variant: Variant) -> Iterator[Shaded]:
    """Loop over the blocks that show a surface. What the body reads of `pixel` is added to the face stage."""
    prologue = Gap()
    for index in loop(0, tile.run_count):
        run = tile.runs[index]
        for slot in loop(run.start, run.stop, WIDTH):
            faces = FaceRows(context, tile, surface, variant, prologue, run, slot)

    with widened(SHADED_AT_ONCE):
        layer, region, rays = tile.layers[tile.layer], tile.region, rays_of(context.lens, tile)
        for block in blocks(region.left, region.top, region.right, region.bottom, region.stride):
            slots = _slots(tile, layer, block)
            highest = slots.extreme("max")
            continue_if(highest <= 0)
            rows = where(slots > 0, slots, highest)  # other surfaces' lanes tag along with one of this one's faces
            pixel = Pixel(faces, rays, layer, block, rows * faces.stride.value, (rows == highest).all(), slots > 0)
            yield Shaded(layer, block, slots > 0, pixel, faces)
    faces.finish()


def _slots(tile: Struct, layer: Struct, block: Block) -> Lanes:
    """Return the slot of each sample's face. Only those of the surface in hand are above 0."""
    face_ids = block.load(layer.face_ids)
    slots: Lanes = either(
        (face_ids == face_ids.lane(0)).all(),
        lambda: tile.slots[face_ids.lane(0).as_index()],
        lambda: from_lanes([tile.slots[face_id.as_index()] for face_id in block.each(layer.face_ids)]),
    )
    return slots
