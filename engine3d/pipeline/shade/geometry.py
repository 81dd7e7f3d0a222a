"""The program that fills the G-buffer. It is the same for every mode."""

from functools import cache, partial

from engine3d.jit.compiler import load_kernel
from engine3d.jit.functions import dot, where
from engine3d.jit.lanes import FLOAT, INT, Lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector, parts_of
from engine3d.pipeline.blocks import Block
from engine3d.pipeline.layout.context import CONTEXT
from engine3d.pipeline.layout.scene import SURFACE
from engine3d.pipeline.layout.tile import OPAQUE_LAYER, TILE
from engine3d.pipeline.shade.stages import shaded_blocks


@cache
def geometry_program(has_sides: bool) -> int:
    """Return the address of the program for faces, or of that for segments and dots."""
    name = f"the depth, ids and normals of {'faces' if has_sides else 'lines'}"
    return load_kernel(name, lambda: (partial(_trace, has_sides), (CONTEXT, TILE, SURFACE)))


def _trace(has_sides: bool, context: Struct, tile: Struct, surface: Struct) -> None:
    """Layers come front to back, and the first that is there settles a sample: glass counts, but a hole does not."""
    for layer, block, mask, pixel, faces in shaded_blocks(context, tile, surface, has_sides):
        is_there = (block.load(layer.alpha) >= 0.5 * surface.opacity) & (surface.opacity > 0)
        settles = mask & (is_there | (tile.layer == OPAQUE_LAYER)) & (block.load(tile.geometry_settled) == 0)
        ids = pixel.at_face(lambda _: faces.draw.id.bits_as(FLOAT)).bits_as(INT)  # noqa: B023
        write_geometry(tile, block, settles, depth=pixel.depth, ids=ids, normals=pixel.normal)
        block.store(tile.geometry_settled, 1, mask=settles)


def write_geometry(tile: Struct, block: Block, mask: Lanes, *, depth: Lanes, ids: Lanes | int, normals: Vector) -> None:
    """Write the lanes of a block that are in `mask`."""
    normals = where(dot(normals, normals) < 2, normals, 0.0)  # what is squashed to nothing has NaN for a normal
    for name, value in {"depth": depth, "ids": ids, "normals": normals}.items():
        for plane, part in enumerate(parts_of(value)):
            block.store(getattr(tile.geometry, name), part, plane, mask=mask)
