"""Which of two faces shows, where their depths in the visibility buffer are too close to tell.

Their exact planes tell whether they are apart. If they are coincident, the winner goes by nothing that changes with the
view but the side that is seen, so there is no z-fighting.
"""

from engine3d.jit.calls import subroutine
from engine3d.jit.control import Scalar, when
from engine3d.jit.functions import maximum, where
from engine3d.jit.lanes import DOUBLE, Lanes, lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout import BLENDED, CUT_OUT
from engine3d.pipeline.layout.context import FINGERPRINT_BITS
from engine3d.pipeline.layout.tile import ID_MASK, SIDE_SHIFT
from engine3d.pipeline.projecting import evaluate, rows_of
from engine3d.pipeline.raster.face_ids import Face
from engine3d.pipeline.raster.rounding import sample_width

_PARALLEL = 0.04  # how far slopes may differ: about 2°, which leaves room for the rounding of small faces
_POINT_ERROR = 2.0**-20  # of a coordinate: some sixteen roundings to float32, or one to six decimals


@subroutine
def break_tie(
    context: Struct, tile: Struct, face_id: Lanes, rival_id: Lanes, x: Lanes, y: Lanes, nearer: Lanes
) -> Lanes:
    """Return a bit for each sample near (x, y) that a face wins from a rival, given those where it seems `nearer`.

    That stands if the two merely cross there, or if the rival is the far plane or the backdrop.
    """
    last, winners = tile.last_tie, Scalar(nearer)
    with when(rival_id != 0):
        with when((last.face_id != face_id) | (last.rival_id != rival_id)):
            crossing, wins = _judge(context, tile, face_id, rival_id, x.to(DOUBLE), y.to(DOUBLE))
            fill(last, face_id=face_id, rival_id=rival_id, crossing=crossing, wins=wins)
        winners.value = where(last.crossing, nearer, -last.wins)
    result: Lanes = winners.value
    return result


def _judge(context: Struct, tile: Struct, face_id: Lanes, rival_id: Lanes, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """Tell whether two faces cross at a sample and, if they do not, whether the first shows."""
    face, rival = Face.by_id(context, tile, face_id), Face.by_id(context, tile, rival_id)
    crossing, wins = Scalar(False), Scalar(_outranks(face, face_id, rival, rival_id))
    with when((face_id > ID_MASK) & (rival_id > ID_MASK)):  # lines have no planes
        own, other = face.depth_plane(tile), rival.depth_plane(tile)
        width, gap = sample_width(tile, evaluate(own, x, y)), evaluate(own - other, x, y)
        tilt = width + _slope(own)  # the change of inverse depth if a face moves a sample's width along its normal
        samples_in_a_unit = width * maximum(context.lens.focal[0], context.lens.focal[1]) ** 2
        are_apart = abs(gap) > (point_error(face) + point_error(rival)) * samples_in_a_unit * tilt
        # Rounding tilts the slivers of a drawing's fills, so where a draw order decides, meeting is enough.
        is_tilted = ~(_slope(own - other) <= _PARALLEL * tilt)
        crossing.value = is_tilted & (are_apart | (face.draw.rank == rival.draw.rank))
        wins.value = where(are_apart, gap > 0, wins.value)
    return crossing.value, wins.value


def _slope(plane: Vector) -> Lanes:
    return abs(plane.x) + abs(plane.y)


def point_error(face: Face) -> Lanes:
    """Return how far, in the world, rounding in the mesh may have moved a face."""
    error = maximum(*(abs(face.point(corner)) for corner in range(3))) * _POINT_ERROR + face.draw.origin_rounding
    largest: Lanes = maximum(*(row.radius(error) for row in rows_of(face.placement.eye_from_mesh, 3)))
    return largest


def _outranks(face: Face, face_id: Lanes, rival: Face, rival_id: Lanes) -> Lanes:
    """Apply the rules for coincident faces, which docs/modes.md gives."""
    differ_in_size = (face.placement.priority ^ rival.placement.priority) >> FINGERPRINT_BITS != 0

    def ranks(face: Face, face_id: Lanes) -> list[Lanes]:
        decal = where(face.cluster.queue == BLENDED, 2, where(face.cluster.queue == CUT_OUT, 1, 0))
        order = face.placement.priority, face.cluster.draw, face.shape.face_numbers[face.index]
        return [face.draw.rank, where(differ_in_size, decal, 0), face_id >> SIDE_SHIFT, decal, *order]

    higher = lanes(False)
    for own, other in reversed(list(zip(ranks(face, face_id), ranks(rival, rival_id), strict=True))):
        higher = (own > other) | ((own == other) & higher)
    return higher
