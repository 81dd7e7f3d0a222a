"""Stage 5: the kernel that shades a tile's see-through fragments, a layer at a time, and blends them front to back."""

from engine3d.jit.calls import call
from engine3d.jit.control import Scalar, break_if, loop, otherwise, when
from engine3d.jit.functions import clamp, maximum, where
from engine3d.jit.lanes import Lanes
from engine3d.jit.memory import Struct
from engine3d.pipeline.blocks import Block, all_blocks, all_samples, clear
from engine3d.pipeline.cancelling import cancelled
from engine3d.pipeline.layout.tile import BLENDED_LAYER, OPAQUE_LAYER, PLANE
from engine3d.pipeline.raster import a_buffer
from engine3d.pipeline.shade.dispatch import shade_layer

_TOO_FAINT = 1 / 1024  # so little gets through that further layers could not change a pixel


def blend_fragments(context: Struct, tile: Struct) -> None:
    """Blend what the A-buffer holds behind what is blended already. If it had to drop any, ask for another round."""
    buffer, height = tile.a_buffer, Scalar(0)
    with when(tile.has_blended == 0):
        tile.has_blended = 1
        clear(tile, tile.blended_color, 0.0, 3)
        clear(tile, tile.transmittance, 1.0)
    for block in all_blocks(tile):
        stack = a_buffer.stack_of(block)
        height.value = maximum(height.value, buffer.heights[stack])
        with when(buffer.heights[stack] > 1):
            a_buffer.sort_with_ties(tile, stack)

    for level in loop(0, height.value):
        break_if(cancelled(context, tile) | ~_take_layer(context, tile, level))
        shade_layer(context, tile, BLENDED_LAYER)
        with when(context.multisampling.find != 0):
            call(context.multisampling.spread, context, tile)
        _blend_under(tile)

    with when(buffer.has_bounds != 0):
        for block in all_blocks(tile):
            buffer.again |= a_buffer.next_round(tile, a_buffer.stack_of(block), _is_open(context, tile, block))


def _is_open(context: Struct, tile: Struct, block: Block) -> Lanes:
    """Tell at which samples a further layer could still change an output."""
    shows: Lanes = (context.wants_color != 0) & (block.load(tile.transmittance) > _TOO_FAINT)
    counts: Lanes = (context.wants_geometry != 0) & (block.load(tile.geometry_settled) == 0)
    return shows | counts


def _take_layer(context: Struct, tile: Struct, level: Lanes) -> Lanes:
    """Make a visibility buffer of one level of the stacks, and tell whether anything in it is seen."""
    layer, any_seen = tile.layers[BLENDED_LAYER], Scalar(False)
    for block in all_blocks(tile):
        stack = a_buffer.stack_of(block)
        with when(level < tile.a_buffer.heights[stack]):
            fragments = a_buffer.Fragments.load(a_buffer.record_at(tile, stack, level))
            # The soft edge of a cut-out was pushed before all that could hide it had been drawn.
            lead = fragments.inverse_depth - block.load(tile.layers[OPAQUE_LAYER].inverse_depth)
            seen = (lead >= -fragments.tolerance) & _is_open(context, tile, block)
            block.store(layer.face_ids, where(seen, fragments.face_id, 0))
            block.store(layer.inverse_depth, fragments.inverse_depth)
            any_seen.value |= seen.any()
        with otherwise():
            block.store(layer.face_ids, 0)
    result: Lanes = any_seen.value
    return result


def _blend_under(tile: Struct) -> None:
    """Porter and Duff's "under": put the layer just shaded behind those before it."""
    layer = tile.layers[BLENDED_LAYER]
    for index in all_samples(tile):
        transmittance = tile.transmittance.load(index)
        # A layer that is too faint is here only for the G-buffer, and the colours must not hang on whether that is.
        alpha = where((layer.face_ids.load(index) != 0) & (transmittance > _TOO_FAINT), layer.alpha.load(index), 0.0)
        for place in (index + plane * PLANE for plane in range(3)):
            color = clamp(layer.color.load(place)) * (alpha * transmittance)
            tile.blended_color.store(place, tile.blended_color.load(place) + color)
        tile.transmittance.store(index, transmittance * (1 - alpha))
