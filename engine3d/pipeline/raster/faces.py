"""A patch's faces are culled eight at a time. Specks are drawn on the spot; the rest go on one by one."""

from engine3d.jit.control import Variable, when
from engine3d.jit.functions import lowest_bit, maximum, minimum
from engine3d.jit.lanes import FLOAT, LONG, Lanes, lanes
from engine3d.jit.marks import Ref, inline, kernel
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.layout import OPAQUE
from engine3d.pipeline.projecting import corner_indices, lane_numbers
from engine3d.pipeline.raster.clipping import clip_face
from engine3d.pipeline.raster.specks import draw_specks, is_speck
from engine3d.pipeline.raster.triangles import fill_triangle, samples_between
from engine3d.pipeline.raster.vertices import OUTSIDE, UNSAFE, project_vertices, projected_corner


@kernel
def draw_faces(frame: Ref, tile: Ref, patch: Ref, label: int) -> None:
    """Draw a patch of faces; the first gets `label`, and the others the labels after it."""
    draw, placement = frame.scene.draws[patch.draw], frame.bins.placements[patch.draw]
    shape = frame.scene.shapes[draw.shape]
    facing = 0 if frame.scene.surfaces[draw.surface].two_sided else int(placement.handedness)
    project_vertices(frame.lens, tile, shape, placement, patch)
    waiting = 0
    for start in range(0, patch.count, WIDTH):
        waiting |= _sort_out(tile, shape, patch, start, facing, label) << start
    while waiting:
        index = lowest_bit(waiting)
        waiting &= waiting - 1
        corner, base, projected = 3 * (patch.first + index), patch.first_vertex, tile.projected
        a, b, c = shape.corners[corner] - base, shape.corners[corner + 1] - base, shape.corners[corner + 2] - base
        if (projected[4 * a + 3] | projected[4 * b + 3] | projected[4 * c + 3]) & UNSAFE:
            clip_face(frame.lens, tile, shape, placement, corner, base, facing, label + index)
        else:
            corners = projected_corner(tile, a), projected_corner(tile, b), projected_corner(tile, c)
            fill_triangle(tile, corners[0], corners[1], corners[2], facing, label + index)


@inline
def _sort_out(tile: Struct, shape: Struct, patch: Struct, start: Lanes, facing: Lanes, label: Lanes) -> Lanes:
    """Cull eight of a patch's faces and draw the specks. Return a bit for each face that is still to be drawn."""
    faces = [patch.first.as_index() + start + lane for lane in range(WIDTH)]
    # Lanes past the patch's end have other vertices: the wrap keeps their reads inside the array.
    a, b, c = (
        tile.projected.gather_fours([((vertex - patch.first_vertex) & 255).as_index() * 4 for vertex in vertices])
        for vertices in corner_indices(shape, faces)
    )
    in_play = (lane_numbers() < patch.count - start) & (a[3] & b[3] & c[3] & OUTSIDE == 0)
    waiting = Variable(lanes(0, LONG), shared=True)
    with when(in_play.any()):
        xs, ys = (a[0], b[0], c[0]), (a[1], b[1], c[1])
        left, right = samples_between(minimum(*xs), maximum(*xs), tile.width)
        top, bottom = samples_between(minimum(*ys), maximum(*ys), tile.height)
        # Rounding keeps order, so comparing the products never culls a face that exact integers would keep.
        (bx, cx), (by, cy) = ([(part - parts[0]).to(FLOAT) for part in parts[1:]] for parts in (xs, ys))
        faces_away = bx * cy * facing.to(FLOAT) > by * cx * facing.to(FLOAT)
        safe = (a[3] | b[3] | c[3]) & UNSAFE == 0
        wanted = in_play & (~safe | ((left <= right) & (top <= bottom) & ~faces_away))
        specks = wanted & safe & is_speck(xs, ys) & (tile.layer == OPAQUE)
        waiting.value = (wanted & ~specks).as_bits()
        with when(specks.any()):
            corners = [(corner[0], corner[1], corner[2].bits_as(FLOAT)) for corner in (a, b, c)]
            draw_specks(tile, corners, (left, top, right, bottom), specks, label + start)
    bits: Lanes = waiting.value
    return bits
