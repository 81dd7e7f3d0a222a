"""A patch's faces are projected and culled eight at a time; those left go to the rasteriser."""

from engine3d.jit.functions import lowest_bit, maximum, minimum, where
from engine3d.jit.lanes import FLOAT, INT, WIDTH, Lanes
from engine3d.jit.marks import Ref, inline, kernel
from engine3d.jit.memory import Struct
from engine3d.pipeline.layout import SUBPIXELS
from engine3d.pipeline.projecting import corner_points, lane_numbers, screen_rows
from engine3d.pipeline.raster.clipping import clip_face
from engine3d.pipeline.raster.triangles import GUARD, Corner, fill_triangle, samples_between


@kernel
def draw_faces(frame: Ref, tile: Ref, patch: Ref, label: int) -> None:
    """Draw a patch of faces; the first gets `label`, and the others the labels after it."""
    draw, placement = frame.scene.draws[patch.draw], frame.bins.placements[patch.draw]
    shape = frame.scene.shapes[draw.shape]
    facing = 0 if frame.scene.surfaces[draw.surface].two_sided else int(placement.handedness)
    for start in range(0, patch.count, WIDTH):
        found = _project_faces(frame.lens, tile, shape, placement, patch.first + start, patch.count - start, facing)
        waiting = found & 255
        while waiting:
            lane = lowest_bit(waiting)
            waiting &= waiting - 1
            unsafe = found >> WIDTH + lane & 0x010101
            if unsafe:
                clip_face(
                    frame.lens,
                    tile,
                    shape,
                    placement,
                    patch.first + start + lane,
                    lane,
                    unsafe,
                    facing,
                    label + start + lane,
                )
            else:
                a, b, c = _corner(tile, lane), _corner(tile, WIDTH + lane), _corner(tile, 2 * WIDTH + lane)
                fill_triangle(tile, a, b, c, facing, label + start + lane)


@kernel
def _corner(tile: Ref, place: int) -> Corner:
    return tile.corner_x[place], tile.corner_y[place], tile.corner_nearness[place]


@inline
def _project_faces(
    lens: Struct, tile: Struct, shape: Struct, placement: Struct, first: Lanes, count: Lanes, facing: Lanes
) -> Lanes:
    """Store eight faces' corners in the tile, and return four bytes with a bit for each face.

    The lowest says which faces may cover a sample. The others say, corner by corner, which need clipping.
    """
    rows = screen_rows(placement)
    xs, ys, safe = [], [], []
    for corner, point in enumerate(corner_points(shape, first)):
        x, y, w, n = (row(point) for row in rows)
        inverse_w = 1 / w
        nearness = n * inverse_w
        snapped_x = round(x * inverse_w * SUBPIXELS) - tile.left * SUBPIXELS
        snapped_y = round(y * inverse_w * SUBPIXELS) - tile.top * SUBPIXELS
        within_guard = (abs(snapped_x) < GUARD * SUBPIXELS // 2) & (abs(snapped_y) < GUARD * SUBPIXELS // 2)
        safe.append((w > 0) & (nearness < lens.most_nearness) & within_guard)
        xs.append(where(safe[-1], snapped_x, 0.0))
        ys.append(where(safe[-1], snapped_y, 0.0))
        tile.corner_x.store(corner * WIDTH, xs[-1])
        tile.corner_y.store(corner * WIDTH, ys[-1])
        tile.corner_nearness.store(corner * WIDTH, nearness)

    left, right = samples_between(minimum(*xs).to(INT), maximum(*xs).to(INT), tile.width)
    top, bottom = samples_between(minimum(*ys).to(INT), maximum(*ys).to(INT), tile.height)
    # Rounding keeps order, so comparing the products can never cull a face that exact integers would keep.
    turn = facing.to(FLOAT)
    faces_away = (xs[1] - xs[0]) * turn * (ys[2] - ys[0]) > (ys[1] - ys[0]) * turn * (xs[2] - xs[0])
    all_safe = safe[0] & safe[1] & safe[2]
    wanted = (lane_numbers() < count) & (~all_safe | ((left <= right) & (top <= bottom) & ~faces_away))
    found = wanted.as_bits()
    for corner in range(3):
        found |= (~safe[corner]).as_bits() << WIDTH * (corner + 1)
    return found
