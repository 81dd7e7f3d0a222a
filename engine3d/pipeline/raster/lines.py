"""Segments and dots: clipped, widened into rectangles, and drawn as two triangles each."""

from engine3d.jit.calls import subroutine
from engine3d.jit.control import Scalar, break_if, continue_if, loop, when
from engine3d.jit.functions import maximum, minimum, sqrt, where
from engine3d.jit.lanes import DOUBLE, FLOAT, Lanes, lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout import BALLS, DOTS, GUARD_BAND, SUBPIXELS
from engine3d.pipeline.projecting import ClipPoint
from engine3d.pipeline.raster.clipping import PLANES, crossing, distance_inside, snap
from engine3d.pipeline.raster.dots import draw_dots
from engine3d.pipeline.raster.face_ids import Face, cluster_at, first_face_id
from engine3d.pipeline.raster.triangles import Corner, draw_triangle


def depth_bias(lens: Struct, surface: Struct) -> tuple[Lanes, Lanes]:
    """Return the factor and the addend that bring a line forward by twice its width, out of a crease or a bump."""
    width = where(surface.primitive == BALLS, 0.0, surface.line_width)
    step = (2 * width * lens.pixel_size / lens.focal[1]).to(FLOAT)
    orthographic = lens.orthographic != 0
    return where(orthographic, 1.0, 1 + where(step < 0.02, step, 0.02)), where(orthographic, step, 0.0)


def line_radius(tile: Struct, surface: Struct) -> Lanes:
    """Return half a line's width, in samples."""
    radius: Lanes = maximum(surface.line_width.to(DOUBLE) * tile.pixel_size, tile.gap, 1.0) / 2
    return radius


def draw_lines(context: Struct, tile: Struct) -> None:
    """The kernel that draws the cluster in hand, of segments or dots."""
    cluster, first_id = cluster_at(context, tile.entry), first_face_id(tile, tile.entry)
    lens, surface = context.lens, context.draws[cluster.draw].surface
    radius = line_radius(tile, surface)
    fill(tile, depth_bias=depth_bias(lens, surface))
    are_plain_dots = (surface.primitive == DOTS) & (cluster.unclipped != 0)
    with when(are_plain_dots):
        for index, centre in draw_dots(context, tile, cluster, first_id, radius):
            _draw_rectangle(context, tile, tuple(centre), tuple(centre), radius, first_id + index)
    for index in loop(0, where(are_plain_dots, 0, cluster.face_count)):
        line = Face(context, cluster, index)
        ends, shows = Scalar((line.exact_corner(tile, 0), line.exact_corner(tile, 1))), Scalar(True)
        inside = [
            _distance_inside(lens, ClipPoint(*end), lanes(plane), radius)
            for end in ends.value
            for plane in range(PLANES + 1)
        ]
        with when(minimum(*inside) < 0):
            shows.value = clip_segment(lens, ends, radius)
        continue_if(~shows.value)
        start, end = map(on_screen, ends.value)
        _draw_rectangle(context, tile, tuple(start), tuple(end), radius, first_id + index)


def clip_segment(lens: Struct, ends: Scalar, radius: Lanes) -> Lanes:
    """Cut a segment's two ends back to each plane in turn, and tell whether any of it is left."""
    shows = Scalar(True)
    for plane in loop(0, PLANES + 1):
        start, end = (ClipPoint(*point) for point in ends.value)
        start_by, end_by = (_distance_inside(lens, point, plane, radius) for point in (start, end))
        shows.value = (start_by >= 0) | (end_by >= 0)
        break_if(~shows.value)
        with when((start_by < 0) | (end_by < 0)):
            cut = crossing(start, end, start_by, end_by)
            ends.value = where(start_by < 0, (cut, end), (start, cut))
    result: Lanes = shows.value
    return result


def _distance_inside(lens: Struct, point: ClipPoint, plane: Lanes, radius: Lanes) -> Lanes:
    """Lines are clipped by the far plane too, which comes last: the bias would bring them back from beyond it."""
    inside_far = point.z - point.w * lens.least_inverse_depth
    reach = minimum(6 * radius, GUARD_BAND) + 1  # so that what is left of a long line is still long, in every tile
    inside: Lanes = where(plane == PLANES, inside_far, distance_inside(lens, point, plane, reach))
    return inside


def on_screen(point: tuple[Lanes, ...]) -> Vector:
    """Return x, y and inverse depth. A subpixel on, a thin line between two pixels falls in the one that it names."""
    x, y, w, z = point
    return Vector(x / w + 1 / SUBPIXELS, y / w + 1 / SUBPIXELS, z / w)


@subroutine
def _draw_rectangle(
    context: Struct, tile: Struct, first: tuple[Lanes, ...], last: tuple[Lanes, ...], radius: Lanes, face_id: Lanes
) -> None:
    start, end = Vector(*first), Vector(*last)
    along = end - start
    length = sqrt(along.x * along.x + along.y * along.y)
    is_dot = ~(length > 1 / SUBPIXELS)
    first_z, last_z = (
        where(is_dot, maximum(start.z, end.z), each.z) * tile.depth_bias[0] + tile.depth_bias[1]
        for each in (start, end)
    )
    fill(tile.line, start=(start.x, start.y, first_z), end=(end.x, end.y, last_z), radius=radius)

    # Square caps close the joints; on a long line they carry its slope on, so that depth stays true along it.
    dx, dy = where(is_dot, radius, along.x * radius / length), where(is_dot, 0.0, along.y * radius / length)
    dz = where(length > 4 * radius, (last_z - first_z) * radius / length, 0.0)
    a = Corner(snap(start.x - dx + dy), snap(start.y - dy - dx), first_z - dz)
    b = Corner(snap(end.x + dx + dy), snap(end.y + dy - dx), last_z + dz)
    c = Corner(snap(end.x + dx - dy), snap(end.y + dy + dx), last_z + dz)
    d = Corner(snap(start.x - dx - dy), snap(start.y - dy + dx), first_z - dz)
    draw_triangle(context, tile, (a, b, c), face_id)
    draw_triangle(context, tile, (a, c, d), face_id)
