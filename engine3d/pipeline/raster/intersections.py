"""Lines where two surfaces cut through each other, though neither mesh has an edge there.

The faces are rasterised a second time, after all the others. Where one lies just behind the face that is seen, it is
cut by that face's plane, and the samples beside the cut are inked. Each of the two so draws one side of the line.
"""

import math

from engine3d.jit.control import Scalar, continue_if, when
from engine3d.jit.functions import clamp, dot, sqrt, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lane_numbers, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.blocks import lane_x, lane_y
from engine3d.pipeline.layout.tile import ID_MASK, OPAQUE_LAYER
from engine3d.pipeline.projecting import ClipPoint
from engine3d.pipeline.raster.face_ids import Face, by_face
from engine3d.pipeline.raster.lines import clip_segment, line_radius, on_screen
from engine3d.pipeline.raster.rounding import sample_width, tolerance
from engine3d.pipeline.raster.strips import Strip

_REACH = 32  # radii of the line. A face that is further behind another is plainly hidden
_PARALLEL = math.cos(math.radians(10))
_LEAST_PROTRUSION = 0.1  # radii
_OVERLAP = 3  # radii, by which a cut runs on, for the samples of its face that lie beside the next face's cut
_NO_CUT = (math.inf, math.inf, 1.0, 0.0)


def draw_intersections(context: Struct, tile: Struct) -> None:
    """The fragment kernel for faces in the LINES queue. It leaves the depths as they are."""
    strip, layer = Strip.load(tile), tile.layers[OPAQUE_LAYER]
    own = Face.by_id(context, tile, strip.face_id)
    radius = line_radius(tile, own.draw.surface).to(FLOAT)
    rival, cut = Scalar(lanes(0, INT)), Scalar(tuple(map(lanes, _NO_CUT)))
    for block, inside, inverse_depth in strip.scan():
        gap, rivals = block.load(layer.inverse_depth) - inverse_depth, block.load(layer.face_ids)
        is_close = inside & (rivals > ID_MASK) & (gap < _REACH * radius * sample_width(tile, inverse_depth))
        continue_if(~is_close.any())
        won = Scalar(0)
        for face, lane, its_samples in by_face(rivals, is_close.as_bits()):
            with when(face != rival.value):
                seen, rival.value, cut.value = Face.by_id(context, tile, face), face, _NO_CUT
                is_namesake = (seen.draw.object == own.draw.object) & (seen.index == own.index)
                with when(~is_namesake | (gap.lane(lane) > strip.tolerance)):  # mostly a face meets only itself
                    cut.value = _cut(context, tile, strip, (own, seen), radius, inverse_depth.lane(lane))
            start_x, start_y, along_x, along_y = cut.value
            continue_if(start_x == math.inf)
            x, y = lane_x() + block.left - start_x, lane_y() + block.top - start_y
            share = clamp((x * along_x + y * along_y) / (along_x**2 + along_y**2))
            won.value |= its_samples & ((x - along_x * share) ** 2 + (y - along_y * share) ** 2 <= radius**2).as_bits()
        block.store(layer.face_ids, strip.face_id, mask=won.value >> lane_numbers() & 1 != 0)


def _cut(
    context: Struct, tile: Struct, strip: Strip, faces: tuple[Face, Face], radius: Lanes, inverse_depth: Lanes
) -> tuple[Lanes, ...]:
    """Return the x and y where one face starts to cross the plane of another, and the step to where it ends.

    A face that only touches another from behind, as a rib does a lid, has no cut: some corner must come through.
    """
    own, plane = faces[0], faces[1].depth_plane(tile)
    width, corners = sample_width(tile, inverse_depth), [own.exact_corner(tile, corner) for corner in range(3)]
    normal = Vector(plane.x.to(FLOAT) / width, plane.y.to(FLOAT) / width, 1.0)
    own_normal = Vector(strip.inverse_depth.step_x / width, strip.inverse_depth.step_y / width, 1.0)
    tilt, own_tilt = (sqrt(dot(each, each)) for each in (normal, own_normal))
    least = _LEAST_PROTRUSION * radius * tilt * width + tolerance(tile, inverse_depth, tilt * width)
    heights = [z - dot(plane, Vector(x, y, w)) for x, y, w, z in corners]  # times w, so they hold behind the eye too
    first, second, third = (height > least * abs(corner.w) for height, corner in zip(heights, corners, strict=True))

    def crossing(start: int, end: int) -> ClipPoint:
        share = clamp(heights[start] / (heights[start] - heights[end]))
        return ClipPoint(*(a + (b - a) * share for a, b in zip(corners[start], corners[end], strict=True)))

    cut, are_parallel = Scalar(tuple(map(lanes, _NO_CUT))), abs(dot(normal, own_normal)) > _PARALLEL * tilt * own_tilt
    with when(((first ^ second) | (first ^ third)) & ~are_parallel):
        opposite = crossing(1, 2)
        ends = Scalar((where(first ^ second, crossing(0, 1), opposite), where(first ^ third, crossing(0, 2), opposite)))
        with when(clip_segment(context.lens, ends, radius)):
            start, end = map(on_screen, ends.value)
            along = end - start
            overlap = along * (_OVERLAP * radius / sqrt(along.x**2 + along.y**2))
            start, along = start - overlap, along + overlap * 2
            cut.value = tuple(part.to(FLOAT) for part in (start.x, start.y, along.x, along.y))
    result: tuple[Lanes, ...] = cut.value
    return result
