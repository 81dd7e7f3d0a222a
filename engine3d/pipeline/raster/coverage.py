"""Which samples solid faces cover, as a bit for each. With no depths to test, eight faces are scanned side by side."""

from engine3d.jit.control import Scalar, Variable, break_if, continue_if, loop, otherwise, repeat_while, when
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import INT, LONG, Lanes, lane_numbers, lanes
from engine3d.jit.memory import Span, Struct, constant_array, each_lane
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.layout import SUBPIXELS, TILE_SIDE
from engine3d.pipeline.raster.faces import gather_corners, shortlist
from engine3d.pipeline.raster.small import extent, is_micro, micro_coverage
from engine3d.pipeline.raster.spans import span_in_row
from engine3d.pipeline.raster.strips import Plane
from engine3d.pipeline.raster.triangles import clockwise, doubled_area, edge_functions, from_sample, samples_between
from engine3d.pipeline.raster.vertices import corner_of, project_vertices

_LAST = TILE_SIDE - 1
_LARGEST = 96  # samples along a side, so that edge functions fit 32 bits
_CLEARANCE = 1 / 64  # from the far plane, as a share of the depth: well beyond the depth test's tolerance


def cover_faces(context: Struct, tile: Struct, cluster: Struct, rows: Span) -> Lanes:
    """Set the bits of an unclipped cluster's faces, unless one is large or reaches the far plane. Tell if all were."""
    draw, placement = context.draws[cluster.draw], context.bins.placements[cluster.draw]
    corners, far = draw.shape.corners.after(4 * cluster.first_face.as_index()), context.lens.least_inverse_depth
    tile.handedness, all_done = placement.handedness, Scalar(True)
    project_vertices(context, tile, cluster)
    count = shortlist(tile, cluster, corners)
    for start in loop(0, count, WIDTH):
        faces, in_play = list(map(corner_of, gather_corners(tile, corners, start))), lane_numbers() < count - start
        xs, ys, inverse_depths = zip(*faces, strict=True)
        size, area = extent(xs, ys), doubled_area(*faces)
        is_plain = (size < _LARGEST * SUBPIXELS) & (minimum(*inverse_depths) > far + abs(far) * _CLEARANCE)
        left, right = samples_between(minimum(*xs), maximum(*xs), tile.width)
        top, bottom = samples_between(minimum(*ys), maximum(*ys), tile.height)
        is_seen = (area != 0) & ((draw.surface.two_sided != 0) | (area * placement.handedness < 0))
        wanted = in_play & is_seen & (right - left | bottom - top >= 0)
        all_done.value = (~in_play | is_plain).all()
        break_if(~all_done.value)
        continue_if(~wanted.any())
        box, edges = (left, top, right, bottom), edge_functions(clockwise(from_sample(faces, left, top), area))
        with when((~wanted | is_micro(size)).all()):
            _set_samples(rows, box, micro_coverage(edges, box, wanted))
        with otherwise():
            _set_spans(rows, box, edges, wanted)
    result: Lanes = all_done.value
    return result


def _set_samples(rows: Span, box: tuple[Lanes, ...], covered: Lanes) -> None:
    """Set the bits of micro-triangles, from `micro_coverage`."""
    left, top, _, _ = box
    row, left_over = Variable(top), Variable(covered)
    for _ in repeat_while(lambda: (left_over.value != 0).any()):
        # Each lane's three numbers leave it as one.
        for packed in each_lane(left_over.value & 15 | (left & _LAST) << 8 | (row.value & _LAST) << 16):
            rows[packed >> 16] |= (packed & 15) << (packed >> 8 & _LAST)
        row.value, left_over.value = row.value + 1, left_over.value >> 4


def _set_spans(rows: Span, box: tuple[Lanes, ...], edges: list[Plane], wanted: Lanes) -> None:
    below = constant_array("i8", [(1 << bits) - 1 for bits in range(TILE_SIDE)] + [-1])
    left, top, right, bottom = box
    heights = where(wanted, bottom - top + 1, 0)
    for y in loop(0, heights.extreme("max")):
        first, end = span_in_row(edges, y.to(INT), right - left)
        first, end = where((y < heights) & (first < end), (left + first, left + end), (0, 0))
        for row, low, high in zip(*map(each_lane, (top + y & _LAST, first, end)), strict=True):
            rows[row] |= below[high] ^ below[low]


def is_covered(rows: Span, left: Lanes, top: Lanes, right: Lanes, bottom: Lanes) -> Lanes:
    """Tell whether every bit of a box is set."""
    common = Scalar(-1)
    for y in loop(top, bottom + 1):
        common.value &= rows[y]
    covered: Lanes = ~common.value >> left & (lanes(2, LONG) << right - left) - 1 == 0
    return covered
