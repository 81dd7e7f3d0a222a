"""The depth test: a fast path for clear winners, and a slow one for ties and for a line on a face."""

import math

from engine3d.jit.calls import subroutine
from engine3d.jit.control import Scalar, Variable, continue_if, when
from engine3d.jit.functions import clamp, maximum, minimum, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lane_numbers
from engine3d.jit.memory import Struct
from engine3d.pipeline.blocks import Block, lane_x, lane_y
from engine3d.pipeline.layout import SUBPIXELS
from engine3d.pipeline.layout.tile import ID_MASK, OPAQUE_LAYER
from engine3d.pipeline.raster.face_ids import Face, by_face
from engine3d.pipeline.raster.rounding import sample_width
from engine3d.pipeline.raster.stacking import stacked
from engine3d.pipeline.raster.strips import Covered, Strip
from engine3d.pipeline.raster.ties import break_tie

_STEEPEST = 512  # sample widths of depth to a sample; a steeper face is edge-on, and has no plane to speak of


def draw_opaque(context: Struct, tile: Struct, strip: Strip) -> None:
    """Write the samples where a strip is plainly the nearest. Only if any is too close to call is it scanned again."""
    layer, closest = tile.layers[OPAQUE_LAYER], Variable(math.inf)
    for block, inside, inverse_depth in strip.scan():
        before = block.load(layer.inverse_depth)
        lead = where(inside, inverse_depth, -math.inf) - before
        closest.value = minimum(abs(lead), closest.value)
        block.store(layer.inverse_depth, where(lead > strip.tolerance, inverse_depth, before))
        block.store(layer.face_ids, strip.face_id, mask=lead > strip.tolerance)
    with when((closest.value <= strip.tolerance).any(), rare=True):
        strip.store(tile)
        draw_contested(context, tile, lines=False)


@subroutine
def draw_contested(context: Struct, tile: Struct, *, lines: bool) -> None:
    """Scan the tile's stored strip with the whole depth test."""
    strip = Strip.load(tile)
    for block, inside, inverse_depth in strip.scan():
        undecided = inside & (block.load(tile.layers[OPAQUE_LAYER].face_ids) != strip.face_id)
        continue_if(~undecided.any())
        covered = block, undecided, inverse_depth
        write(tile, strip, depth_test(context, tile, strip, covered, lines=lines))


def write(tile: Struct, strip: Strip, passed: Covered) -> None:
    """Put samples that passed the depth test into the visibility buffer."""
    (block, mask, inverse_depth), layer = passed, tile.layers[OPAQUE_LAYER]
    block.store(layer.inverse_depth, inverse_depth, mask=mask)
    block.store(layer.face_ids, strip.face_id, mask=mask)


def depth_test(context: Struct, tile: Struct, strip: Strip, covered: Covered, *, lines: bool) -> Covered:
    """Return the samples of the stored strip that show, brought forward to any surface that they lie on.

    With `lines`, the strip may be a line over faces.
    """
    (block, inside, inverse_depth), layer = covered, tile.layers[OPAQUE_LAYER]
    before, on_face = block.load(layer.inverse_depth), block.load(layer.face_ids) > ID_MASK
    lead, reach = inverse_depth - before, Variable(strip.tolerance)
    wins, shown = Variable(inside & (lead > strip.tolerance)), Variable(inverse_depth)
    if lines:
        with when(tile.handedness == 0):  # a line sinks into a face by no more than its width times the face's slope
            relief = abs(before - before.lane(0)).bits_as(INT).extreme("max").bits_as(FLOAT)
            reach.value = strip.tolerance + where(on_face, relief * (4 * tile.line.radius), 0.0)
    doubtful = (inside & ~wins.value & (lead >= -reach.value)).as_bits()

    def lay_on_surface(settled: Lanes) -> None:
        surface = where(on_face, before * tile.depth_bias[0] + tile.depth_bias[1], before) if lines else before
        wins.value |= settled
        shown.value = where(settled, maximum(inverse_depth, surface), shown.value)

    with when(doubtful != 0):
        nearer = (lead > 0).as_bits()
        bits = _settle(context, tile, block.left, block.top, doubtful, nearer, lines=lines)
        lay_on_surface(bits >> lane_numbers() & 1 != 0)
    if lines:
        with when(tile.stacking.kernel != 0, rare=True):
            on_top, beneath = stacked(context, tile, block, strip.face_id, inside)
            wins.value &= ~beneath
            lay_on_surface(on_top)
    return block, wins.value, shown.value


@subroutine
def _settle(
    context: Struct, tile: Struct, left: Lanes, top: Lanes, doubtful: Lanes, nearer: Lanes, *, lines: bool
) -> Lanes:
    """Return a bit for each of a block's `doubtful` samples that the stored strip wins, taking one rival at a time."""
    block, won = Block(left, top), Scalar(0)
    for rival, lane, its_samples in by_face(block.load(tile.layers[OPAQUE_LAYER].face_ids), doubtful):
        if lines:
            with when(is_line_on_face := (tile.handedness == 0) & (rival > ID_MASK)):
                won.value |= its_samples & _line_clears(tile, block, Face.by_id(context, tile, rival)).as_bits()
            continue_if(is_line_on_face)
        x, y = left + (lane & 3), top + (lane >> 2)
        won.value |= its_samples & break_tie(context, tile, tile.strip.face_id, rival, x, y, nearer)
    result: Lanes = won.value
    return result


def _line_clears(tile: Struct, block: Block, face: Face) -> Lanes:
    """Tell at which samples the line in hand is on or before a face, going by the nearest point of its centre line.

    A line is level across its width, so on a sloping face one side of it sinks in, the deeper the lower the view.
    """
    plane = face.depth_plane(tile)
    slope_x, slope_y = plane.x.to(FLOAT), plane.y.to(FLOAT)

    start, along = tile.line.start.vector(), tile.line.end.vector() - tile.line.start.vector()
    x, y = lane_x() + block.left - start.x, lane_y() + block.top - start.y
    share = clamp((x * along.x + y * along.y) / (along.x * along.x + along.y * along.y))
    before, slope = block.load(tile.layers[OPAQUE_LAYER].inverse_depth), abs(slope_x) + abs(slope_y)
    under_centre = before + slope_x * (along.x * share - x) + slope_y * (along.y * share - y)
    clears = start.z + along.z * share + slope * (2 / SUBPIXELS) >= under_centre
    result: Lanes = clears & (slope < _STEEPEST * sample_width(tile, before))
    return result
