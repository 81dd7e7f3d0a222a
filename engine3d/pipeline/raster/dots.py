"""Dots, as many as a scan has: projected in lanes, and written as squares with no triangle set-up."""

from collections.abc import Iterator

from engine3d.jit.control import Scalar, Variable, continue_if, loop, otherwise, when
from engine3d.jit.functions import where
from engine3d.jit.lanes import DOUBLE, INT, Lanes, lanes
from engine3d.jit.memory import Struct, local_array
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline.blocks import blocks, lane_x, lane_y
from engine3d.pipeline.layout import CLUSTER_FACES, LINES, SUBPIXELS, TILE_SIDE
from engine3d.pipeline.layout.tile import ID_MASK, OPAQUE_LAYER
from engine3d.pipeline.raster.rounding import tolerance
from engine3d.pipeline.raster.triangles import samples_between
from engine3d.pipeline.raster.vertices import project_vertices


def draw_dots(
    context: Struct, tile: Struct, cluster: Struct, first_id: Lanes, radius: Lanes
) -> Iterator[tuple[Lanes, Vector]]:
    """Draw the dots of an unclipped cluster that plainly show. Loop over those that need the whole depth test.

    Each comes with its index, and its x, y and inverse depth.
    """
    corners = context.draws[cluster.draw].shape.corners.after(4 * cluster.first_face.as_index())
    project_vertices(context, tile, cluster)
    reach = (radius * SUBPIXELS + 0.5).to(INT)
    boxes = [local_array("i4", CLUSTER_FACES) for _ in range(4)]
    depths, tolerances = (local_array("f4", CLUSTER_FACES) for _ in range(2))
    for start in loop(0, cluster.face_count, WIDTH):
        dot = tile.projected.gather_structs([corners[4 * (start + lane)].as_index() for lane in range(WIDTH)])
        # As for lines, a subpixel on; and by the top-left rule, a square lacks its right and bottom edges.
        left, right = samples_between(dot.x + 1 - reach, dot.x + reach, tile.width)
        top, bottom = samples_between(dot.y + 1 - reach, dot.y + reach, tile.height)
        shows = (left <= right) & (top <= bottom) & (dot.inverse_depth >= context.lens.least_inverse_depth)
        for side, values in zip(boxes, (left, top, where(shows, right, -1), bottom), strict=True):
            side.store(start, values)
        depths.store(start, inverse_depth := dot.inverse_depth * tile.depth_bias[0] + tile.depth_bias[1])
        tolerances.store(start, tolerance(tile, inverse_depth, lanes(0.0)))

    for index in loop(0, cluster.face_count):
        box = tuple(side[index] for side in boxes)
        continue_if(box[2] < 0)
        is_settled = Scalar(False)
        with when((tile.queue == LINES) & (tile.stacking.kernel == 0)):
            is_settled.value = _write(tile, box, depths[index], tolerances[index], (first_id + index).to(INT))
        continue_if(is_settled.value)
        dot = tile.projected[corners[4 * index].as_index()]
        yield (
            index,
            Vector(
                (dot.x + 1).to(DOUBLE) / SUBPIXELS, (dot.y + 1).to(DOUBLE) / SUBPIXELS, dot.inverse_depth.to(DOUBLE)
            ),
        )


def _write(tile: Struct, box: tuple[Lanes, ...], inverse_depth: Lanes, allowed: Lanes, face_id: Lanes) -> Lanes:
    """Write where a dot is plainly the nearest. Tell whether the rest is hidden, and not just sunk in a face."""
    (left, top, right, bottom), layer = box, tile.layers[OPAQUE_LAYER]
    doubtful = Scalar(False)
    with when((left == right) & (top == bottom)):
        sample = top.as_index() * TILE_SIDE + left.as_index()
        before, rival = layer.inverse_depth[sample], layer.face_ids[sample]
        wins, doubtful.value = _test(inverse_depth - before, allowed, rival)
        layer.inverse_depth[sample], layer.face_ids[sample] = where(wins, (inverse_depth, face_id), (before, rival))
    with otherwise():
        tile.work += (right - left) * (bottom - top)
        any_doubt = Variable(False)
        for block in blocks(left, top, right, bottom):
            x, y = lane_x() + block.left, lane_y() + block.top
            inside = x - left | right - x | y - top | bottom - y >= 0
            wins, doubt = _test(inverse_depth - block.load(layer.inverse_depth), allowed, block.load(layer.face_ids))
            block.store(layer.inverse_depth, inverse_depth, mask=inside & wins)
            block.store(layer.face_ids, face_id, mask=inside & wins)
            any_doubt.value |= inside & doubt
        doubtful.value = any_doubt.value.any()
    is_settled: Lanes = ~doubtful.value
    return is_settled


def _test(lead: Lanes, allowed: Lanes, rival: Lanes) -> tuple[Lanes, Lanes]:
    wins = lead > allowed
    return wins, ~wins & ((lead >= -allowed) | (rival > ID_MASK))
