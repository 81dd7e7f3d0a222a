"""The steps of one ray through the trees. Each returns the link that is next.

Most only work out what to write, and return the function that writes it, so that two can be interleaved.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from engine3d.jit.control import Scalar, loop, when
from engine3d.jit.functions import maximum, minimum, where
from engine3d.jit.lanes import DOUBLE, FLOAT, INT, LONG, Lanes, interleaved, intrinsic, lane_numbers, lanes
from engine3d.jit.memory import Span, Struct, fill
from engine3d.jit.trace import width
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.rays import ABOVE_ALL
from engine3d.pipeline.layout.trees import (
    END,
    INSTANCE_LEAF,
    KIND_BITS,
    KIND_MASK,
    PACK_LEAF,
    PADDING,
    SCENE_TREE,
    SHAPE_NODE,
    SHAPE_TREE,
    TreeKind,
)
from engine3d.pipeline.paths.crossing import settle, shear_of, sieve
from engine3d.pipeline.paths.vectors import doubles, multiplied

Store: TypeAlias = Callable[[], Lanes]
"""It writes what a step has worked out, and returns the link that is next."""

SETTLING = END + 1
"""In place of a link: the faces that got through the sieve are to be tried."""
_NO_KEY = (1 << 31) - 1


def _top(walker: Struct) -> Lanes:
    return lanes(walker.stack[(walker.waiting - 1).as_index()].link)


def _fetched(instance: Struct, link: Lanes) -> Lanes:
    """Start bringing what a link leads to into the cache. The other walkers' steps give it time."""
    instance.nodes.prefetch(where(link & KIND_MASK == SHAPE_NODE, link >> KIND_BITS, 0), whole=True)
    instance.packs.prefetch(where(link & KIND_MASK == PACK_LEAF, link >> KIND_BITS, 0), whole=True)
    return link


def _slabs(kind: TreeKind, start: Vector, direction: Vector, near: Lanes, far: Lanes) -> dict[str, Any]:
    """Return the fields of some `SLABS`."""
    parts = (part.to(FLOAT) for part in direction)
    inverse = 1 / Vector(*(intrinsic("copysign", maximum(abs(part), 1e-18), part) for part in parts))
    sides = [kind.branches * (2 * axis + (part < 0).to(INT)) for axis, part in enumerate(inverse)]
    shift = -Vector(*(part.to(FLOAT) for part in start)) * inverse
    return {"inverse": inverse, "shift": shift, "sides": sides, "near": near, "far": far}


def set_out(scene: Struct, walker: Struct) -> Lanes:
    """Start a walker's ray at the root."""
    ray, scale = walker.ray, scene.scale
    near, far = ray.passed * scale * (1 - PADDING), ray.far * scale
    fill(walker.in_scene, **_slabs(SCENE_TREE, ray.origin.vector() * scale, ray.direction.vector(), near, far))
    fill(ray, distance=ray.far, nearest=ray.far, priority=ABOVE_ALL, tolerance=0.0)
    fill(walker.stack[1], link=scene.root, entry=near)
    walker.stack[0].link, walker.waiting = END, 2
    ray.spot.instance, ray.exit.distance = -1, math.inf
    return lanes(where(ray.far > 0, scene.root, END))


def open_in_scene(scene: Struct, walker: Struct) -> Store:
    """Open a node over instances. A ray cannot come back to a flat one that it leaves."""
    leaves = walker.ray.leaves
    skipped = where(leaves.face < 0, leaves.instance << KIND_BITS | INSTANCE_LEAF, END)
    return _open(walker, scene.nodes, walker.in_scene, skipped)


def open_in_shape(scene: Struct, walker: Struct) -> Store:
    """Open a node of the instance that it is in."""
    instance = scene.instances[walker.instance.as_index()]
    store = _open(walker, instance.nodes, walker.in_shape)
    return lambda: _fetched(instance, store())


