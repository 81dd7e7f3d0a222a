"""Creases and outlines: chosen eight at a time, and drawn as lines with round ends that are hidden by their spines.

A line's whole width shows wherever its centre line, the *spine*, is not behind the plane of the face at a sample. So it
needs next to no bias, and does not come through thin walls.
"""

from collections.abc import Iterator
from typing import NamedTuple

from engine3d.jit.control import Scalar, continue_if, loop, repeat_while, set_bits, when
from engine3d.jit.functions import clamp, cross, dot, lowest_bit, maximum, minimum, sqrt, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lane_numbers, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline.blocks import Block, lane_x, lane_y
from engine3d.pipeline.layout import OUTLINES
from engine3d.pipeline.layout.tile import ID_MASK, OPAQUE_LAYER
from engine3d.pipeline.projecting import clip_matrix, evaluate, gather_attribute, rescaled
from engine3d.pipeline.raster.face_ids import Face, cluster_at, first_face_id
from engine3d.pipeline.raster.lines import clip_segment, depth_bias, line_radius, on_screen
from engine3d.pipeline.raster.rounding import sample_width, tolerance

_EDGE_ON = 1e-5  # the sine below which rounding decides which side of a face is seen
# These are in radii of the line.
_REACH = 128  # a face that is further from it in depth is plainly before or behind it
_BIAS = 0.15
_NUDGE = 0.6  # so a crease whose faces both fall away behind a wall, by over asin(_BIAS / _NUDGE), is hidden by it


class _Line(NamedTuple):
    """An edge in a tile. Its vectors are of x and y in samples, and inverse depth."""

    start: Vector
    along: Vector
    radius: Lanes
    is_outline: Lanes
    nudges: list[Vector]
    """A short step into each of its faces."""


def draw_edges(context: Struct, tile: Struct) -> None:
    """The kernel that draws the cluster in hand, of creases or outlines."""
    cluster, first_id = cluster_at(context, tile.entry), first_face_id(tile, tile.entry)
    surface = context.draws[cluster.draw].surface
    radius, is_outline = line_radius(tile, surface), surface.primitive == OUTLINES
    for index in _chosen(context, tile, cluster, radius.to(FLOAT), is_outline):
        edge = Face(context, cluster, index)
        ends = Scalar((edge.exact_corner(tile, 0), edge.exact_corner(tile, 1)))
        continue_if(~clip_segment(context.lens, ends, radius))
        start, end = map(on_screen, ends.value)
        nudges = [_nudge(tile, edge, wing, start, end - start, radius, is_outline) for wing in (2, 3)]
        line = _Line(_single(start), _single(end - start), radius.to(FLOAT), is_outline, nudges)
        _draw(context, tile, line, first_id + index, depth_bias(context.lens, surface))


def _chosen(context: Struct, tile: Struct, cluster: Struct, radius: Lanes, is_outline: Lanes) -> Iterator[Lanes]:
    """Loop over the edges that may touch the tile. Of outlines, take those with both faces on one side, as seen."""
    shape, placement = context.draws[cluster.draw].shape, context.bins.placements[cluster.draw]
    corners, matrix = shape.corners.after(4 * cluster.first_face.as_index()), clip_matrix(placement)
    for first in loop(0, cluster.face_count, WIDTH):
        edges = [minimum(first + lane, cluster.face_count - 1) for lane in range(WIDTH)]
        a, b, *wings = (
            Vector(
                *gather_attribute(shape, "position", [cluster.first_vertex + corners[4 * k + corner] for k in edges])
            )
            for corner in range(4)
        )
        to_eye = placement.viewpoint.vector() - a * placement.viewpoint[3]
        across = cross(rescaled(b - a), rescaled(to_eye))
        one, other = (dot(across, rescaled(wing - a)) for wing in wings)
        turns = (one * other > 0) | (minimum(abs(one), abs(other)) < _EDGE_ON)
        wanted = (lane_numbers() < cluster.face_count - first) & (turns | ~is_outline)
        continue_if(~wanted.any())
        for row, low, size in ((matrix.x, tile.left, tile.width), (matrix.y, tile.top, tile.height)):
            for plane in (row + matrix.w * (radius + 2 - low), matrix.w * (radius + 2 + low + size) + row * -1):
                wanted &= (maximum(plane(a), plane(b)) >= 0) | (cluster.unclipped == 0)
        for lane in set_bits(wanted.as_bits()):
            yield first + lane


