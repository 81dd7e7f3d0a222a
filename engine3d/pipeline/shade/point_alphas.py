"""The program that brings in the alphas of a mesh's points. It runs after the mode's own, whatever that is."""

from engine3d.jit.memory import Struct
from engine3d.pipeline.sampling import masked
from engine3d.pipeline.shade.stages import shaded_blocks
from engine3d.pipeline.shade.variants import Variant


def apply_point_alphas(context: Struct, tile: Struct, surface: Struct, has_sides: bool) -> None:
    """Multiply the alpha of the layer in hand."""
    for layer, block, mask, pixel, _ in shaded_blocks(context, tile, surface, Variant(has_sides)):
        alpha = pixel.at_corners(lambda corner: corner.attribute("alpha", 1.0)[0])  # type: ignore[attr-defined]
        block.store(layer.alpha, block.load(layer.alpha) * masked(surface, alpha), mask=mask)
