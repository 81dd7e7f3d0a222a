"""Finding what rays hit: down the tree of instances, and then down the tree of each one's shape.

One ray alone would keep the processor waiting: for memory, and at branches that cannot be predicted. So many are under
way at once. All whose next step is of one kind take it in turn, with no branch, and their work overlaps.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from engine3d.jit.control import Scalar, break_if, continue_if, forever, loop, repeat_while, set_bits, when
from engine3d.jit.functions import dot, lowest_bit, maximum, minimum, where
from engine3d.jit.lanes import DOUBLE, FLOAT, INT, LONG, Lanes, interleaved, intrinsic, lane_numbers, lanes
from engine3d.jit.memory import Span, Struct, fill, local_array
from engine3d.jit.trace import widened, width
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.rays import WALKERS
from engine3d.pipeline.layout.trees import (
    END,
    INSTANCE_LEAF,
    KIND_BITS,
    PACK_LEAF,
    PACKED,
    PADDING,
    SCENE_NODE,
    SCENE_TREE,
    SHAPE_NODE,
    SHAPE_TREE,
    TreeKind,
)
from engine3d.pipeline.paths.crossing import settle, shear_of, sieve

ABOVE_ALL, BELOW_ALL = 1 << 62, -1
"""Priorities that a ray has passed: with the first it meets the faces at its origin, and with the second none."""

_Store: TypeAlias = Callable[[], Lanes]
"""It writes what a step has worked out, and returns the link that is next."""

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
    """Have a ray go on from the face that it has hit. How far it has got never falls, or it could go round for ever."""
    farthest = maximum(ray.distance + ray.tolerance, ray.passed + ray.passed_tolerance)
    fill(ray, passed=ray.nearest, passed_priority=ray.priority, passed_tolerance=farthest - ray.nearest)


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

    def due(step: int) -> Lanes:
        with widened(WALKERS):
            return lanes(steps.load(0) == step).as_bits()

    def take(step: int, work_out: Callable[[Struct, Struct], _Store]) -> None:
        """Two at a time, so that their instructions interleave. The last may be taken twice, to the same end."""
        left = Scalar(due(step))
        for _ in repeat_while(lambda: left.value != 0):
            others = left.value & left.value - 1
            numbers, left.value = (
                map(lowest_bit, (left.value, where(others != 0, others, left.value))),
                others & others - 1,
            )
            for number, store in [(number, work_out(scene, walkers[number])) for number in numbers]:
                steps[number] = store() & _KIND

    idle = Scalar(maximum(WALKERS - count, 0))
    with widened(PACKED):
        for _ in forever():
            for number in set_bits(due(END)):
                walker, again = walkers[number], Scalar(False)
                with when(walker.item >= 0):
                    again.value = finish(walker)
                with when(~again.value):
                    steps[number], idle.value = _IDLE, idle.value + (started.value == count)
                    continue_if(started.value == count)
                    walker.item, started.value = started.value, started.value + 1
                    start(walker)
                steps[number] = _set_out(scene, walker)
            break_if(idle.value == WALKERS)
            with widened(SCENE_TREE.branches):
                take(SCENE_NODE, _open_in_scene)
            take(INSTANCE_LEAF, _enter)
            with widened(SHAPE_TREE.branches):
                take(SHAPE_NODE, _open_in_shape)
            take(PACK_LEAF, _sift)
            for number in set_bits(due(_SETTLING)):
                steps[number] = _settle(scene, walkers[number]) & _KIND


def _top(walker: Struct) -> Lanes:
    return lanes(walker.stack[(walker.waiting - 1).as_index()].link)


def _fetched(instance: Struct, link: Lanes) -> Lanes:
    """Start bringing what a link leads to into the cache. The other walkers' steps give it time."""
    instance.nodes.prefetch(where(link & _KIND == SHAPE_NODE, link >> KIND_BITS, 0), whole=True)
    instance.packs.prefetch(where(link & _KIND == PACK_LEAF, link >> KIND_BITS, 0), whole=True)
    return link


def _slabs(kind: TreeKind, start: Vector, direction: Vector, near: Lanes, far: Lanes) -> dict[str, Any]:
    """Return the fields of some `SLABS`."""
    parts = (part.to(FLOAT) for part in direction)
    inverse = 1 / Vector(*(intrinsic("copysign", maximum(abs(part), 1e-18), part) for part in parts))
    sides = [kind.branches * (2 * axis + (part < 0).to(INT)) for axis, part in enumerate(inverse)]
    shift = -Vector(*(part.to(FLOAT) for part in start)) * inverse
    return {"inverse": inverse, "shift": shift, "sides": sides, "near": near, "far": far}


