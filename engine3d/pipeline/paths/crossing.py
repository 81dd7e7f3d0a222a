"""Where a ray crosses the faces of a pack.

Float32 only rules faces out, four at a time and with room for its errors. What is left is settled in float64. So a ray
needs no bias that could be seen, at any scale, and none slips between two faces.
"""

from typing import Any

from engine3d.jit.control import Scalar, continue_if, set_bits, when
from engine3d.jit.functions import cross, dot, maximum, minimum, where
from engine3d.jit.lanes import DOUBLE, LONG, Lanes, lanes
from engine3d.jit.memory import Struct, fill
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.rays import FRONT, IS_MEDIUM
from engine3d.pipeline.layout.trees import PACKED

_OVERLAP = 2.0**-20  # by which a face reaches over its edges, as a share of its size
_DEPTH_ROUNDING = 2.0**-22


def shear_of(start: Vector, direction: Vector) -> dict[str, Any]:
    """Return a walker's fields for the shear that makes its ray a point, after Woop."""
    x, y, z = abs(direction)
    is_x, is_z = x >= maximum(y, z), z > maximum(x, y)

    def in_order(x: Any, y: Any, z: Any) -> Vector:
        return Vector(where(is_x, y, x), where(is_z, y, z), where(is_x, x, where(is_z, z, y)))

    start, direction = in_order(*start), in_order(*direction)
    slopes = direction.x * (run := 1 / direction.z), direction.y * run
    point = start.x - slopes[0] * start.z, start.y - slopes[1] * start.z
    return {"axes": in_order(0, PACKED, 2 * PACKED), "slopes": slopes, "point": point}


def sieve(walker: Struct, pack: Struct) -> Lanes:
    """Return a bit for each face that the ray may cross."""
    rows = [pack.corners.after(walker.axes[axis].as_index()) for axis in range(3)]
    a, b, c = (
        [rows[axis].load(start) - walker.point[axis] - walker.slopes[axis] * rows[2].load(start) for axis in (0, 1)]
        for start in range(0, 9 * PACKED, 3 * PACKED)
    )
    edges = [first[0] * second[1] - first[1] * second[0] for first, second in ((a, b), (b, c), (c, a))]
    is_near = minimum(maximum(*edges), -minimum(*edges)) <= pack.slack.load(0)
    return lanes(is_near & (pack.faces.load(0) != walker.skipped_face)).as_bits()


def settle(walker: Struct, instance: Struct, pack: Struct) -> Lanes:
    """Try a walker's candidates by Möller and Trumbore's test, and tell whether its ray has a new hit."""
    ray, has_hit = walker.ray, Scalar(False)
    for place in set_bits(walker.candidates):
        a, b, c = (
            Vector(*(pack.corners[PACKED * (3 * corner + axis) + place].to(DOUBLE) for axis in range(3)))
            for corner in range(3)
        )
        normal = cross(b - a, c - a)
        offset, direction = a - walker.start.vector(), walker.direction.vector()
        inverse, across = 1 / dot(normal, direction), cross(direction, offset)
        second, third = dot(across, a - c) * inverse, dot(across, b - a) * inverse
        distance = walker.begin + dot(normal, offset) * inverse
        tolerance = dot(abs(normal), instance.rounding.vector()) * abs(inverse) + distance * _DEPTH_ROUNDING
        priority = instance.priority + where(inverse < 0, lanes(FRONT, LONG), 0)
        gap, leeway = distance - ray.passed, tolerance + ray.passed_tolerance
        is_new = where(priority < ray.passed_priority, gap >= -leeway, gap > leeway)
        is_within = (minimum(second, third, 1 - second - third) >= -_OVERLAP) & (distance > 0) & (distance < ray.far)
        is_shown = (inverse < 0) | (instance.flags & ray.culls == 0)
        continue_if(~(is_within & is_new & is_shown))

        with when(instance.flags & IS_MEDIUM != 0, rare=True), when(inverse > 0):
            _note_exit(ray.exit, instance.key, distance, tolerance)
        ray.nearest = minimum(ray.nearest, where(gap <= leeway, minimum(ray.passed, distance), distance))
        is_tie = (abs(distance - ray.distance) <= tolerance + ray.tolerance) & (ray.spot.instance >= 0)
        continue_if(where(is_tie & (priority != ray.priority), priority < ray.priority, distance >= ray.distance))
        fill(ray.spot, instance=walker.instance, face=pack.faces[place], second=second, third=third)
        fill(ray, flags=instance.flags, normal=normal, distance=distance, priority=priority, tolerance=tolerance)
        has_hit.value = True
    return lanes(has_hit.value)


def left_medium(ray: Struct) -> Lanes:
    """Return the key of the medium that ends where a ray has hit: 0 if none does, and -1 if several do."""
    is_exit = (ray.spot.instance >= 0) & (ray.exit.distance <= ray.distance + 2 * ray.tolerance)
    return lanes(where(is_exit, ray.exit.key, 0))


def _note_exit(nearest: Struct, key: Lanes, distance: Lanes, tolerance: Lanes) -> None:
    is_tie = abs(distance - nearest.distance) <= 2 * tolerance
    with when(is_tie | (distance < nearest.distance)):
        fill(nearest, distance=distance, key=where(is_tie & (key != nearest.key), -1, key))
