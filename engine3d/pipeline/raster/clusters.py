"""Rasterising a tile's list of clusters."""

import math

from engine3d.jit.calls import call
from engine3d.jit.control import Scalar, Variable, break_if, continue_if, loop, otherwise, when
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Struct, fill, prefetch
from engine3d.pipeline.blocks import Block
from engine3d.pipeline.cancelling import cancelled
from engine3d.pipeline.layout import BLENDED, CLUSTER_BITS, CLUSTER_FACES, CUT_OUT, FACES, TILE_SIDE, Z_SORTED
from engine3d.pipeline.layout.scene import ATTRIBUTES
from engine3d.pipeline.layout.tile import BACK, FRONT, NO_SIDE, OPAQUE_LAYER
from engine3d.pipeline.projecting import clip_matrix, padded
from engine3d.pipeline.raster.face_ids import cluster_at, first_face_id
from engine3d.pipeline.raster.faces import draw_faces
from engine3d.pipeline.raster.rounding import allow_for_origin, early_z_margin

_WORK_FOR_A_CLUSTER = 1024


def rasterise(context: Struct, tile: Struct) -> None:
    """Draw the tile's entries in order. After the A-buffer's first round, only the see-through ones are drawn."""
    for entry in loop(tile.first_entry, tile.end_entry):
        break_if(cancelled(context, tile))
        cluster = cluster_at(context, entry)
        continue_if(_misses(tile, cluster))
        continue_if((tile.a_buffer.round > 0) & (cluster.queue != CUT_OUT) & (cluster.queue != BLENDED))
        _prefetch(context, tile, entry)
        draw, placement = context.draws[cluster.draw], context.bins.placements[cluster.draw]
        surface = draw.surface
        has_sides = surface.primitive == FACES
        with when(has_sides & (cluster.queue != Z_SORTED)):
            continue_if(occluded(tile, cluster, cluster.most_inverse_depth))
            with when(maximum(cluster.right - cluster.left, cluster.bottom - cluster.top) > 2 * TILE_SIDE):
                continue_if(_outside_frustum(tile, draw.shape.clusters[cluster.first_face >> CLUSTER_BITS], placement))
        allow_for_origin(context.lens, tile, placement, cluster)
        fill(
            tile,
            work=tile.work + _WORK_FOR_A_CLUSTER,
            queue=cluster.queue,
            handedness=where(has_sides, placement.handedness, 0),
            two_sided=surface.two_sided + draw.shows_backs > 0,
            priority=placement.priority,
            rank=draw.rank,
            fragment_kernel=draw.fragment_kernel,
        )
        tile.stacking.kernel |= surface.stacking_kernel
        with when(has_sides):
            sides = where(placement.handedness > 0, (FRONT, BACK), (BACK, FRONT))
            fill(tile, sides=sides, has_faces=1, depth_bias=(1.0, 0.0))
            draw_faces(context, tile, cluster, first_face_id(tile, entry))
        with otherwise():
            fill(tile, sides=(NO_SIDE, NO_SIDE), entry=entry)
            call(surface.line_kernel, context, tile)


def _misses(tile: Struct, cluster: Struct) -> Lanes:
    """Tell whether a cluster lies outside the square in hand of a crowded tile."""
    beside = (cluster.right < tile.left) | (cluster.left >= tile.left + tile.width)
    outside: Lanes = beside | (cluster.bottom < tile.top) | (cluster.top >= tile.top + tile.height)
    return outside


def _outside_frustum(tile: Struct, cluster: Struct, placement: Struct) -> Lanes:
    """Tell whether a shape's cluster is beside the tile. Its box on the screen may be far too large: a floor's is."""
    matrix, centre, half_size = clip_matrix(placement, exact=True), cluster.centre.vector(), cluster.half_size.vector()
    half_size, outside = padded(centre, half_size), lanes(False)
    for row, start, size in ((matrix.x, tile.left, tile.width), (matrix.y, tile.top, tile.height)):
        for plane in (row + matrix.w * (1 - start), matrix.w * (start + size) + row * -1):
            outside |= plane(centre) + plane.radius(half_size) < 0
    return outside


def _prefetch(context: Struct, tile: Struct, entry: Lanes) -> None:
    """Start loading what the next entries need, which lies far apart. Each step follows what an earlier one loaded."""
    cluster, second, third = (cluster_at(context, minimum(entry + ahead, tile.end_entry - 1)) for ahead in (1, 2, 3))
    prefetch(context.draws[third.draw], context.bins.placements[third.draw])
    prefetch(context.draws[second.draw].shape, context.draws[second.draw].surface)
    shape, (_, size) = context.draws[cluster.draw].shape, ATTRIBUTES["position"]
    for index in loop(0, cluster.vertex_count * size, 16):
        shape.vertices.position.prefetch(cluster.first_vertex.as_index() * size + index)
    for offset in range(0, 4 * CLUSTER_FACES, 64):
        shape.corners.prefetch(4 * cluster.first_face.as_index() + offset)


def occluded(tile: Struct, cluster: Struct, most_inverse_depth: Lanes) -> Lanes:
    """Early-Z: tell whether something nearer covers every sample that a cluster may touch."""
    left, right = maximum(cluster.left - tile.left, 0) & ~3, minimum(cluster.right - tile.left, tile.width - 1)
    top, bottom = maximum(cluster.top - tile.top, 0) & ~1, minimum(cluster.bottom - tile.top, tile.height - 1)
    nearest = most_inverse_depth + early_z_margin(tile, most_inverse_depth)
    plane = tile.layers[OPAQUE_LAYER].inverse_depth
    hidden = Scalar(minimum(*(plane[y * TILE_SIDE + x] for y in (top, bottom) for x in (left, right))) > nearest)
    for y in loop(top, where(hidden.value, bottom + 1, top), 2):
        farthest = Variable(math.inf)
        for x in loop(left, right + 1, 4):
            farthest.value = minimum(farthest.value, Block(x, y).load(plane))
        hidden.value = (farthest.value > nearest).all()
        break_if(~hidden.value)
    result: Lanes = hidden.value
    return result
