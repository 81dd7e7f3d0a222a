"""Finding what a ray hits: down the tree of instances, and then down the tree of each one's shape.

Float32 only rules things out, four at a time and with room for its errors. What is left is settled in float64. So a ray
needs no bias that could be seen, at any scale, and none slips between two faces.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from engine3d.jit.calls import subroutine
from engine3d.jit.control import Scalar, break_if, continue_if, repeat_while, set_bits, when
from engine3d.jit.functions import cross, dot, lowest_bit, maximum, minimum, where
from engine3d.jit.lanes import DOUBLE, FLOAT, LONG, Lanes, intrinsic, lanes
from engine3d.jit.memory import Span, Struct, fill, local_array, struct
from engine3d.jit.trace import widened
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.paths import FRONT, IS_FLAT
from engine3d.pipeline.layout.trees import BRANCHES, DEEPEST, PADDING

CLEAR, BLOCKED, VEILED = range(3)
ABOVE_ALL, BELOW_ALL = 1 << 62, -1
"""Priorities that a ray has passed: with the first it meets the faces at its origin, and with the second none."""

_WAITING = struct(link="i4", entry="f4")
_NO_LINK = -(1 << 31)
_OVERLAP = 2.0**-20  # by which a face reaches over its edges, as a share of its size
_DEPTH_ROUNDING = 2.0**-22


class _Line(NamedTuple):
    """A ray in a tree's space, in float64. The longest part of its direction is 1 or -1."""

    start: Vector
    direction: Vector
    begin: Lanes
    """The distance along the ray at which it starts."""
    pace: Lanes
    """Its own units in one of the ray's."""


def doubles(vector: Vector) -> Vector:
    """Return a vector in float64."""
    return Vector(*(part.to(DOUBLE) for part in vector))


def turned(matrix: Span, vector: Vector, *, transposed: bool = False) -> Vector:
    """Multiply a vector by a 3 × 3 matrix."""
    rows = [matrix.vector(3 * row) for row in range(3)]
    if transposed:
        return rows[0] * vector.x + rows[1] * vector.y + rows[2] * vector.z
    return Vector(*(dot(row, vector) for row in rows))


@subroutine
def find_hit(job: Struct, ray: Struct) -> Lanes:
    """Fill in what a ray hits next, and tell whether there is anything."""
    best, nearest, far = Scalar((ray.far, lanes(ABOVE_ALL, LONG))), Scalar(ray.far), Scalar(ray.far)
    fill(ray, tolerance=0.0)
    ray.spot.instance = -1
    for number, _, face in _crossings(job, ray, lambda: far.value):
        (distance, priority), tolerance = best.value, face.tolerance + ray.tolerance
        is_tie = (abs(face.distance - distance) <= tolerance) & (face.priority != priority) & (priority != ABOVE_ALL)
        is_nearer = where(is_tie, face.priority > priority, face.distance < distance)
        nearest.value = minimum(nearest.value, face.distance)
        with when(is_nearer):
            best.value, far.value = (face.distance, face.priority), face.distance + 2 * face.tolerance
            fill(ray.spot, instance=number, face=face.number, second=face.second, third=face.third)
            fill(ray, normal=face.normal, tolerance=face.tolerance)
    has_just_passed = nearest.value - ray.passed <= ray.tolerance + ray.passed_tolerance
    fill(ray, distance=best.value[0], priority=best.value[1])
    ray.nearest = where(has_just_passed, minimum(ray.passed, nearest.value), nearest.value)
    return lanes(ray.spot.instance >= 0)


def go_past(ray: Struct) -> None:
    """Have a ray go on from the face that it has hit."""
    fill(ray, passed=ray.nearest, passed_priority=ray.priority, passed_tolerance=ray.tolerance)


@subroutine
def find_blocker(job: Struct, ray: Struct) -> Lanes:
    """Return CLEAR, BLOCKED, or VEILED if it crosses nothing but its `veils`."""
    found = Scalar(CLEAR)
    for _, instance, face in _crossings(job, ray, lambda: ray.far, lambda: found.value == BLOCKED):
        with when(face.distance < ray.far):
            found.value = where(instance.flags & ray.veils != 0, VEILED, BLOCKED)
    return lanes(found.value)


class _Crossing(NamedTuple):
    number: Lanes
    second: Lanes
    third: Lanes
    normal: Vector
    distance: Lanes
    tolerance: Lanes
    priority: Lanes


def _crossings(
    job: Struct, ray: Struct, far: Callable[[], Lanes], is_done: Callable[[], Lanes] = lambda: lanes(False)
) -> Iterator[tuple[Lanes, Struct, _Crossing]]:
    """Loop over the faces that a ray crosses and has not passed, the near ones mostly first."""
    origin, direction, scale = ray.origin.vector(), doubles(ray.direction.vector()), job.tree_scale
    with widened(BRANCHES):
        top = _Line(origin * scale, direction, lanes(0, DOUBLE), scale)
        for leaf, entry in _leaves(job.nodes, job.root, top, (ray.passed * scale * (1 - PADDING)).to(FLOAT), far):
            instance = job.instances[(number := job.leaves[leaf]).as_index()]
            is_left = number == ray.leaves.instance
            continue_if((instance.flags & ray.needs == 0) | (is_left & (instance.flags & IS_FLAT != 0)))
            line = _within(instance, origin, direction, entry.to(DOUBLE) * (1 - PADDING) / scale)
            near_faces, skipped = _sieve(line), where(is_left, ray.leaves.face, -1)
            for own_leaf, _ in _leaves(instance.nodes, instance.root, line, lanes(0.0), far):
                pack = instance.packs[own_leaf]
                for place in set_bits((near_faces(pack) & (pack.faces.load(0) != skipped)).as_bits()):
                    face = _crossing(instance, line, pack, place)
                    gap, tolerance = face.distance - ray.passed, face.tolerance + ray.passed_tolerance
                    is_new = where(face.priority < ray.passed_priority, gap >= -tolerance, gap > tolerance)
                    is_culled = (face.priority & FRONT == 0) & (instance.flags & ray.culls != 0)
                    continue_if(~(is_new & (face.distance > 0)) | is_culled)
                    yield number, instance, face
                    break_if(is_done())
                break_if(is_done())
            break_if(is_done())