def _set_out(scene: Struct, walker: Struct) -> Lanes:
    ray, scale = walker.ray, scene.scale
    near, far = ray.passed * scale * (1 - PADDING), ray.far * scale
    fill(walker.in_scene, **_slabs(SCENE_TREE, ray.origin.vector() * scale, ray.direction.vector(), near, far))
    fill(ray, distance=ray.far, nearest=ray.far, priority=ABOVE_ALL, tolerance=0.0)
    fill(walker.stack[1], link=scene.root, entry=0.0)
    walker.stack[0].link, walker.waiting = END, 2
    ray.spot.instance = -1
    return lanes(where(ray.far > 0, scene.root & _KIND, END))


def _open_in_scene(scene: Struct, walker: Struct) -> _Store:
    """A ray cannot come back to a flat instance that it leaves."""
    leaves = walker.ray.leaves
    return _open(
        walker, scene.nodes, walker.in_scene, where(leaves.face < 0, leaves.instance << KIND_BITS | INSTANCE_LEAF, END)
    )


def _open_in_shape(scene: Struct, walker: Struct) -> _Store:
    instance = scene.instances[walker.instance.as_index()]
    store = _open(walker, instance.nodes, walker.in_shape)
    return lambda: _fetched(instance, store())


def _open(walker: Struct, nodes: Span, slabs: Struct, skipped: Lanes | None = None) -> _Store:
    """Put in a node's place those of its children whose boxes the ray enters, the nearest on top."""
    stack, place, branches = walker.stack, (walker.waiting - 1).as_index(), width()
    node, below = nodes[(stack[place].link >> KIND_BITS).as_index()], stack[place - 1].link
    sides, links = [slabs.sides[axis].as_index() for axis in range(3)], node.links.load(0)
    (x, y, z), far = (
        Vector(*(node.bounds.load(side ^ other) for side in sides)) * slabs.inverse.vector() + slabs.shift.vector()
        for other in (0, branches)
    )
    entries = maximum(maximum(x, slabs.near), maximum(y, z))
    is_entered = entries <= minimum(minimum(far.x, slabs.far), minimum(far.y, far.z))
    is_entered = is_entered if skipped is None else is_entered & (links != skipped)
    # As integers they have the same order, and their last bits can say which child they are of.
    keys = entries.bits_as(INT) & -branches | lane_numbers()
    nearest = where(is_entered, keys, _NO_KEY).extreme("min")
    others = is_entered.as_bits() & ~(lanes(1, LONG) << (nearest & branches - 1))
    pairs, link = Lanes(interleaved([links, keys])).reread_as(LONG), node.links[(nearest & branches - 1).as_index()]

    def store() -> Lanes:
        top = place
        for child in range(branches):
            stack.reread_as("i8")[top], top = pairs.lane(child), top + (others >> child & 1)
        fill(stack[top], link=link, entry=nearest.bits_as(FLOAT))
        walker.waiting = top + (nearest != _NO_KEY)
        return lanes(where(nearest != _NO_KEY, link, below))

    return store


def _enter(scene: Struct, walker: Struct) -> _Store:
    """Take the ray into an instance's space. It starts at its box, so float32 can hold it however far it has come."""
    waiting, ray = walker.waiting, walker.ray
    top, below = walker.stack[(waiting - 1).as_index()], walker.stack[(waiting - 2).as_index()].link
    instance = scene.instances[(number := top.link >> KIND_BITS).as_index()]
    is_met, skipped = instance.flags & ray.needs != 0, where(number == ray.leaves.instance, ray.leaves.face, -1)
    begin, direction = top.entry.to(DOUBLE) * ((1 - PADDING) * scene.unit), doubles(ray.direction.vector())
    start = turned(instance.tree_from_world, ray.origin.vector() - instance.origin.vector() + direction * begin)
    direction, root = turned(instance.tree_from_world, direction), instance.root
    slabs = _slabs(SHAPE_TREE, start, direction * scene.unit, lanes(0.0), (_reach(ray) - begin) * scene.scale)
    fields = {"instance": number, "start": start, "direction": direction, "begin": begin} | shear_of(start, direction)

    def store() -> Lanes:
        fill(walker, **fields, skipped_face=skipped, waiting=waiting - 1 + is_met)
        fill(walker.in_shape, **slabs)
        fill(top, link=root, entry=0.0)
        return lanes(where(is_met, root, below))

    return store


def _sift(scene: Struct, walker: Struct) -> _Store:
    instance, waiting = scene.instances[walker.instance.as_index()], walker.waiting
    top, below = (walker.stack[(waiting - step).as_index()].link for step in (1, 2))
    candidates = sieve(walker, instance.packs[(top >> KIND_BITS).as_index()])

    def store() -> Lanes:
        fill(walker, candidates=candidates, waiting=waiting - (candidates == 0))
        return lanes(where(candidates == 0, _fetched(instance, below), _SETTLING))

    return store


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
