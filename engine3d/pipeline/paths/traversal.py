"""Finding what rays hit: down the tree of instances, and then down the tree of each one's shape.

One ray alone would keep the processor waiting: for memory, and at branches that cannot be predicted. So many are under
way at once. All whose next step is of one kind take it in turn, with no branch, and their work overlaps.
"""

from collections.abc import Callable, Iterator

from engine3d.jit.control import Scalar, break_if, continue_if, forever, loop, set_bits, when
from engine3d.jit.functions import dot, maximum, minimum, where
from engine3d.jit.lanes import DOUBLE, FLOAT, INT, LONG, Lanes, interleaved, intrinsic, lane_numbers, lanes
from engine3d.jit.memory import Span, Struct, fill, local_array
from engine3d.jit.trace import widened
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.rays import IS_FLAT, WALKERS
from engine3d.pipeline.layout.trees import (
    BRANCHES,
    END,
    INSTANCE_LEAF,
    KIND_BITS,
    PACK_LEAF,
    PADDING,
    SCENE_NODE,
    SHAPE_NODE,
)
from engine3d.pipeline.paths.crossing import aim_sieve, settle, sieve

ABOVE_ALL, BELOW_ALL = 1 << 62, -1
"""Priorities that a ray has passed: with the first it meets the faces at its origin, and with the second none."""

_SETTLING, _IDLE = END + 1, END + 2
_KIND = (1 << KIND_BITS) - 1
_NO_KEY = (1 << 31) - 1


def doubles(vector: Vector) -> Vector:
    """Return a vector in float64."""
    return Vector(*(part.to(DOUBLE) for part in vector))


def turned(matrix: Span, vector: Vector, *, transposed: bool = False) -> Vector:
    """Multiply a vector by a 3 × 3 matrix."""
    rows = [matrix.vector(3 * row) for row in range(3)]
    if transposed:
        return rows[0] * vector.x + rows[1] * vector.y + rows[2] * vector.z
    return Vector(*(dot(row, vector) for row in rows))


def go_past(ray: Struct) -> None:
    """Have a ray go on from the face that it has hit."""
    fill(ray, passed=ray.nearest, passed_priority=ray.priority, passed_tolerance=ray.tolerance)


def cast_rays(
    scene: Struct, walkers: Span, count: Lanes, start: Callable[[Struct], None], finish: Callable[[Struct], Lanes]
) -> None:
    """Cast a ray for each of `count` items.

    `start` fills in a walker's ray for its item. `finish` takes what that has hit, and tells whether it is to be cast
    again, as it has been changed.
    """
    steps, started = local_array("u1", WALKERS), Scalar(0)
    for number in loop(0, WALKERS):
        walkers[number].item, steps[number] = -1, where(number < count, END, _IDLE)

    def each(step: int) -> Iterator[tuple[Lanes, Struct]]:
        with widened(WALKERS):
            due = (steps.load(0) == step).as_bits()
        for number in set_bits(due):
            yield number, walkers[number]

    idle = Scalar(maximum(WALKERS - count, 0))
    with widened(BRANCHES):
        for _ in forever():
            for number, walker in each(END):
                again = Scalar(False)
                with when(walker.item >= 0):
                    again.value = finish(walker)
                with when(~again.value):
                    steps[number], idle.value = _IDLE, idle.value + (started.value == count)
                    continue_if(started.value == count)
                    walker.item, started.value = started.value, started.value + 1
                    start(walker)
                steps[number] = _set_out(scene, walker)
            break_if(idle.value == WALKERS)
            for number, walker in each(SCENE_NODE):
                steps[number] = _open(walker, scene.nodes, walker.in_scene) & _KIND
            for number, walker in each(INSTANCE_LEAF):
                steps[number] = _enter(scene, walker) & _KIND
            for number, walker in each(SHAPE_NODE):
                instance = scene.instances[walker.instance.as_index()]
                steps[number] = _fetched(instance, _open(walker, instance.nodes, walker.in_shape)) & _KIND
            for number, walker in each(PACK_LEAF):
                instance = scene.instances[walker.instance.as_index()]
                walker.candidates = candidates = sieve(walker, instance.packs[_top(walker) >> KIND_BITS])
                walker.waiting -= (candidates == 0).to(INT)
                steps[number] = where(candidates == 0, _fetched(instance, _top(walker)) & _KIND, _SETTLING)
            for number, walker in each(_SETTLING):
                steps[number] = _settle(scene, walker) & _KIND


def _top(walker: Struct) -> Lanes:
    return lanes(walker.stack[(walker.waiting - 1).as_index()].link)


def _fetched(instance: Struct, link: Lanes) -> Lanes:
    """Start bringing what a link leads to into the cache. The other walkers' steps give it time."""
    instance.nodes.prefetch(where(link & _KIND == SHAPE_NODE, link >> KIND_BITS, 0), whole=True)
    instance.packs.prefetch(where(link & _KIND == PACK_LEAF, link >> KIND_BITS, 0), whole=True)
    return link


