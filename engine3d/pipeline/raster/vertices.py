"""A cluster's vertices, projected into the tile's working memory eight at a time."""

from engine3d.jit.control import Variable, loop, otherwise, when
from engine3d.jit.functions import nearest_int, where
from engine3d.jit.lanes import FLOAT, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout import GUARD_BAND, SUBPIXEL_BITS, SUBPIXELS, TILE_SIDE
from engine3d.pipeline.projecting import clip_matrix, gather_attribute
from engine3d.pipeline.raster.triangles import Corner

OUTSIDE = 0b11111
"""An outcode has a bit for each side of the tile and for the near plane. A face whose corners share one is unseen."""
NEEDS_CLIPPING = 0b100000
"""It has this bit if the vertex is too near, or outside the guard band."""


def lies_within(tile: Struct, cluster: Struct) -> Lanes:
    """Tell whether a cluster needs no clipping, and touches no sample outside the tile."""
    across = (cluster.left >= tile.left) & (cluster.right < tile.left + tile.width)
    down = (cluster.top >= tile.top) & (cluster.bottom < tile.top + tile.height)
    within: Lanes = across & down & (cluster.unclipped != 0)
    return within


def project_vertices(context: Struct, tile: Struct, cluster: Struct) -> None:
    """Fill `tile.projected`."""
    shape, matrix = context.draws[cluster.draw].shape, clip_matrix(context.bins.placements[cluster.draw])
    first, near = cluster.first_vertex.as_index(), context.lens.most_inverse_depth
    left, top = tile.left.to(FLOAT), tile.top.to(FLOAT)
    for start in loop(cluster.skipped_vertices, cluster.vertex_count, WIDTH):
        point = Vector(*gather_attribute(shape, "position", [first + start + lane for lane in range(WIDTH)]))
        x, y, w, z = (row(point) for row in matrix)
        inverse_w, outcode = 1 / w, Variable(0)
        # Whole subpixels are taken off as it is rounded, so that a vertex lands in the same place in every tile.
        snapped_x = nearest_int(x * (inverse_w * SUBPIXELS), left * SUBPIXELS)
        snapped_y = nearest_int(y * (inverse_w * SUBPIXELS), top * SUBPIXELS)
        with when(cluster.unclipped == 0):
            outcode.value = _outcode(x - w * (left + TILE_SIDE / 2), y - w * (top + TILE_SIDE / 2), w, z > w * near)
        with otherwise(), when(~lies_within(tile, cluster)):
            right, bottom = (size - 1 << SUBPIXEL_BITS for size in (tile.width, tile.height))
            for bit, beyond in enumerate((snapped_x < 0, snapped_x > right, snapped_y < 0, snapped_y > bottom)):
                outcode.value |= where(beyond, 1 << bit, 0)
        tile.projected.scatter_structs(
            [start + lane for lane in range(WIDTH)],
            x=snapped_x,
            y=snapped_y,
            inverse_depth=z * inverse_w,
            outcode=outcode.value,
        )


def _outcode(x: Lanes, y: Lanes, w: Lanes, too_near: Lanes) -> Lanes:
    """Return the outcode of a point in clip space, with x and y measured from the tile's centre."""
    half_side, outcode = w * (TILE_SIDE / 2 + 1), lanes(0)
    usable = (abs(x) < w * (GUARD_BAND / 2)) & (abs(y) < w * (GUARD_BAND / 2)) & ~too_near
    for bit, condition in enumerate((x < -half_side, x > half_side, y < -half_side, y > half_side, too_near, ~usable)):
        outcode |= where(condition, 1 << bit, 0)
    return outcode


def corner_of(vertex: Struct) -> Corner:
    """Return a `PROJECTED_VERTEX` as a triangle's corner."""
    return Corner(vertex.x, vertex.y, vertex.inverse_depth)
