"""Finding the clusters of a draw that may be seen, eight at a time, and listing them as patches."""

from dataclasses import dataclass

from engine3d.jit.control import loop, when
from engine3d.jit.functions import clamp, dot, length, maximum, minimum, where
from engine3d.jit.lanes import FLOAT, INT, LONG, Lanes, Number, from_lanes, lanes
from engine3d.jit.marks import inline
from engine3d.jit.memory import Struct
from engine3d.jit.trace import WIDTH
from engine3d.jit.vectors import Vector
from engine3d.pipeline.binning.placing import exact_screen_rows
from engine3d.pipeline.layout import CLUSTER_FACES, CLUSTER_FLOATS, FACES, GUARD, INDEX_BITS, PAINTED, SEGMENTS
from engine3d.pipeline.projecting import (
    Row,
    ScreenRows,
    corner_indices,
    from_eye,
    lane_numbers,
    screen_rows,
    vertex_floats,
)

_ROUNDING = 2e-6  # how far float32 may misplace a point, as a share of its coordinates


@dataclass(frozen=True)
class _Footprint:
    """What a box may cover on the screen."""

    in_view: Lanes
    has_samples: Lanes
    safe: Lanes
    nearness: Lanes
    left: Lanes
    top: Lanes
    right: Lanes
    bottom: Lanes


def _footprint(frame: Struct, draw: Struct, rows: ScreenRows, centre: Vector, half_size: Vector) -> _Footprint:
    lens, surface = frame.lens, frame.scene.surfaces[draw.surface]
    half_size = half_size + _ROUNDING * maximum(*(abs(centre) + half_size))
    line_width = maximum(surface.line_width * (lanes(1) << lens.sample_bits), 1.0)  # none is drawn thinner
    margin = where(surface.primitive == FACES, 0.02, 0.75 * line_width + 0.02)
    w = rows.w(centre)
    least_w = w - rows.w.swing(half_size)

    def reaches(side: Row) -> Lanes:
        return side(centre) + side.swing(half_size) >= 0

    def along(row: Row, size: Lanes) -> tuple[Lanes, ...]:
        last = (size - 1).to(FLOAT)
        middle = row(centre) / w
        radius = (row + rows.w * -middle).swing(half_size) / least_w + margin
        # A box that reaches behind the eye may cover anything.
        low = where(least_w > 0, clamp((middle - radius).__ceil__(), 0.0, last + 1), 0.0).to(INT)
        high = where(least_w > 0, maximum(minimum((middle + radius).__floor__(), last), -1.0), last).to(INT)
        return (
            reaches(row + rows.w * margin) & reaches(rows.w * (last + margin) + row * -1),
            radius,
            low,
            high,
        )

    (in_x, radius_x, left, right), (in_y, radius_y, top, bottom) = along(rows.x, lens.width), along(rows.y, lens.height)
    in_depth = reaches(rows.w * lens.most_nearness + rows.n * -1) & reaches(rows.n + rows.w * -lens.least_nearness)
    nearness = where(least_w > 0, (rows.n(centre) + rows.n.swing(half_size)) / least_w, lens.most_nearness)
    safe = (nearness < lens.most_nearness) & (radius_x + radius_y < GUARD / 8)
    return _Footprint(
        in_x & in_y & in_depth, (left <= right) & (top <= bottom), safe, nearness, left, top, right, bottom
    )


@inline
def in_view(frame: Struct, draw: Struct) -> Lanes:
    """Tell whether any of a draw may be seen."""
    shape = frame.scene.shapes[draw.shape]
    return _footprint(
        frame, draw, exact_screen_rows(frame, draw), shape.centre.vector(), shape.half_size.vector()
    ).in_view