def _aim(slabs: Struct, start: Vector, direction: Vector, near: Lanes, far: Lanes) -> None:
    parts = (part.to(FLOAT) for part in direction)
    inverse = 1 / Vector(*(intrinsic("copysign", maximum(abs(part), 1e-18), part) for part in parts))
    fill(slabs, inverse=inverse, shift=-Vector(*(part.to(FLOAT) for part in start)) * inverse, near=near, far=far)
    fill(slabs, sides=[BRANCHES * (2 * axis + (part < 0).to(INT)) for axis, part in enumerate(inverse)])


def _set_out(scene: Struct, walker: Struct) -> Lanes:
    ray, scale = walker.ray, scene.scale
    _aim(
        walker.in_scene,
        ray.origin.vector() * scale,
        ray.direction.vector(),
        ray.passed * scale * (1 - PADDING),
        ray.far * scale,
    )
    fill(ray, distance=ray.far, nearest=ray.far, priority=ABOVE_ALL, tolerance=0.0)
    fill(walker.stack[1], link=scene.root, entry=0.0)
    walker.stack[0].link, walker.waiting = END, 2
    ray.spot.instance = -1
    return lanes(where(ray.far > 0, scene.root & _KIND, END))


def _open(walker: Struct, nodes: Span, slabs: Struct) -> Lanes:
    """Put in a node's place those of its children whose boxes the ray enters, the nearest on top. Return the top."""
    stack, place = walker.stack, (walker.waiting - 1).as_index()
    node, below = nodes[(stack[place].link >> KIND_BITS).as_index()], stack[place - 1].link
    sides = [slabs.sides[axis].as_index() for axis in range(3)]
    (x, y, z), far = (
        Vector(*(node.bounds.load(side ^ other) for side in sides)) * slabs.inverse.vector() + slabs.shift.vector()
        for other in (0, BRANCHES)
    )
    # As integers they have the same order, and their last bits can say which child they are of.
    entries = maximum(maximum(x, slabs.near), maximum(y, z))
    is_entered = entries <= minimum(minimum(far.x, slabs.far), minimum(far.y, far.z))
    keys = entries.bits_as(INT) & -BRANCHES | lane_numbers()
    nearest = where(is_entered, keys, _NO_KEY).extreme("min")
    others = is_entered.as_bits() & ~(lanes(1, LONG) << (nearest & BRANCHES - 1))
    pairs = Lanes(interleaved([node.links.load(0), keys])).reread_as(LONG)
    for child in range(BRANCHES):
        stack.reread_as("i8")[place], place = pairs.lane(child), place + (others >> child & 1)
    fill(stack[place], link=(link := node.links[(nearest & BRANCHES - 1).as_index()]), entry=nearest.bits_as(FLOAT))
    walker.waiting = place + (nearest != _NO_KEY)
    return lanes(where(nearest != _NO_KEY, link, below))


def _enter(scene: Struct, walker: Struct) -> Lanes:
    """Take the ray into an instance's space. It starts at its box, so float32 can hold it however far it has come."""
    top, ray = walker.stack[(walker.waiting - 1).as_index()], walker.ray
    walker.instance = number = top.link >> KIND_BITS
    instance, is_left = scene.instances[number.as_index()], number == ray.leaves.instance
    is_passed = (instance.flags & ray.needs == 0) | (is_left & (instance.flags & IS_FLAT != 0))
    walker.waiting -= is_passed.to(INT)
    with when(~is_passed):
        begin, direction = (
            top.entry.to(DOUBLE) * ((1 - PADDING) * scene.unit),
            doubles(ray.direction.vector()),
        )
        start = turned(instance.tree_from_world, ray.origin.vector() - instance.origin.vector() + direction * begin)
        direction = turned(instance.tree_from_world, direction)
        fill(walker, start=start, direction=direction, begin=begin, skipped_face=where(is_left, ray.leaves.face, -1))
        _aim(walker.in_shape, start, direction * scene.unit, lanes(0.0), (_reach(ray) - begin) * scene.scale)
        aim_sieve(walker)
        fill(top, link=instance.root, entry=0.0)
    return _top(walker)


def _reach(ray: Struct) -> Lanes:
    """Return how far a face may be, and still coincide with the one that has been hit."""
    return lanes(ray.distance + 2 * ray.tolerance)


def _settle(scene: Struct, walker: Struct) -> Lanes:
    """Try the faces that got through the sieve. After a hit, all that waits beyond it is dropped."""
    instance, ray = scene.instances[walker.instance.as_index()], walker.ray
    pack = instance.packs[(_top(walker) >> KIND_BITS).as_index()]
    walker.waiting -= 1
    with when(settle(walker, instance, pack)):
        walker.in_scene.far, walker.in_shape.far = _reach(ray) * scene.scale, (_reach(ray) - walker.begin) * scene.scale
        kept = Scalar(1)
        for place in loop(1, where(instance.flags & ray.in_order != 0, walker.waiting, 0)):
            link, entry = walker.stack[place].link, walker.stack[place].entry
            fill(walker.stack[kept.value], link=link, entry=entry)
            kept.value += entry <= where(link & SHAPE_NODE != 0, walker.in_shape.far, walker.in_scene.far)
        walker.waiting = kept.value
    return _top(walker)
