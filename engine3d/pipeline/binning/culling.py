"""The culling kernel: draws and then their clusters, eight at a time, by the frustum and by their normal cones."""

from dataclasses import dataclass
from functools import partial

from engine3d.jit.control import Scalar, Variable, continue_if, loop, set_bits, when
from engine3d.jit.functions import clamp, dot, length, maximum, minimum, where
from engine3d.jit.lanes import FLOAT, INT, LONG, Lanes, Number, from_lanes, lane_numbers, lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline.binning.overhang import Overhang, line_overhang, overhang_of
from engine3d.pipeline.binning.placing import ball_scale, exact_clip_matrix, place
from engine3d.pipeline.layout import CLUSTER_BITS, CLUSTER_FACES, GUARD_BAND, OUTLINES, SEGMENTS, Z_SORTED
from engine3d.pipeline.layout.context import CULLED_AT_ONCE, INDEX_BITS
from engine3d.pipeline.projecting import (
    ClipMatrix,
    Row,
    clip_matrix,
    corner_indices,
    from_eye,
    gather_attribute,
    padded,
)
from engine3d.pipeline.tasks import claimed, row_holding


@dataclass(frozen=True)
class _Footprint:
    """What a box may cover on the screen."""

    in_view: Lanes
    has_samples: Lanes
    unclipped: Lanes
    most_inverse_depth: Lanes
    left: Lanes
    top: Lanes
    right: Lanes
    bottom: Lanes


def _footprint(lens: Struct, overhang: Overhang, matrix: ClipMatrix, centre: Vector, half_size: Vector) -> _Footprint:
    half_size, margin = padded(centre, half_size), overhang.fixed
    bulge = overhang.bulge * where(lens.orthographic != 0, matrix.w.constant, matrix.z.constant)  # in clip space
    w = matrix.w(centre)
    least_w = w - matrix.w.radius(half_size)

    def reaches(plane: Row, slack: Number = 0.0) -> Lanes:
        return plane(centre) + plane.radius(half_size) >= -slack

    def along(row: Row, size: Lanes) -> tuple[Lanes, ...]:
        last = (size - 1).to(FLOAT)
        middle = row(centre) / w
        radius = ((row + matrix.w * -middle).radius(half_size) + bulge) / least_w + margin
        # A box that reaches behind the eye may cover anything.
        low = where(least_w > 0, clamp((middle - radius).__ceil__(), 0.0, last + 1), 0.0).to(INT)
        high = where(least_w > 0, maximum(minimum((middle + radius).__floor__(), last), -1.0), last).to(INT)
        in_view = reaches(row + matrix.w * margin, bulge) & reaches(matrix.w * (last + margin) + row * -1, bulge)
        return in_view, radius, low, high

    in_x, radius_x, left, right = along(matrix.x, lens.width)
    in_y, radius_y, top, bottom = along(matrix.y, lens.height)
    near, far = lens.most_inverse_depth, lens.least_inverse_depth
    in_depth = reaches(matrix.w * near + matrix.z * -1) & reaches(matrix.z + matrix.w * -far)
    nearest = where(least_w > 0, (matrix.z(centre) + matrix.z.radius(half_size)) / least_w, near)
    unclipped = (nearest < near) & (radius_x + radius_y < GUARD_BAND / 8)
    has_samples = (left <= right) & (top <= bottom)
    return _Footprint(in_x & in_y & in_depth, has_samples, unclipped, nearest, left, top, right, bottom)


def cull_draws(context: Struct, z_sort: bool) -> None:
    """List the visible clusters. A task is a run of all the draws' clusters, and lists those from its own start on."""
    bins, starts = context.bins, context.cluster_starts
    for task in claimed(context.tasks):
        first, end = task * CULLED_AT_ONCE, (task + 1) * CULLED_AT_ONCE
        listed = Scalar(first)
        for index in loop(row_holding(starts, first), minimum(row_holding(starts, end - 1) + 1, context.draws.length)):
            draw = context.draws[index]
            matrix, box = exact_clip_matrix(context, draw), (draw.centre.vector(), draw.half_size.vector())
            overhang = overhang_of(context.lens, draw.surface, partial(_scale_balls, context, index), Scalar)
            continue_if(~_footprint(context.lens, overhang, matrix, *box).in_view)
            place(context, draw, matrix, bins.placements[index])  # tasks that share a draw write the same numbers
            run = maximum(first - starts[index], 0), minimum(end, starts[index + 1]) - starts[index]
            if z_sort:
                with when(draw.queue == Z_SORTED):
                    _list_faces(context, index, *run, listed)
                continue_if(draw.queue == Z_SORTED)
            _list_clusters(context, index, *run, listed)
        bins.visible_counts[task] = listed.value - first