def _within(instance: Struct, origin: Vector, direction: Vector, begin: Lanes) -> _Line:
    """It starts at the instance's box, so that float32 can hold it however far it has come."""
    start = turned(instance.tree_from_world, origin - instance.origin.vector() + direction * begin)
    pace = maximum(*abs(direction := turned(instance.tree_from_world, direction)))
    return _Line(start, direction * (1 / pace), begin, pace)


def _leaves(
    nodes: Span, root: Lanes, line: _Line, near: Lanes, far: Callable[[], Lanes]
) -> Iterator[tuple[Lanes, Lanes]]:
    """Loop over the leaves whose boxes a line enters, and where it does. The nearest child is visited first."""
    start, direction = (Vector(*(part.to(FLOAT) for part in each)) for each in line[:2])
    inverse = 1 / Vector(*(intrinsic("copysign", maximum(abs(part), 1e-18), part) for part in direction))
    shift = -start * inverse
    entered = [where(part < 0, 3 * BRANCHES, 0).to(LONG) for part in inverse]  # which of two slabs
    waiting, count, entries = local_array(_WAITING, BRANCHES * DEEPEST), Scalar(1), local_array("f4", BRANCHES)
    fill(waiting[0], link=root, entry=near)
    for _ in repeat_while(lambda: count.value > 0):
        count.value -= 1
        link, entry = Scalar(waiting[count.value].link), Scalar(waiting[count.value].entry)
        limit = ((far() - line.begin) * line.pace).to(FLOAT)
        continue_if(entry.value > limit)
        for _ in repeat_while(lambda: link.value >= 0):  # noqa: B023
            node = nodes[link.value]
            enter, leave = (
                [node.bounds.load(BRANCHES * axis + slabs[axis]) * inverse[axis] + shift[axis] for axis in range(3)]
                for slabs in (entered, [3 * BRANCHES - each for each in entered])
            )
            enter = maximum(maximum(enter[0], near), maximum(*enter[1:]))
            met = (enter <= minimum(minimum(leave[0], limit), minimum(*leave[1:]))).as_bits()
            link.value = _NO_LINK
            break_if(met == 0)
            entries.store(0, enter)
            link.value, entry.value = node.links[lowest_bit(met)], entries[lowest_bit(met)]
            for place in set_bits(met & met - 1):
                known, other = (link.value, entry.value), (node.links[place].to(LONG), entries[place])
                (link.value, entry.value), later = where(other[1] < known[1], (other, known), (known, other))
                fill(waiting[count.value], link=later[0], entry=later[1])
                count.value += 1
        continue_if(link.value == _NO_LINK)
        yield ~link.value, entry.value


def _sieve(line: _Line) -> Callable[[Struct], Lanes]:
    """Return the test of which faces of a pack a line may cross. They are sheared until it is a point, after Woop."""
    x, y, z = abs(line.direction)
    main = where(x >= maximum(y, z), 0, where(y >= z, 1, 2)).to(LONG)
    axes = [where(main == 0, 1, 0).to(LONG), where(main == 2, 1, 2).to(LONG), main]
    parts = local_array("f8", 6)
    for index, part in enumerate((*line.start, *line.direction)):
        parts[index] = part
    slopes = [parts[3 + axis] * parts[3 + main] for axis in axes[:2]]
    point = [(parts[axis] - slope * parts[main]).to(FLOAT) for axis, slope in zip(axes, slopes, strict=False)]
    slopes = [slope.to(FLOAT) for slope in slopes]

    def test(pack: Struct) -> Lanes:
        corners = ([pack.corners.load(BRANCHES * (3 * corner + axis)) for axis in axes] for corner in range(3))
        a, b, c = ([corner[axis] - point[axis] - slopes[axis] * corner[2] for axis in (0, 1)] for corner in corners)
        edges = [first[0] * second[1] - first[1] * second[0] for first, second in ((a, b), (b, c), (c, a))]
        return lanes(minimum(maximum(*edges), -minimum(*edges)) <= pack.slack.load(0))

    return test


def _crossing(instance: Struct, line: _Line, pack: Struct, place: Lanes) -> _Crossing:
    """Möller and Trumbore's test. It skips the rest of the caller's loop if the line misses the face."""
    a, b, c = (
        Vector(*(pack.corners[BRANCHES * (3 * corner + axis) + place].to(DOUBLE) for axis in range(3)))
        for corner in range(3)
    )
    normal, offset = cross(b - a, c - a), a - line.start
    inverse, across = 1 / dot(normal, line.direction), cross(line.direction, offset)
    second, third = dot(across, a - c) * inverse, dot(across, b - a) * inverse
    continue_if(~((second >= -_OVERLAP) & (third >= -_OVERLAP) & (second + third <= 1 + _OVERLAP)))
    step = inverse / line.pace
    distance = line.begin + dot(normal, offset) * step
    tolerance = dot(abs(normal), instance.rounding.vector()) * abs(step) + abs(distance) * _DEPTH_ROUNDING
    priority = instance.priority + where(inverse < 0, lanes(FRONT, LONG), 0)
    return _Crossing(pack.faces[place], second, third, normal, distance, tolerance, priority)
