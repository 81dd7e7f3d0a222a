"""Sutherland-Hodgman clipping, in float64, for the few faces that cross the near plane or leave the guard band."""

from engine3d.jit.control import Scalar, loop, when
from engine3d.jit.functions import clamp, minimum, where
from engine3d.jit.lanes import LONG, Lanes, Number, select
from engine3d.jit.memory import Struct, fill
from engine3d.pipeline.layout import GUARD_BAND, SUBPIXELS, TILE_SIDE
from engine3d.pipeline.layout.tile import POLYGON_ROOM
from engine3d.pipeline.projecting import ClipPoint
from engine3d.pipeline.raster.face_ids import Face
from engine3d.pipeline.raster.triangles import Corner, draw_triangle
from engine3d.pipeline.raster.vertices import NEEDS_CLIPPING, corner_of

PLANES = 5
"""The near plane, then the left, right, top and bottom."""


def distance_inside(lens: Struct, point: ClipPoint, plane: Lanes, reach: Number) -> Lanes:
    """Return how far a point is inside one of the `PLANES`, with the sides `reach` samples outside the tile."""
    along = select(plane < 3, point.x, point.y)
    inside_side = select(plane & 1, along + reach * point.w, (TILE_SIDE + reach) * point.w - along)
    return select(plane == 0, point.w * lens.most_inverse_depth - point.z, inside_side)


def crossing(first: ClipPoint, second: ClipPoint, first_by: Lanes, second_by: Lanes) -> ClipPoint:
    """Return where an edge crosses a plane. It starts from the inner end, so both its faces get the very same point."""
    inner, outer, inner_by, outer_by = where(
        first_by >= 0, (first, second, first_by, second_by), (second, first, second_by, first_by)
    )
    inner_share, outer_share = outer_by / (outer_by - inner_by), inner_by / (inner_by - outer_by)
    return ClipPoint(*(near * inner_share + far * outer_share for near, far in zip(inner, outer, strict=True)))


def snap(position: Lanes) -> Lanes:
    """Return a position in subpixels, kept where the rasteriser can take it even if it is NaN."""
    reach = 1.75 * GUARD_BAND
    snapped: Lanes = (clamp(position, -reach, reach) * SUBPIXELS + 0.5 + 2**30).to(LONG) - 2**30
    return snapped


def clip_and_draw(context: Struct, tile: Struct, face: Face, face_id: Lanes) -> None:
    """Clip a face of the cluster whose vertices were last projected, and draw what is left as a fan."""
    for corner in loop(0, 3):
        # A corner that needs no clipping stays as the lanes snapped it, to match the faces that share it.
        vertex = face.in_cluster(corner)
        projected = where(tile.projected[vertex].outcode & NEEDS_CLIPPING, -1, vertex)
        fill(tile.polygons[corner], clip=face.exact_corner(tile, corner), projected=projected)
    source, count = Scalar(0), Scalar(3)
    for plane in loop(0, PLANES):
        count.value = _clip_polygon(context.lens, tile, source.value, count.value, plane)
        source.value = POLYGON_ROOM - source.value
    for last in loop(source.value + 2, source.value + count.value):
        corners = [_snapped(tile, tile.polygons[corner]) for corner in (source.value, last - 1, last)]
        draw_triangle(context, tile, corners, face_id)


def _clip_polygon(lens: Struct, tile: Struct, source: Lanes, count: Lanes, plane: Lanes) -> Lanes:
    """Clip one of the tile's two polygons into the other, and return how many corners that has."""
    polygons, target = tile.polygons, POLYGON_ROOM - source
    end = Scalar(target)

    def add(point: ClipPoint, projected: Number) -> None:
        fill(polygons[end.value], clip=point, projected=projected)
        end.value += 1

    for index in loop(0, minimum(count, POLYGON_ROOM // 2)):
        corner = polygons[source + index]
        here, ahead = _point(corner), _point(polygons[source + where(index + 1 < count, index + 1, 0)])
        here_by, ahead_by = (distance_inside(lens, point, plane, GUARD_BAND) for point in (here, ahead))
        with when(here_by >= 0):
            add(here, corner.projected)
        with when((here_by >= 0) ^ (ahead_by >= 0)):
            add(crossing(here, ahead, here_by, ahead_by), -1)
    kept: Lanes = end.value - target
    return kept


def _point(corner: Struct) -> ClipPoint:
    return ClipPoint(*(corner.clip[part] for part in range(4)))


def _snapped(tile: Struct, corner: Struct) -> Corner:
    x, y, w, z = _point(corner)
    snapped = Scalar(Corner(snap(x / w), snap(y / w), z / w))
    with when(corner.projected >= 0):
        snapped.value = corner_of(tile.projected[corner.projected])
    return Corner(*snapped.value)