def _scale_balls(context: Struct, index: Lanes) -> tuple[Lanes, Lanes]:
    """Fill in a draw's scale, and return it with its largest size."""
    context.bins.placements[index].scale = scale = ball_scale(context, context.draws[index])
    return scale, context.draws[index].largest_size


def _list_clusters(context: Struct, index: Lanes, first: Lanes, end: Lanes, listed: Scalar) -> None:
    """List some clusters, but for those out of view or facing away. They sort front to back, for early-Z."""
    draw, placement = context.draws[index], context.bins.placements[index]
    shape, surface = draw.shape, draw.surface

    def scale_and_sizes(start: Lanes) -> tuple[Lanes, Lanes]:
        return placement.scale, shape.cluster_sizes.load(start)

    for start in loop(first, end, WIDTH):
        cluster = shape.clusters.gather_structs([start + lane for lane in range(WIDTH)])
        weight = placement.viewpoint[3]
        to_eye = placement.viewpoint.vector() - cluster.centre * weight
        slack = cluster.cone_sine * length(to_eye) + length(cluster.half_size) * abs(weight)
        facing, one_sided = dot(cluster.cone_axis, to_eye), surface.two_sided + draw.shows_backs <= 0
        # Outlines run only where some faces are seen from the front and others from behind.
        is_culled = where(surface.primitive == OUTLINES, abs(facing) > slack, (facing + slack < 0) & one_sided)
        overhang = overhang_of(context.lens, surface, partial(scale_and_sizes, start), Variable)
        footprint = _footprint(context.lens, overhang, clip_matrix(placement), cluster.centre, cluster.half_size)
        first_face = (lane_numbers() + start) * CLUSTER_FACES
        _append(
            context.bins,
            listed,
            footprint,
            wanted=(lane_numbers() < end - start) & ~is_culled,
            order=-footprint.most_inverse_depth,
            draw=index,
            queue=draw.queue,
            first_face=first_face,
            face_count=minimum(shape.face_count - first_face, CLUSTER_FACES),
            first_vertex=cluster.first_vertex,
            vertex_count=cluster.vertex_count,
            skipped_vertices=0,
            partly_away=((facing < 0.5 * slack) & one_sided).to(INT),
        )


def _list_faces(context: Struct, index: Lanes, first: Lanes, end: Lanes, listed: Scalar) -> None:
    """List some faces of a z-sorted draw, each as a cluster of its own. They sort back to front, by mean depth."""
    draw, placement = context.draws[index], context.bins.placements[index]
    shape, surface = draw.shape, draw.surface
    overhang = line_overhang(context.lens, surface)
    for start in loop(first & -WIDTH, end, WIDTH):  # so that the lanes share a cluster
        corners = corner_indices(shape, [start + lane for lane in range(WIDTH)])
        a, b, c = (Vector(*gather_attribute(shape, "position", vertices)) for vertices in corners)
        low, high = minimum(a, b, c), maximum(a, b, c)
        middle = where(surface.primitive == SEGMENTS, (a + b) * 0.5, (a + b + c) * (1 / 3))
        first_vertex = shape.clusters[start >> CLUSTER_BITS].first_vertex
        vertices = [from_lanes([vertex.to(INT) for vertex in corner]) - first_vertex for corner in corners]
        _append(
            context.bins,
            listed,
            _footprint(context.lens, overhang, clip_matrix(placement), (low + high) * 0.5, (high - low) * 0.5),
            wanted=(lane_numbers() >= first - start) & (lane_numbers() < end - start),
            order=-dot(from_eye(placement, middle), context.lens.forward.vector()),
            draw=index,
            queue=draw.queue,
            first_face=lane_numbers() + start,
            face_count=1,
            first_vertex=first_vertex,
            vertex_count=maximum(*vertices) + 1,
            skipped_vertices=minimum(*vertices),
            partly_away=0,
        )


def _append(bins: Struct, listed: Scalar, footprint: _Footprint, wanted: Lanes, order: Lanes, **fields: Number) -> None:
    """Add the wanted lanes as visible clusters, each with a key that sorts by queue and then by `order`."""
    bits = order.bits_as(INT)
    rank = bits ^ (bits >> 31 | -(1 << 31))  # floats now sort as unsigned integers do
    for name in ("unclipped", "most_inverse_depth", "left", "top", "right", "bottom"):
        fields[name] = getattr(footprint, name)
    fields["unclipped"] = lanes(fields["unclipped"], INT)
    for lane in set_bits((wanted & footprint.in_view & footprint.has_samples).as_bits()):
        index = listed.value
        fill(bins.clusters[index], **{name: lanes(number).lane(lane) for name, number in fields.items()})
        bins.keys[index] = (lanes(fields["queue"], LONG) << 32 | rank.lane(lane).as_index()) << INDEX_BITS | index
        listed.value = index + 1