@inline
def list_clusters(frame: Struct, index: Lanes, layer: Lanes) -> None:
    """List a draw's clusters, but for those out of view or facing away. The nearest will be drawn first."""
    draw, placement = frame.scene.draws[index], frame.bins.placements[index]
    shape, surface = frame.scene.shapes[draw.shape], frame.scene.surfaces[draw.surface]
    for start in loop(0, shape.cluster_count, WIDTH):
        rows = [(start + lane) * CLUSTER_FLOATS for lane in range(WIDTH)]
        floats = [part for offset in (0, 4, 8) for part in shape.clusters.gather_fours([row + offset for row in rows])]
        centre, half_size, cone_axis = Vector(*floats[:3]), Vector(*floats[3:6]), Vector(*floats[6:9])
        cone_sine, first_vertex, vertex_count = floats[9], floats[10].bits_as(INT), floats[11].bits_as(INT)

        weight = placement.viewpoint[3]
        to_eye = placement.viewpoint.vector() - centre * weight
        faces_away = dot(cone_axis, to_eye) + cone_sine * length(to_eye) + length(half_size) * abs(weight) < 0
        seen = _footprint(frame, draw, screen_rows(placement), centre, half_size)
        wanted = (lane_numbers() < shape.cluster_count - start) & ~(faces_away & (surface.two_sided == 0))
        first = (lane_numbers() + start) * CLUSTER_FACES
        faces = {"draw": index, "first": first, "count": minimum(shape.face_count - first, CLUSTER_FACES)}
        vertices = {"first_vertex": first_vertex, "vertex_count": vertex_count}
        _append(frame.bins, seen, wanted, -seen.nearness, layer, **faces, **vertices)


@inline
def list_faces(frame: Struct, index: Lanes) -> None:
    """List each face of a z-sorted draw as a patch of its own. The farthest, by mean depth, will be drawn first."""
    draw, placement = frame.scene.draws[index], frame.bins.placements[index]
    shape, surface = frame.scene.shapes[draw.shape], frame.scene.surfaces[draw.surface]
    for start in loop(0, shape.face_count, WIDTH):
        corners = corner_indices(shape, [start + lane for lane in range(WIDTH)])
        a, b, c = (Vector(*vertex_floats(shape, vertices, 0)[:3]) for vertices in corners)
        low, high = minimum(a, b, c), maximum(a, b, c)
        seen = _footprint(frame, draw, screen_rows(placement), (low + high) * 0.5, (high - low) * 0.5)
        middle = where(surface.primitive == SEGMENTS, (a + b) * 0.5, (a + b + c) * (1 / 3))
        depth = dot(from_eye(placement, middle), frame.lens.forward.vector())
        faces = lane_numbers() + start
        first_vertex, last_vertex = (extreme(*map(from_lanes, corners)) for extreme in (minimum, maximum))
        vertices = {"first_vertex": first_vertex, "vertex_count": last_vertex - first_vertex + 1}
        wanted = faces < shape.face_count
        _append(frame.bins, seen, wanted, -depth, PAINTED, draw=index, first=faces, count=1, **vertices)


def _append(bins: Struct, seen: _Footprint, wanted: Lanes, rank: Lanes, layer: Number, **fields: Number) -> None:
    """Add the wanted lanes' patches, each with a key that sorts by layer and then by rank."""
    bits, wanted = rank.bits_as(INT), wanted & seen.in_view & seen.has_samples
    ordered = bits ^ (bits >> 31 | -(1 << 31))  # now they sort as unsigned integers do
    fields |= {field: getattr(seen, field) for field in ("safe", "nearness", "left", "top", "right", "bottom")}
    with when(wanted.any()):
        place, kept, patches, keys = bins.patch_count, wanted.as_bits(), bins.patches, bins.keys
        for lane in range(WIDTH):  # each is written, and the next overwrites it if it is not wanted
            for field, number in {"layer": layer, **fields}.items():
                setattr(patches[place], field, lanes(number).lane(lane))
            keys[place] = (lanes(layer, LONG) << 32 | ordered.lane(lane).as_index()) << INDEX_BITS | place
            place += kept >> lane & 1
        bins.patch_count = place
