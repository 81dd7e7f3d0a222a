"""True clipping, in float64, for the few faces that cross the near plane or reach far outside the tile."""

from typing import TypeAlias

from engine3d.jit.marks import Ref, kernel
from engine3d.pipeline.layout import GUARD, SUBPIXELS, TILE_SIDE, VERTEX_FLOATS
from engine3d.pipeline.raster.triangles import Corner, fill_triangle
from engine3d.pipeline.raster.vertices import UNSAFE, projected_corner

Point: TypeAlias = tuple[float, float, float, float]
"""x, y, w and n, with x and y relative to the tile."""

PLANES = 5
_FIELDS = 5  # a polygon's corner is a point, and where the tile holds it already snapped, or -1
_SECOND_POLYGON = 16


@kernel
def exact_point(tile: Ref, shape: Ref, placement: Ref, corner: int) -> Point:
    """Project one of a shape's corners."""
    start, m = shape.corners[corner] * VERTEX_FLOATS, placement.exact
    x, y, z = shape.vertices[start], shape.vertices[start + 1], shape.vertices[start + 2]
    w = m[8] * x + m[9] * y + m[10] * z + m[11]
    return (
        m[0] * x + m[1] * y + m[2] * z + m[3] - tile.left * w,
        m[4] * x + m[5] * y + m[6] * z + m[7] - tile.top * w,
        w,
        m[12] * x + m[13] * y + m[14] * z + m[15],
    )


@kernel
def distance_inside(lens: Ref, point: Point, plane: int, reach: float) -> float:
    """Return how far a point is inside the near plane (0) or one of four sides, `reach` samples outside the tile."""
    x, y, w, n = point
    if plane == 0:
        return w * lens.most_nearness - n  # type: ignore[no-any-return]
    along = x if plane < 3 else y
    return along + reach * w if plane & 1 else (TILE_SIDE + reach) * w - along


@kernel
def crossing(inside: Point, outside: Point, inside_by: float, outside_by: float) -> Point:
    """Return where an edge crosses a plane. Faces that share the edge get the same point, to the bit."""
    near, far = outside_by / (outside_by - inside_by), inside_by / (inside_by - outside_by)
    return (
        inside[0] * near + outside[0] * far,
        inside[1] * near + outside[1] * far,
        inside[2] * near + outside[2] * far,
        inside[3] * near + outside[3] * far,
    )


@kernel
def snap(position: float) -> int:
    """Return a position in subpixels, kept where the rasteriser can take it even if it is NaN."""
    reach = 1.75 * GUARD
    return (
        int(((position if position < reach else reach) if position > -reach else -reach) * SUBPIXELS + 0.5 + 2**30)
        - 2**30
    )


@kernel
def clip_face(lens: Ref, tile: Ref, shape: Ref, placement: Ref, first: int, base: int, facing: int, label: int) -> None:
    """Clip the face whose corners start at `first`, and fill what is left. `base` is its patch's first vertex."""
    for corner in range(3):
        vertex = shape.corners[first + corner] - base
        # A safe corner stays as the lanes snapped it, to match the faces that need no clipping.
        snapped_at = -1 if tile.projected[4 * vertex + 3] & UNSAFE else vertex
        _put(tile, corner, exact_point(tile, shape, placement, first + corner), snapped_at)
    source, count = 0, 3
    for plane in range(PLANES):
        count = _clip_polygon(lens, tile, source, count, plane)
        source = _SECOND_POLYGON - source
    for corner in range(source + 2, source + count):
        fill_triangle(tile, _snapped(tile, source), _snapped(tile, corner - 1), _snapped(tile, corner), facing, label)


@kernel
def _clip_polygon(lens: Ref, tile: Ref, source: int, count: int, plane: int) -> int:
    """Clip one of the tile's two polygons into the other, and return how many corners that has."""
    target = end = _SECOND_POLYGON - source
    for corner in range(min(count, _SECOND_POLYGON // 2)):
        here, ahead = _point(tile, source + corner), _point(tile, source + (corner + 1 if corner + 1 < count else 0))
        here_by, ahead_by = distance_inside(lens, here, plane, GUARD), distance_inside(lens, ahead, plane, GUARD)
        if here_by >= 0:
            _put(tile, end, here, int(tile.polygon[(source + corner) * _FIELDS + 4]))
            end += 1
        if (here_by >= 0) != (ahead_by >= 0):
            point = (
                crossing(here, ahead, here_by, ahead_by) if here_by >= 0 else crossing(ahead, here, ahead_by, here_by)
            )
            _put(tile, end, point, -1)
            end += 1
    return end - target


@kernel
def _put(tile: Ref, corner: int, point: Point, snapped_at: int) -> None:
    polygon, start = tile.polygon, corner * _FIELDS
    polygon[start], polygon[start + 1], polygon[start + 2], polygon[start + 3] = point
    polygon[start + 4] = snapped_at


@kernel
def _point(tile: Ref, corner: int) -> Point:
    polygon, start = tile.polygon, corner * _FIELDS
    return polygon[start], polygon[start + 1], polygon[start + 2], polygon[start + 3]


@kernel
def _snapped(tile: Ref, corner: int) -> Corner:
    place = int(tile.polygon[corner * _FIELDS + 4])
    if place >= 0:
        return projected_corner(tile, place)
    x, y, w, n = _point(tile, corner)
    return snap(x / w), snap(y / w), n / w
