"""A patch's vertices, projected into the tile's working memory eight at a time."""

from engine3d.jit.control import loop, when
from engine3d.jit.functions import nearest_int, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lanes
from engine3d.jit.marks import Ref, inline, kernel
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout import GUARD, SUBPIXELS, TILE_SIDE, VERTEX_FLOATS
from engine3d.pipeline.projecting import ScreenRows, screen_rows
from engine3d.pipeline.raster.triangles import Corner

OUTSIDE = 0b11111
"""A flag for each side of the tile and for the near plane. A face whose corners share one cannot be seen."""
UNSAFE = 0b100000
"""The flag of a vertex that is too near, or too far off the tile, to be used without clipping."""


@inline
def project_vertices(lens: Struct, tile: Struct, shape: Struct, placement: Struct, patch: Struct) -> None:
    """Fill `tile.projected`."""
    for known_safe in (True, False):
        with when(patch.safe == int(known_safe)):
            _project(lens, tile, shape, screen_rows(placement), patch, known_safe)


def _project(lens: Struct, tile: Struct, shape: Struct, rows: ScreenRows, patch: Struct, known_safe: bool) -> None:
    vertices, first, most_nearness = shape.vertices, patch.first_vertex.as_index(), lens.most_nearness
    left, top = tile.left.to(FLOAT), tile.top.to(FLOAT)
    for start in loop(0, patch.vertex_count, WIDTH):
        point = Vector(*vertices.gather_fours([(first + start + lane) * VERTEX_FLOATS for lane in range(WIDTH)])[:3])
        x, y, w, n = (row(point) for row in rows)
        inverse_w = 1 / w
        # Whole subpixels are taken off as it is rounded, so that a vertex lands in the same place in every tile.
        snapped = [
            nearest_int(part * (inverse_w * SUBPIXELS), edge * SUBPIXELS) for part, edge in ((x, left), (y, top))
        ]
        flags = lanes(0)
        if not known_safe:
            too_near = n > w * most_nearness
            x, y, half_side = x - w * (left + TILE_SIDE / 2), y - w * (top + TILE_SIDE / 2), w * (TILE_SIDE / 2 + 1)
            safe = (abs(x) < w * (GUARD / 2)) & (abs(y) < w * (GUARD / 2)) & ~too_near
            for bit, condition in enumerate(
                (x < -half_side, x > half_side, y < -half_side, y > half_side, too_near, ~safe)
            ):
                flags |= where(condition, 1 << bit, 0)
        columns = *snapped, (n * inverse_w).bits_as(INT), flags
        tile.projected.scatter_fours([4 * (start + lane) for lane in range(WIDTH)], columns)


@kernel
def projected_corner(tile: Ref, vertex: int) -> Corner:
    """Return one of the patch's vertices, counting from its first."""
    return tile.projected[4 * vertex], tile.projected[4 * vertex + 1], _nearness(tile, vertex)


@inline
def _nearness(tile: Struct, vertex: Lanes) -> float:
    return tile.projected[4 * vertex + 2].bits_as(FLOAT)  # type: ignore[no-any-return]
