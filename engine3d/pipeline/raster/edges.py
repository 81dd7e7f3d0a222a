"""Creases and outlines: chosen eight at a time, and drawn as lines with round ends that are hidden by their spines.

A line's whole width shows wherever its centre line, the *spine*, is not behind the plane of the face at a sample. So it
needs next to no bias, and does not come through thin walls.
"""

from collections.abc import Iterator
from typing import NamedTuple

from engine3d.jit.control import Scalar, continue_if, loop, set_bits, when
from engine3d.jit.functions import clamp, cross, dot, maximum, minimum, sqrt, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lane_numbers, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline.blocks import Block, lane_x, lane_y
from engine3d.pipeline.layout import OUTLINES
from engine3d.pipeline.layout.tile import ID_MASK, OPAQUE_LAYER
from engine3d.pipeline.projecting import ClipPoint, clip_matrix, evaluate, gather_attribute, rescaled
from engine3d.pipeline.raster.face_ids import Face, by_face, cluster_at, first_face_id
from engine3d.pipeline.raster.lines import clip_segment, depth_bias, line_radius, on_screen
from engine3d.pipeline.raster.rounding import sample_width, tolerance

_EDGE_ON = 1e-5  # the sine below which rounding decides which side of a face is seen
_REACH = 128  # radii of the line. A face that is further from it in depth is plainly before or behind it
_BIAS = 0.15  # radii
_BULGE = 2.0  # a sphere stands this many times its slope above its outline, for each step from that
_STEEP = 2.0  # the slope from which a face may be a curved surface's, near its outline
_FALLING = 0.45  # the sine of the angle at which an edge's face counts as leaving a wall, rather than lying along it


class _Wing(NamedTuple):
    """One of an edge's two faces."""

    way: Vector
    """From the edge into the face, square to the edge and as long as a sample is wide."""
    thickness: Lanes
    """How far the face comes towards the eye, if it is so nearly edge-on that the line covers it; else 0."""


class _Line(NamedTuple):
    """An edge in a tile. Its vectors are of x and y in samples, and inverse depth."""

    start: Vector
    along: Vector
    radius: Lanes
    is_outline: Lanes
    wings: list[_Wing]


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
        wings = [_wing(tile, edge.exact_corner(tile, corner), start, end - start, radius) for corner in (2, 3)]
        line = _Line(_single(start), _single(end - start), radius.to(FLOAT), is_outline, wings)
        _draw(context, tile, line, first_id + index, depth_bias(context.lens, surface))


def _chosen(context: Struct, tile: Struct, cluster: Struct, radius: Lanes, is_outline: Lanes) -> Iterator[Lanes]:
    """Loop over the edges that may touch the tile. Of outlines, take those with both faces on one side, as seen."""
    shape, placement = context.draws[cluster.draw].shape, context.bins.placements[cluster.draw]
    corners, matrix = shape.corners.after(4 * cluster.first_face.as_index()), clip_matrix(placement)
    for first in loop(0, cluster.face_count, WIDTH):
        edges = [corners.after(4 * minimum(first + lane, cluster.face_count - 1)) for lane in range(WIDTH)]
        vertices = ([cluster.first_vertex + edge[corner] for edge in edges] for corner in range(4))
        a, b, *wings = (Vector(*gather_attribute(shape, "position", each)) for each in vertices)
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


def _wing(tile: Struct, corner: ClipPoint, start: Vector, along: Vector, radius: Lanes) -> _Wing:
    step = Vector(corner.x, corner.y, corner.z) - start * corner.w  # times w, so it holds behind the eye too
    is_covered = abs(step.x * along.y - step.y * along.x) < radius * corner.w * sqrt(along.x**2 + along.y**2)
    stretch = Vector(1.0, 1.0, 1 / sample_width(tile, start.z) ** 2)  # squared, so that depth counts in samples
    way = step - along * (dot(step * stretch, along) / dot(along * stretch, along))
    height = sqrt(dot(way * stretch, way))
    thickness = height / corner.w / maximum(way.z * sqrt(stretch.z) / height, 1 / 3) * sample_width(tile, start.z)
    return _Wing(_single(way * (1 / height)), where(is_covered & (way.z > 0), thickness, 0.0).to(FLOAT))


def _single(vector: Vector) -> Vector:
    return Vector(*(part.to(FLOAT) for part in vector))


def _draw(context: Struct, tile: Struct, line: _Line, face_id: Lanes, bias: tuple[Lanes, Lanes]) -> None:
    (start, along, radius, *_), layer = line, tile.layers[OPAQUE_LAYER]
    rival, leads = Scalar(lanes(0, INT)), Scalar((lanes(0.0),) * 4)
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
        won = Scalar((inside & ~(on_face & is_close) & (where(on_face, inverse_depth, stored) > before)).as_bits())
        for face, _, its_samples in by_face(rivals, (inside & on_face & is_close).as_bits()):
            with when(face != rival.value):
                rival.value, leads.value = face, _lead(tile, line, Face.by_id(context, tile, face))
            lead, change, bulge_x, bulge_y = leads.value
            won.value |= its_samples & (lead + change * share + maximum(bulge_x * x + bulge_y * y, 0.0) >= 0).as_bits()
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
        above, below = (clamp((y + offset - start.y) / along.y) for offset in (-radius - 0.01, radius + 1.01))
        left, right = samples(start.x + along.x * above, start.x + along.x * below, tile.width)
        tile.work += 2 * (right - left)
        for x in loop(left & ~3, right, 4):
            yield Block(x, y)


def _lead(tile: Struct, line: _Line, face: Face) -> tuple[Lanes, ...]:
    """Return how far a spine's start counts as being before a face's plane, and how that changes up to its end.

    There follows what an outline gains for each sample beside it, along x and y.
    """
    start, along, plane = line.start, line.along, face.depth_plane(tile)
    lead, (slope_x, slope_y, _) = (start.z - evaluate(plane, start.x, start.y)).to(FLOAT), _single(plane)

    def rise(step: Vector) -> Lanes:
        return step.z - slope_x * step.x - slope_y * step.y

    width, slope = sample_width(tile, start.z), sqrt(slope_x * slope_x + slope_y * slope_y)
    tilt = sqrt(width * width + slope * slope)  # the change of inverse depth for a sample's width along the normal
    bias = _BIAS * line.radius * tilt + tolerance(tile, maximum(start.z, start.z + along.z), slope)
    # What only touches a wall from behind is hidden by it: with all its length, or with one end.
    change, length = rise(along), sqrt(along.x**2 + along.y**2 + (along.z / width) ** 2)
    ends_there = (abs(change) > _FALLING * tilt * length) & (lead + maximum(change, 0.0) < bias)
    is_behind = (ends_there | (maximum(*(rise(wing.way) for wing in line.wings)) < -_FALLING * tilt)) & ~line.is_outline
    # Near its outline, a curved surface has several faces under the line, and their planes pass before the spine.
    thickness = where(slope > _STEEP * width, maximum(*(wing.thickness for wing in line.wings)), 0.0)
    lead += where(is_behind, -bias, bias + thickness + line.radius * maximum(slope - _STEEP * width, 0.0))
    return lead, change, *where(line.is_outline, (_BULGE * slope_x, _BULGE * slope_y), (0.0, 0.0))
