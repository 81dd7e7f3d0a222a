"""The kernel that builds trees over boxes, from the top down, by the binned surface area heuristic."""

import math
from collections.abc import Iterator
from itertools import product

from engine3d.jit.calls import subroutine
from engine3d.jit.control import Scalar, Variable, break_if, loop, otherwise, repeat_while, when
from engine3d.jit.functions import clamp, maximum, minimum, where
from engine3d.jit.lanes import FLOAT, INT, LONG, Lanes, lanes
from engine3d.jit.memory import Span, Struct, claim, copy, fill, local_array
from engine3d.jit.trace import widened
from engine3d.pipeline.layout.trees import (
    DEEPEST,
    END,
    INSTANCE_LEAF,
    KIND_BITS,
    LEAST_PUT_OFF,
    MARK,
    PACK_LEAF,
    RANGE,
    TreeKind,
)
from engine3d.pipeline.tasks import claimed

_MOST_BINS = 16
_HALVED_FROM = DEEPEST - 32  # the depth from which ranges are simply halved, which bounds it
_NOWHERE = 1e18


def build_trees(kind: TreeKind, job: Struct) -> None:
    """Make a subtree of each task's range, but for its large parts, which are put off."""
    waiting, children = local_array(RANGE, kind.branches * DEEPEST), local_array(RANGE, kind.branches)
    with widened(4):
        for task in claimed(job.tasks):
            copy(waiting[0], job.ranges[task])
            with when(waiting[0].depth == 0):
                _measure(job, waiting[0])
            count = Scalar(1)
            for _ in repeat_while(lambda: count.value > 0):  # noqa: B023
                count.value -= 1
                copy(whole := children[0], waiting[count.value])
                links, place = job.nodes[whole.slot // kind.branches].links, whole.slot % kind.branches
                with when(whole.end - whole.first <= kind.leaf_size):
                    links[place] = _leaf(kind, job, whole)
                with otherwise():
                    node = claim(job.counts.nodes)
                    links[place] = node << KIND_BITS | kind.node_link
                    for index in loop(0, _branch(kind, job, job.nodes[node], children)):
                        fill(child := children[index], slot=kind.branches * node + index, depth=child.depth + 1)
                        with when(child.end - child.first >= LEAST_PUT_OFF):
                            copy(job.put_off[claim(job.counts.put_off)], child)
                        with otherwise():
                            copy(waiting[count.value], child)
                            count.value += 1


def _leaf(kind: TreeKind, job: Struct, items: Struct) -> Lanes:
    def number_at(place: Lanes) -> Lanes:
        return lanes(job.boxes[8 * minimum(place, items.end - 1) + 3].bits_as(INT) ^ MARK)

    if kind.leaf_size == 1:
        return number_at(items.first) << KIND_BITS | INSTANCE_LEAF
    leaf = claim(job.counts.leaves)
    for place in loop(items.first, items.first + kind.leaf_size):
        job.leaves[leaf * kind.leaf_size + place - items.first] = where(place < items.end, number_at(place), -1)
    return leaf << KIND_BITS | PACK_LEAF


def _branch(kind: TreeKind, job: Struct, node: Struct, children: Span) -> Lanes:
    """Split the first child, and then whichever is largest, until the node is full. Return how many there are."""
    count = Scalar(1)
    for _ in repeat_while(lambda: count.value < kind.branches):
        largest, most = Scalar(-1), Scalar(-1.0)
        for index in loop(0, count.value):
            area = _area((child := children[index]).bounds.load(0), child.bounds.load(4))
            is_larger = (child.end - child.first > kind.leaf_size) & ~(area <= most.value)
            largest.value, most.value = where(is_larger, (index, area), (largest.value, most.value))
        break_if(largest.value < 0)
        _split(kind, job, children[largest.value], children[count.value])
        count.value += 1
    for index in loop(0, kind.branches):
        node.links[index] = END  # a ray of NaN enters even a missing child
        for axis, (side, nowhere) in product(range(3), enumerate((_NOWHERE, -_NOWHERE))):
            bound = where(index < count.value, children[index].bounds[4 * side + axis], nowhere)
            node.bounds[kind.branches * (2 * axis + side) + index] = bound
    return lanes(count.value)


def _area(low: Lanes, high: Lanes) -> Lanes:
    x, y, z = ((high - low).lane(axis) for axis in range(3))
    return x * (y + z) + y * z


@subroutine
def _measure(job: Struct, items: Struct) -> None:
    boxes, lows, highs = job.boxes, Variable((math.inf,) * 2), Variable((-math.inf,) * 2)
    for index in loop(items.first, items.end):
        low, high = boxes.load(8 * index), boxes.load(8 * index + 4)
        lows.value, highs.value = minimum((low, low + high), lows.value), maximum((high, low + high), highs.value)
    for place, (low, high) in enumerate(zip(lows.value, highs.value, strict=True)):
        items.bounds.store(8 * place, low)
        items.bounds.store(8 * place + 4, high)


def _split(kind: TreeKind, job: Struct, left: Struct, right: Struct) -> None:
    """Give `right` a part of `left`."""
    boxes, first, end, start = job.boxes, left.first, left.end, left.bounds.load(8)
    bin_count = minimum(2 + (end - first >> 1), _MOST_BINS)
    last = (bin_count - 1).to(FLOAT)
    scale = (last + 0.99) / maximum(left.bounds.load(12) - start, 1e-30)

    def bins_of(low: Lanes, high: Lanes) -> Lanes:
        return lanes(clamp((low + high - start) * scale, 0.0, last), INT)

    bounds, counts = local_array("f4", 3 * 8 * _MOST_BINS), local_array("i4", 3 * _MOST_BINS)
    for place in loop(0, 3 * bin_count):
        bounds.store(8 * place, _NOWHERE)
        bounds.store(8 * place + 4, -_NOWHERE)
        counts[place] = 0
    for index in loop(first, end):
        bins = bins_of(low := boxes.load(8 * index), high := boxes.load(8 * index + 4)) * 3
        for axis in range(3):
            place = bins.lane(axis).as_index() + axis
            bounds.store(8 * place, minimum(low, bounds.load(8 * place)))
            bounds.store(8 * place + 4, maximum(high, bounds.load(8 * place + 4)))
            counts[place] += 1

    def costs(axis: Lanes, bins: Iterator[Lanes]) -> Iterator[tuple[Lanes, Lanes]]:
        """Sweep over some bins, and give the area of all so far times the leaves that they fill."""
        low, high, total = Variable(_NOWHERE), Variable(-_NOWHERE), Scalar(0)
        for index in bins:
            place = 3 * index + axis
            low.value = minimum(bounds.load(8 * place), low.value)
            high.value = maximum(bounds.load(8 * place + 4), high.value)
            total.value += counts[place]
            cost = _area(low.value, high.value) * (total.value * (1 / kind.leaf_size)).__ceil__()
            yield index, where(total.value > 0, cost, math.inf)

    above, best = local_array("f4", _MOST_BINS), Scalar((math.inf, (0, -1)))
    for tried in loop(0, where(left.depth < _HALVED_FROM, 3, 0)):
        for index, cost in costs(tried, loop(bin_count - 1, 0, -1)):
            above[index] = cost
        for index, cost in costs(tried, loop(0, bin_count - 1)):
            both = cost + above[index + 1]
            best.value = where(both < best.value[0], (both, (tried, index)), best.value)

    (best_axis, last_left), middle = best.value[1], Scalar(first)
    with when(last_left < 0):
        middle.value = first + end >> 1
    with otherwise():
        for index in loop(first, end):  # Lomuto's partition, with no branch to mispredict
            box, other = ([boxes.load(8 * each + half) for half in (0, 4)] for each in (index, middle.value))
            for place, halves in ((index, other), (middle.value, box)):
                boxes.store(8 * place, halves[0])
                boxes.store(8 * place + 4, halves[1])
            middle.value += ((bins_of(*box) <= last_left).as_bits() >> best_axis & 1).to(LONG)
    fill(right, first=middle.value, end=end, depth=left.depth)
    left.end = middle.value
    _measure(job, left)
    _measure(job, right)
