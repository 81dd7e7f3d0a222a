"""A cluster's faces are culled eight at a time. Small ones are set up in the same lanes; the rest go on one by one."""

from collections.abc import Callable
from typing import Any

from engine3d.jit.control import Scalar, loop, otherwise, set_bits, when
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import FLOAT, LONG, Lanes, lane_numbers
from engine3d.jit.memory import Span, Struct
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.layout import CLUSTER_FACES, OPAQUE, TILE_AREA
from engine3d.pipeline.raster import small
from engine3d.pipeline.raster.clipping import clip_and_draw
from engine3d.pipeline.raster.face_ids import Face
from engine3d.pipeline.raster.triangles import Corner, doubled_area, draw_triangle, samples_between
from engine3d.pipeline.raster.vertices import NEEDS_CLIPPING, OUTSIDE, corner_of, lies_within, project_vertices


def draw_faces(context: Struct, tile: Struct, cluster: Struct, first_id: Lanes) -> None:
    """Draw a cluster of faces."""
    corners = context.draws[cluster.draw].shape.corners.after(4 * cluster.first_face.as_index())
    project_vertices(context, tile, cluster)
    small_faces, large_faces = _cull(context, tile, corners, shortlist(tile, cluster, corners), first_id)
    tile.work += where(small_faces != 0, TILE_AREA, 0)
    for place in set_bits(small_faces):
        small.scan(context, tile, place)
    for place in set_bits(large_faces):
        face = Face(context, cluster, index := tile.shortlist[place].as_index())
        a, b, c = (tile.projected[face.in_cluster(corner)] for corner in range(3))
        with when((a.outcode | b.outcode | c.outcode) & NEEDS_CLIPPING != 0, rare=True):
            clip_and_draw(context, tile, face, first_id + index)
        with otherwise():
            draw_triangle(context, tile, [corner_of(a), corner_of(b), corner_of(c)], first_id + index)


def shortlist(tile: Struct, cluster: Struct, corners: Span) -> Lanes:
    """List the faces that may show in the tile, so that no lanes are spent on others. Return how many there are."""
    count = Scalar(0)

    def list_those(is_wanted: Callable[[list[Struct]], Lanes | bool]) -> None:
        for face in loop(0, cluster.face_count):
            a, b, c = vertices = [tile.projected[corners[4 * face + corner].as_index()] for corner in range(3)]
            tile.shortlist[count.value] = face
            count.value += (a.outcode & b.outcode & c.outcode & OUTSIDE == 0) & is_wanted(vertices)
        tile.shortlist.store(count.value, 0)

    def faces_the_eye(vertices: list[Struct]) -> Lanes:
        area = doubled_area(*(Corner(each.x.to(LONG), each.y.to(LONG), each.inverse_depth) for each in vertices))
        facing: Lanes = area * tile.handedness < 0
        return facing

    with when(cluster.partly_away & cluster.unclipped != 0):
        list_those(faces_the_eye)
    with otherwise():
        with when(lies_within(tile, cluster)):
            count.value = cluster.face_count
            for start in range(0, CLUSTER_FACES, WIDTH):
                tile.shortlist.store(start, minimum(lane_numbers() + start, cluster.face_count - 1))
        with otherwise():
            list_those(lambda _: True)
    listed: Lanes = count.value
    return listed


def gather_corners(tile: Struct, vertices: Span, start: Lanes) -> list[Any]:
    """Return the three `PROJECTED_VERTEX`s of each lane's face, from a place in the shortlist on."""
    faces = [tile.shortlist[start + lane].as_index() for lane in range(WIDTH)]
    return [
        tile.projected.gather_structs([vertices[4 * face + corner].as_index() for face in faces]) for corner in range(3)
    ]


def _cull(context: Struct, tile: Struct, vertices: Span, count: Lanes, first_id: Lanes) -> tuple[Lanes, Lanes]:
    """Drop the listed faces that are unseen and draw the micro ones. Return bits for the small and large ones left."""
    small_faces, large_faces = Scalar(0), Scalar(0)
    culled_winding = where(tile.two_sided != 0, 0, tile.handedness).to(FLOAT)
    for start in loop(0, count, WIDTH):
        a, b, c = gather_corners(tile, vertices, start)
        in_play = lane_numbers() < count - start
        xs, ys = (a.x, b.x, c.x), (a.y, b.y, c.y)
        left, right = samples_between(minimum(*xs), maximum(*xs), tile.width)
        top, bottom = samples_between(minimum(*ys), maximum(*ys), tile.height)
        # Back-face culling. Rounding keeps order, so comparing the products never culls a face that is seen.
        (bx, cx), (by, cy) = ([(part - parts[0]).to(FLOAT) for part in parts[1:]] for parts in (xs, ys))
        faces_away = bx * cy * culled_winding > by * cx * culled_winding
        unclipped = (a.outcode | b.outcode | c.outcode) & NEEDS_CLIPPING == 0
        wanted = in_play & (~unclipped | ((right - left | bottom - top >= 0) & ~faces_away))
        size = small.extent(xs, ys)
        is_small = wanted & unclipped & small.is_small(size) & (tile.queue == OPAQUE)
        large_faces.value |= (wanted & ~is_small).as_bits() << start
        with when(is_small.any()):
            corners, box = (corner_of(a), corner_of(b), corner_of(c)), (left, top, right, bottom)
            small_faces.value |= small.set_up(context, tile, corners, box, size, is_small, start, first_id) << start
    return small_faces.value, large_faces.value
