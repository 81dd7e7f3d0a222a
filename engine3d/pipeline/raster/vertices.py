"""A patch's vertices, projected into the tile's working memory eight at a time."""

from engine3d.jit.control import loop
from engine3d.jit.functions import clamp, where
from engine3d.jit.lanes import FLOAT, INT, WIDTH, Lanes
from engine3d.jit.marks import Ref, inline, kernel
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout import SUBPIXELS, TILE_SIDE, VERTEX_FLOATS
from engine3d.pipeline.projecting import screen_rows
from engine3d.pipeline.raster.triangles import GUARD, Corner

OUTSIDE = 0b11111
"""A flag for each side of the tile and for the near plane. A face whose corners share one cannot be seen."""
UNSAFE = 0b100000
"""The flag of a vertex that is too near, or too far off the tile, to be used without clipping."""


@inline
def project_vertices(lens: Struct, tile: Struct, shape: Struct, placement: Struct, patch: Struct) -> None:
    """Fill `tile.projected`."""
    rows, vertices, first = screen_rows(placement), shape.vertices, patch.first_vertex.as_index()
    most_nearness, left, top = lens.most_nearness, tile.left.to(FLOAT), tile.top.to(FLOAT)
    for start in loop(0, patch.vertex_count, WIDTH):
        point = Vector(*vertices.gather_fours([(first + start + lane) * VERTEX_FLOATS for lane in range(WIDTH)])[:3])
        x, y, w, n = (row(point) for row in rows)
        inverse_w = 1 / w
        # Snapped before the tile's corner is taken off, so that a vertex lands in the same place in every tile.
        snapped = [round(part * inverse_w * SUBPIXELS) - edge * SUBPIXELS for part, edge in ((x, left), (y, top))]
        reach = GUARD * SUBPIXELS / 2
        too_near = n > w * most_nearness
        safe = (abs(snapped[0]) < reach) & (abs(snapped[1]) < reach) & ~too_near
        outside = [x < w * (left - 1), x > w * (left + TILE_SIDE), y < w * (top - 1), y > w * (top + TILE_SIDE), too_near]
        flags = where(safe, 0, UNSAFE)
        for bit, condition in enumerate(outside):
            flags |= where(condition, 1 << bit, 0)
        columns = *(clamp(part, -reach, reach).to(INT) for part in snapped), (n * inverse_w).bits_as(INT), flags
        tile.projected.scatter_fours([4 * (start + lane) for lane in range(WIDTH)], columns)


@kernel
def projected_corner(tile: Ref, vertex: int) -> Corner:
    """Return one of the patch's vertices, counting from its first."""
    return tile.projected[4 * vertex], tile.projected[4 * vertex + 1], _nearness(tile, vertex)


@inline
def _nearness(tile: Struct, vertex: Lanes) -> float:
    return tile.projected[4 * vertex + 2].bits_as(FLOAT)  # type: ignore[no-any-return]
