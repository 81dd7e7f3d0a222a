"""Each draw's matrices for one picture. They are worked out in float64, relative to the eye, and only then rounded."""

from collections.abc import Iterable

from engine3d.jit.functions import clamp, cross, dot, maximum, minimum, sqrt, where
from engine3d.jit.lanes import DOUBLE, FLOAT, LONG, Lanes, lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.context import FINGERPRINT_BITS, PRIORITY_BITS
from engine3d.pipeline.projecting import ClipMatrix, Row

_EXPONENT = 0x7FF << 52
_SIZE_BITS = PRIORITY_BITS - FINGERPRINT_BITS


def exact_clip_matrix(context: Struct, draw: Struct) -> ClipMatrix:
    """Return the matrix from a draw's mesh to clip space."""
    lens, eye_from_mesh = context.lens, exact_eye_from_mesh(context, draw)
    right, down, depth = (_combine(eye_from_mesh, axis.vector()) for axis in (lens.right, lens.down, lens.forward))
    one = Row(Vector(*[lanes(0, DOUBLE)] * 3), lanes(1, DOUBLE))
    orthographic = lens.orthographic != 0
    w, z = _choose(orthographic, one, depth), _choose(orthographic, depth * -1, one)
    x, y = right * lens.focal[0] + w * lens.centre[0], down * lens.focal[1] + w * lens.centre[1]
    # Only ratios matter, so w can be brought near 1, where float32 has room for its products at any model size.
    scale = _inverse_power_of_two(abs(w(draw.centre.vector())) + w.radius(draw.half_size.vector()))
    return ClipMatrix(x * scale, y * scale, w * scale, z * scale)


def place(context: Struct, draw: Struct, matrix: ClipMatrix, placement: Struct) -> None:
    """Fill in the placement of a draw that is in view."""
    eye_from_mesh = exact_eye_from_mesh(context, draw)
    a, b, c = (row.slope for row in eye_from_mesh)
    cofactors = [part for row in (cross(b, c), cross(c, a), cross(a, b)) for part in row]
    handedness = where(dot(a, cross(b, c)) < 0, -1.0, 1.0)

    # The eye is where x, y and w are all 0. The sign makes it lie in front of the faces that are seen from the front.
    x, y, w, _ = matrix
    across = cross(y.slope, w.slope)
    eye = across * x.constant + cross(w.slope, x.slope) * y.constant + cross(x.slope, y.slope) * w.constant
    origin = Vector(*(row.constant for row in eye_from_mesh))
    fill(
        placement,
        clip_from_mesh=_entries(matrix),
        exact_clip_from_mesh=_entries(matrix),
        eye_from_mesh=_entries(eye_from_mesh),
        normal_matrix=_near_one(cofactors, handedness),
        viewpoint=_near_one([*-eye, dot(x.slope, across)], handedness),
        handedness=handedness,
        priority=_priority(draw, eye_from_mesh),
        origin_distance=sqrt(dot(origin, origin)),
    )


def ball_scale(context: Struct, draw: Struct) -> Lanes:
    """Return the median of how much a draw's three axes are scaled, so that stretching one leaves its balls alone."""
    squares = (row.slope * row.slope for row in exact_eye_from_mesh(context, draw))
    x, y, z = sum(squares, start=Vector(0.0, 0.0, 0.0))
    scale: Lanes = sqrt(maximum(minimum(x, y), minimum(maximum(x, y), z))).to(FLOAT)
    return scale


def _priority(draw: Struct, eye_from_mesh: list[Row]) -> Lanes:
    """Return what ranks coincident draws from any viewpoint. The smaller is higher, so that a sign shows on its wall.

    See-through ones of one size then go by their fingerprints, so that their blend does not depend on their order.
    """
    spans = [row.slope * draw.half_size.vector() for row in eye_from_mesh]
    squared_size = sum((dot(span, span) for span in spans), start=lanes(0, DOUBLE))
    # A float's high bits are its logarithm. The odd factor keeps round sizes off the steps, where they would flicker.
    logarithm = ((squared_size * 1.0471).bits_as(LONG) >> 49) - (1023 << 3)
    smallness: Lanes = clamp((1 << _SIZE_BITS - 1) - logarithm, 0, (1 << _SIZE_BITS) - 1)
    fingerprint: Lanes = draw.fingerprint & (1 << FINGERPRINT_BITS) - 1
    return smallness << FINGERPRINT_BITS | fingerprint


def exact_eye_from_mesh(context: Struct, draw: Struct) -> list[Row]:
    """Return the matrix from a shape's positions to world axes about the eye."""
    matrices, origin = context.matrices, draw.origin.vector()
    starts = [16 * draw.object.as_index() + 4 * axis for axis in range(3)]
    return [
        Row(slope := matrices.vector(start), matrices[start + 3] - context.lens.eye[axis] + dot(slope, origin))
        for axis, start in enumerate(starts)
    ]


def _combine(rows: list[Row], weights: Vector) -> Row:
    return rows[0] * weights.x + rows[1] * weights.y + rows[2] * weights.z


def _choose(condition: Lanes, if_true: Row, if_false: Row) -> Row:
    return Row(where(condition, if_true.slope, if_false.slope), where(condition, if_true.constant, if_false.constant))


def _inverse_power_of_two(size: Lanes) -> Lanes:
    """Return about 1 / size. Scaling by a power of two changes no rounding."""
    inverse: Lanes = 1 / (maximum(size, 1e-300).bits_as(LONG) & lanes(_EXPONENT, LONG)).bits_as(DOUBLE)
    return inverse


def _near_one(numbers: list[Lanes], sign: Lanes) -> list[Lanes]:
    scale = _inverse_power_of_two(maximum(*map(abs, numbers))) * sign
    return [number * scale for number in numbers]


def _entries(rows: Iterable[Row]) -> list[Lanes]:
    return [entry for row in rows for entry in (*row.slope, row.constant)]