def _open(walker: Struct, nodes: Span, slabs: Struct, skipped: Lanes | None = None) -> Store:
    """Put in a node's place those of its children whose boxes the ray enters, the nearest on top."""
    stack, place, branches = walker.stack, (walker.waiting - 1).as_index(), width()
    node, below = nodes[(stack[place].link >> KIND_BITS).as_index()], stack[place - 1].link
    sides, links = [slabs.sides[axis].as_index() for axis in range(3)], node.links.load(0)
    inverse, shift = slabs.inverse.vector(), slabs.shift.vector()
    near = Vector(*(node.bounds.load(side) for side in sides)) * inverse + shift
    far = Vector(*(node.bounds.load(side ^ branches) for side in sides)) * inverse + shift
    entries = maximum(maximum(near.x, slabs.near), maximum(near.y, near.z))
    is_entered = entries <= minimum(minimum(far.x, slabs.far), minimum(far.y, far.z))
    is_entered = is_entered if skipped is None else is_entered & (links != skipped)
    # As integers they have the same order, and their last bits can say which child they are of.
    keys = entries.bits_as(INT) & -branches | lane_numbers()
    nearest = where(is_entered, keys, _NO_KEY).extreme("min")
    others = is_entered.as_bits() & ~(lanes(1, LONG) << (nearest & branches - 1))
    pairs = Lanes(interleaved([links, keys])).reread_as(LONG)
    link = node.links[(nearest & branches - 1).as_index()]

    def store() -> Lanes:
        top = place
        for child in range(branches):
            stack.reread_as("i8")[top] = pairs.lane(child)
            top += others >> child & 1
        fill(stack[top], link=link, entry=nearest.bits_as(FLOAT))
        walker.waiting = top + (nearest != _NO_KEY)
        return lanes(where(nearest != _NO_KEY, link, below))

    return store


def enter(scene: Struct, walker: Struct) -> Store:
    """Take the ray into an instance's space. It starts at its box, so float32 can hold it however far it has come."""
    waiting, ray = walker.waiting, walker.ray
    top, below = walker.stack[(waiting - 1).as_index()], walker.stack[(waiting - 2).as_index()].link
    instance = scene.instances[(number := top.link >> KIND_BITS).as_index()]
    is_met = instance.flags & ray.needs != 0
    skipped = where(number == ray.leaves.instance, ray.leaves.face, -1)
    begin, direction = top.entry.to(DOUBLE) * ((1 - PADDING) * scene.unit), doubles(ray.direction.vector())
    start = multiplied(instance.tree_from_world, ray.origin.vector() - instance.origin.vector() + direction * begin)
    direction, root = multiplied(instance.tree_from_world, direction), instance.root
    slabs = _slabs(SHAPE_TREE, start, direction * scene.unit, lanes(0.0), (_reach(ray) - begin) * scene.scale)
    fields = {"instance": number, "start": start, "direction": direction, "begin": begin} | shear_of(start, direction)

    def store() -> Lanes:
        fill(walker, **fields, skipped_face=skipped, waiting=waiting - 1 + is_met)
        fill(walker.in_shape, **slabs)
        fill(top, link=root, entry=0.0)
        return lanes(where(is_met, root, below))

    return store


def sift(scene: Struct, walker: Struct) -> Store:
    """Rule out the faces of a pack that the ray surely misses."""
    instance, waiting = scene.instances[walker.instance.as_index()], walker.waiting
    top, below = (walker.stack[(waiting - step).as_index()].link for step in (1, 2))
    candidates = sieve(walker, instance.packs[(top >> KIND_BITS).as_index()])

    def store() -> Lanes:
        fill(walker, candidates=candidates, waiting=waiting - (candidates == 0))
        return lanes(where(candidates == 0, _fetched(instance, below), SETTLING))

    return store


def _reach(ray: Struct) -> Lanes:
    """Return how far a face may be, and still coincide with the one that has been hit."""
    return lanes(ray.distance + 2 * ray.tolerance)


def try_candidates(scene: Struct, walker: Struct) -> Lanes:
    """Try the faces that got through the sieve. After a hit, all that waits beyond it is dropped."""
    instance, ray = scene.instances[walker.instance.as_index()], walker.ray
    pack = instance.packs[(_top(walker) >> KIND_BITS).as_index()]
    walker.waiting -= 1
    with when(settle(walker, instance, pack)):
        walker.in_scene.far = _reach(ray) * scene.scale
        walker.in_shape.far = (_reach(ray) - walker.begin) * scene.scale
        kept = Scalar(1)
        for place in loop(1, where(instance.flags & ray.in_order != 0, walker.waiting, 0)):
            link, entry = walker.stack[place].link, walker.stack[place].entry
            fill(walker.stack[kept.value], link=link, entry=entry)
            kept.value += entry <= where(link & SHAPE_NODE != 0, walker.in_shape.far, walker.in_scene.far)
        walker.waiting = kept.value
    return _top(walker)
