"""Finding what rays hit: down the tree of instances, and then down the tree of each one's shape.

One ray alone would keep the processor waiting: for memory, and at branches that cannot be predicted. So many are under
way at once. All whose next step is of one kind take it in turn, with no branch, and their work overlaps.
"""

from collections.abc import Callable

from engine3d.jit.control import Scalar, break_if, continue_if, forever, loop, repeat_while, set_bits, when
from engine3d.jit.functions import lowest_bit, maximum, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Span, Struct, fill, local_array
from engine3d.jit.trace import widened
from engine3d.pipeline.layout.rays import WALKERS
from engine3d.pipeline.layout.trees import (
    END,
    INSTANCE_LEAF,
    KIND_MASK,
    PACK_LEAF,
    PACKED,
    SCENE_NODE,
    SCENE_TREE,
    SHAPE_NODE,
    SHAPE_TREE,
)
from engine3d.pipeline.paths.walking import (
    SETTLING,
    Store,
    enter,
    open_in_scene,
    open_in_shape,
    set_out,
    sift,
    try_candidates,
)

_IDLE = SETTLING + 1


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

    def take(step: int, work_out: Callable[[Struct, Struct], Store]) -> None:
        """Two at a time, so that their instructions interleave. The last may be taken twice, to the same end."""
        left = Scalar(due(step))
        for _ in repeat_while(lambda: left.value != 0):
            others = left.value & left.value - 1
            numbers = lowest_bit(left.value), lowest_bit(where(others != 0, others, left.value))
            left.value = others & others - 1
            for number, store in [(number, work_out(scene, walkers[number])) for number in numbers]:
                steps[number] = store() & KIND_MASK

    idle = Scalar(maximum(WALKERS - count, 0))
    with widened(PACKED):
        for _ in forever():
            for number in set_bits(due(END)):
                walker, again = walkers[number], Scalar(False)
                with when(walker.item >= 0):
                    again.value = finish(walker)
                with when(~again.value):
                    steps[number] = _IDLE
                    idle.value += started.value == count
                    continue_if(started.value == count)
                    walker.item = started.value
                    started.value += 1
                    start(walker)
                steps[number] = set_out(scene, walker) & KIND_MASK
            break_if(idle.value == WALKERS)
            with widened(SCENE_TREE.branches):
                take(SCENE_NODE, open_in_scene)
            take(INSTANCE_LEAF, enter)
            with widened(SHAPE_TREE.branches):
                take(SHAPE_NODE, open_in_shape)
            take(PACK_LEAF, sift)
            for number in set_bits(due(SETTLING)):
                steps[number] = try_candidates(scene, walkers[number]) & KIND_MASK
