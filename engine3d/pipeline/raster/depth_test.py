"""The depth test, and the rules for what it cannot tell apart: coincident surfaces, and a line on a face.

The rules go by nothing that changes with the view but the side that is seen, so there is no z-fighting.
"""

import math

from engine3d.jit.calls import subroutine
from engine3d.jit.control import Scalar, Variable, continue_if, repeat_while, when
from engine3d.jit.functions import clamp, dot, lowest_bit, maximum, minimum, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lane_numbers, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.blocks import Block, lane_x, lane_y
from engine3d.pipeline.layout import CUT_OUT, SUBPIXELS
from engine3d.pipeline.layout.tile import ID_MASK, OPAQUE_LAYER, SIDE_SHIFT
from engine3d.pipeline.projecting import Interpolator
from engine3d.pipeline.raster.face_ids import Face
from engine3d.pipeline.raster.rounding import sample_width
from engine3d.pipeline.raster.strips import Covered, Strip

_PARALLEL = 0.998  # the squared cosine of 2.5°, which leaves room for the rounding of small faces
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
        write(tile, strip, depth_test(context, tile, strip, covered, lines=lines, see_through=False))


def write(tile: Struct, strip: Strip, passed: Covered) -> None:
    """Put samples that passed the depth test into the visibility buffer."""
    (block, mask, inverse_depth), layer = passed, tile.layers[OPAQUE_LAYER]
    block.store(layer.inverse_depth, inverse_depth, mask=mask)
    block.store(layer.face_ids, strip.face_id, mask=mask)


def depth_test(
    context: Struct, tile: Struct, strip: Strip, covered: Covered, *, lines: bool, see_through: bool
) -> Covered:
    """Return the samples of the stored strip that show, brought forward to any surface that they lie on.

    With `lines`, the strip may be a line over faces. What is `see_through` wins every tie, so that it can be a decal.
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
    with when(doubtful != 0):
        nearer = (lead > 0).as_bits()
        bits = _settle(context, tile, block.left, block.top, doubtful, nearer, lines=lines, see_through=see_through)
        settled = bits >> lane_numbers() & 1 != 0
        surface = where(on_face, before * tile.depth_bias[0] + tile.depth_bias[1], before) if lines else before
        wins.value |= settled
        shown.value = where(settled, maximum(inverse_depth, surface), inverse_depth)
    return block, wins.value, shown.value


@subroutine
def _settle(
    context: Struct,
    tile: Struct,
    left: Lanes,
    top: Lanes,
    doubtful: Lanes,
    nearer: Lanes,
    *,
    lines: bool,
    see_through: bool,
) -> Lanes:
    """Return a bit for each of a block's `doubtful` samples that the stored strip wins, taking one rival at a time."""
    block, won, waiting = Block(left, top), Scalar(0), Scalar(doubtful)
    rivals = block.load(tile.layers[OPAQUE_LAYER].face_ids)
    for _ in repeat_while(lambda: waiting.value != 0):
        rival = rivals.lane(lowest_bit(waiting.value))
        its_samples = (rivals == rival).as_bits() & waiting.value
        waiting.value ^= its_samples
        if lines:
            with when(is_line_on_face := (tile.handedness == 0) & (rival > ID_MASK)):
                won.value |= its_samples & _line_clears(tile, block, Face.by_id(context, tile, rival)).as_bits()
            continue_if(is_line_on_face)
        if see_through:
            won.value |= its_samples & where(rival == 0, nearer, -1)
        else:
            won.value |= its_samples & break_tie(context, tile, tile.strip.face_id, rival, nearer)
    result: Lanes = won.value
    return result


@subroutine
def break_tie(context: Struct, tile: Struct, face_id: Lanes, rival_id: Lanes, nearer: Lanes) -> Lanes:
    """Return a bit for each sample that a face wins from a rival at about its depth, given those where it is `nearer`.

    That stands if the two merely cross there, or if the rival is the far plane or the backdrop.
    """
    winners = Scalar(nearer)
    with when(rival_id != 0):
        face, rival = Face.by_id(context, tile, face_id), Face.by_id(context, tile, rival_id)
        with when(_are_parallel(face.normal(), rival.normal())):
            higher = lanes(False)
            for own, other in reversed(list(zip(_ranks(face, face_id), _ranks(rival, rival_id), strict=True))):
                higher = (own > other) | ((own == other) & higher)
            winners.value = where(higher, -1, 0)
    result: Lanes = winners.value
    return result


def _are_parallel(first: Vector, second: Vector) -> Lanes:
    """Lines, whose normals are 0, are parallel to everything."""
    return dot(first, second) ** 2 >= _PARALLEL * dot(first, first) * dot(second, second)


def _ranks(face: Face, face_id: Lanes) -> list[Lanes]:
    """Return what decides between coincident faces, the weightiest first."""
    is_decal, side = lanes(face.cluster.queue == CUT_OUT, face_id.kind), face_id >> SIDE_SHIFT
    return [is_decal, side, face.placement.priority, face.cluster.draw, face.shape.face_numbers[face.index]]


def _line_clears(tile: Struct, block: Block, face: Face) -> Lanes:
    """Tell at which samples the line in hand is on or before a face, going by the nearest point of its centre line.

    A line is level across its width, so on a sloping face one side of it sinks in, the deeper the lower the view.
    """
    plane = Interpolator([face.exact_corner(tile, corner) for corner in range(3)]).inverse_depth()
    slope_x, slope_y = plane.x.to(FLOAT), plane.y.to(FLOAT)

    start, along = tile.line.start.vector(), tile.line.end.vector() - tile.line.start.vector()
    x, y = lane_x() + block.left - start.x, lane_y() + block.top - start.y
    share = clamp((x * along.x + y * along.y) / (along.x * along.x + along.y * along.y))
    before, slope = block.load(tile.layers[OPAQUE_LAYER].inverse_depth), abs(slope_x) + abs(slope_y)
    under_centre = before + slope_x * (along.x * share - x) + slope_y * (along.y * share - y)
    clears = start.z + along.z * share + slope * (2 / SUBPIXELS) >= under_centre
    result: Lanes = clears & (slope < _STEEPEST * sample_width(tile, before))
    return result
