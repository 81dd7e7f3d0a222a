"""Each draw's matrices for one frame. They are worked out in float64, relative to the eye, and only then rounded."""

from collections.abc import Iterable

from engine3d.jit.functions import cross, dot, maximum, where
from engine3d.jit.lanes import DOUBLE, LONG, Lanes, lanes
from engine3d.jit.marks import inline
from engine3d.jit.memory import Span, Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.projecting import Row, ScreenRows

_EXPONENT = 0x7FF << 52


def exact_screen_rows(frame: Struct, draw: Struct) -> ScreenRows:
    """Return the matrix from a draw's mesh to the screen."""
    lens, shape = frame.lens, frame.scene.shapes[draw.shape]
    world = _eye_rows(frame, draw)
    right, down, depth = (_combine(world, axis.vector()) for axis in (lens.right, lens.down, lens.forward))
    one = Row(Vector(*[lanes(0, DOUBLE)] * 3), lanes(1, DOUBLE))
    flat = lens.orthographic != 0
    w, n = _choose(flat, one, depth), _choose(flat, depth * -1, one)
    x, y = right * lens.focal[0] + w * lens.centre[0], down * lens.focal[1] + w * lens.centre[1]
    # Only ratios matter, so w can be brought near 1, where float32 has room for its products at any model size.
    scale = _inverse_power_of_two(abs(w(shape.centre.vector())) + w.swing(shape.half_size.vector()))
    return ScreenRows(x * scale, y * scale, w * scale, n * scale)


@inline
def place(frame: Struct, draw: Struct, placement: Struct) -> None:
    """Fill in the placement of a draw that is in view."""
    screen, world = exact_screen_rows(frame, draw), _eye_rows(frame, draw)
    _store(placement.exact, _entries(screen))
    _store(placement.screen_from_mesh, _entries(screen))
    _store(placement.eye_from_mesh, _entries(world))

    a, b, c = (row.slope for row in world)
    cofactors = [part for row in (cross(b, c), cross(c, a), cross(a, b)) for part in row]
    handedness = where(dot(a, cross(b, c)) < 0, -1.0, 1.0)
    placement.handedness = handedness
    _store(placement.normal_matrix, _near_one(cofactors, handedness))

    # The eye is where x, y and w are all 0. The sign makes it lie in front of the faces that are seen from the front.
    x, y, w, _ = screen
    across = cross(y.slope, w.slope)
    eye = across * x.constant + cross(w.slope, x.slope) * y.constant + cross(x.slope, y.slope) * w.constant
    _store(placement.viewpoint, _near_one([*-eye, dot(x.slope, across)], handedness))


def _eye_rows(frame: Struct, draw: Struct) -> list[Row]:
    """Return the matrix from a shape's stored points to world axes about the eye."""
    matrices, origin = frame.scene.matrices, frame.scene.shapes[draw.shape].origin.vector()
    starts = [16 * draw.object.as_index() + 4 * axis for axis in range(3)]
    return [
        Row(slope := matrices.vector(start), matrices[start + 3] - frame.lens.eye[axis] + dot(slope, origin))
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


def _store(target: Span, numbers: Iterable[Lanes]) -> None:
    for index, number in enumerate(numbers):
        target[index] = number
