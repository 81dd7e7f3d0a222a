"""The program that fills the G-buffer. It is the same for every mode."""

from typing import Any

from engine3d.jit.functions import dot, where
from engine3d.jit.lanes import FLOAT, INT, Lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import parts_of
from engine3d.pipeline.blocks import Block
from engine3d.pipeline.layout.tile import OPAQUE_LAYER
from engine3d.pipeline.shade.stages import shaded_blocks
from engine3d.pipeline.shade.variants import Variant


def fill_geometry(context: Struct, tile: Struct, surface: Struct, has_sides: bool, with_normals: bool) -> None:
    """Layers come front to back, and the first that is there settles a sample: glass counts, but a hole does not."""
    variant = Variant(has_sides, has_balls=False if has_sides else None)
    for layer, block, mask, pixel, faces in shaded_blocks(context, tile, surface, variant):
        is_there = ((block.load(layer.alpha) >= 0.5 * surface.opacity) | (surface.refracts != 0)) & (
            surface.opacity > 0
        )
        settles = mask & (is_there | (tile.layer == OPAQUE_LAYER)) & (block.load(tile.geometry_settled) == 0)
        ids = pixel.at_face(lambda _: faces.draw.id.bits_as(FLOAT)).bits_as(INT)  # noqa: B023
        write_geometry(
            tile, block, settles, depth=pixel.depth, ids=ids, **{"normals": pixel.normal} if with_normals else {}
        )
        block.store(tile.geometry_settled, block.load(layer.face_ids), mask=settles)


def write_geometry(tile: Struct, block: Block, mask: Lanes, **values: Any) -> None:
    """Write the lanes of a block that are in `mask`, for some of the `GEOMETRY_OUTPUTS`."""
    if (normals := values.get("normals")) is not None:  # what is squashed to nothing has NaN for a normal
        values["normals"] = where(dot(normals, normals) < 2, normals, 0.0)
    for name, value in values.items():
        for plane, part in enumerate(parts_of(value)):
            block.store(getattr(tile.geometry, name), part, plane, mask=mask)