def _nudge(tile: Struct, edge: Face, wing: int, start: Vector, along: Vector, radius: Lanes, whole: Lanes) -> Vector:
    """Return a step square to an edge into one of its faces: a short one, or else as far as the `whole` line covers."""
    x, y, w, z = edge.exact_corner(tile, wing)
    in_samples = Vector(1.0, 1.0, 1 / sample_width(tile, start.z))
    step, along = (Vector(x, y, z) - start * w) * in_samples, along * in_samples  # w times the step, on the screen
    step -= along * (dot(step, along) / dot(along, along))
    sideways = abs(step.x * along.y - step.y * along.x) / sqrt(along.x * along.x + along.y * along.y)
    shrink = where(whole, maximum(sideways / radius, abs(w)), sqrt(dot(step, step)) / (_NUDGE * radius))
    return _single(step / in_samples * (1 / shrink))


def _single(vector: Vector) -> Vector:
    return Vector(*(part.to(FLOAT) for part in vector))


def _draw(context: Struct, tile: Struct, line: _Line, face_id: Lanes, bias: tuple[Lanes, Lanes]) -> None:
    (start, along, radius, *_), layer = line, tile.layers[OPAQUE_LAYER]
    rival, plane = Scalar(lanes(0, INT)), Scalar((lanes(0.0),) * 5)
    for block in _blocks_along(tile, line):
        x, y = lane_x() + block.left - start.x, lane_y() + block.top - start.y
        share = clamp((x * along.x + y * along.y) * (1 / (along.x * along.x + along.y * along.y)))
        x, y, inverse_depth = x - along.x * share, y - along.y * share, start.z + along.z * share
        inside = x * x + y * y <= radius * radius
        continue_if(~inside.any())
        before, rivals = block.load(layer.inverse_depth), block.load(layer.face_ids)
        # As any line is, it is stored as nearer than it is.
        on_face, stored = rivals > ID_MASK, inverse_depth * bias[0] + bias[1]
        is_close = abs(inverse_depth - before) < _REACH * radius * sample_width(tile, inverse_depth)
        waiting = Scalar((inside & on_face & is_close).as_bits())
        won = Scalar((inside & ~(on_face & is_close) & (where(on_face, inverse_depth, stored) > before)).as_bits())
        for _ in repeat_while(lambda: waiting.value != 0):  # noqa: B023
            with when((face := rivals.lane(lowest_bit(waiting.value))) != rival.value):
                rival.value, plane.value = face, _against(tile, line, Face.by_id(context, tile, face))
            lead, change, slope_x, slope_y, allowance = plane.value
            # A curved surface rises ever less steeply from its outline, so the plane of a face there passes above it.
            bulge = where(line.is_outline, 2 * maximum(slope_x * x + slope_y * y, 0.0), 0.0)
            its_samples = (rivals == face).as_bits() & waiting.value
            won.value |= its_samples & (lead + change * share + allowance + bulge >= 0).as_bits()
            waiting.value ^= its_samples
        wins = won.value >> lane_numbers() & 1 != 0
        block.store(layer.inverse_depth, maximum(stored, where(on_face, before * bias[0] + bias[1], before)), mask=wins)
        block.store(layer.face_ids, face_id, mask=wins)


def _blocks_along(tile: Struct, line: _Line) -> Iterator[Block]:
    """Loop over the blocks that a line may touch, two rows at a time."""
    start, along, radius, *_ = line

    def samples(one: Lanes, other: Lanes, size: Lanes) -> tuple[Lanes, Lanes]:
        low, high = minimum(one, other) - radius, maximum(one, other) + radius
        return clamp(low, 0.0, size.to(FLOAT)).to(INT), clamp(high + 1, 0.0, size.to(FLOAT)).to(INT)

    top, bottom = samples(start.y, start.y + along.y, tile.height)
    for y in loop(top & ~1, bottom, 2):
        shares = ((y + offset - start.y) / along.y for offset in (-radius - 0.01, radius + 1.01))
        left, right = samples(*(start.x + along.x * clamp(share) for share in shares), tile.width)
        tile.work += 2 * (right - left)
        for x in loop(left & ~3, right, 4):
            yield Block(x, y)


def _against(tile: Struct, line: _Line, face: Face) -> tuple[Lanes, ...]:
    """Return a spine's lead over a face's plane and its change along the line, the plane's slopes, and an allowance."""
    start, plane = line.start, face.depth_plane(tile)
    lead, (slope_x, slope_y, _) = (start.z - evaluate(plane, start.x, start.y)).to(FLOAT), _single(plane)
    change, *rises = (step.z - slope_x * step.x - slope_y * step.y for step in (line.along, *line.nudges))
    rise, slope = maximum(*rises), abs(slope_x) + abs(slope_y)
    nearest = maximum(start.z, start.z + line.along.z)
    allowance = _BIAS * line.radius * maximum(sample_width(tile, start.z), slope) + tolerance(tile, nearest, slope)
    return lead, change, slope_x, slope_y, allowance + where(line.is_outline, maximum(rise, 0.0), minimum(rise, 0.0))
