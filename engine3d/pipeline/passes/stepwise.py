"""Drawing a picture a little at a time, so that the caller can attend to other things or give it up."""

from collections.abc import Generator, Iterator
from typing import TypeAlias, TypeVar

import numpy as np

from engine3d.maths.arrays import Bools, Ints
from engine3d.pipeline import passes, threads
from engine3d.pipeline.flatten.background import packed_background
from engine3d.pipeline.layout.outputs import COLOR_OUTPUTS
from engine3d.pipeline.passes.backs import without_backs
from engine3d.pipeline.passes.preparing import behind_glass, lit, seeing_through, with_ground
from engine3d.pipeline.render import Images, Passes, Render, blank_images
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch

Result = TypeVar("Result")
Steps: TypeAlias = Generator[None, None, Result]
"""Work that yields after each short step, and returns its result."""

# In entries, which take about a microsecond each.
_A_STEP, _A_TILE, _AN_EMPTY_TILE = 10_000, 200, 5


def finished(steps: Steps[Result]) -> Result:
    """Take all the steps, and return the result."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        result: Result = end.value
        return result


def draw_in_steps(snapshot: Snapshot, samples: int, outputs: list[str], watch: Stopwatch) -> Steps[Images]:
    """Return what `passes.draw` would, and yield after each pass and each run of tiles. A draft is one step."""
    if snapshot.draft is not None and snapshot.draft.rough:
        snapshot = without_backs(snapshot)
    if snapshot.draft is not None or snapshot.lens.distortion:
        return passes.draw(snapshot, samples, outputs, watch)
    if not snapshot.has_passes:
        bare = Passes({}, packed_background(snapshot.background, snapshot.lens, snapshot.tone), None)
        return (yield from _by_runs(snapshot, samples, outputs, bare, watch))
    made = lit(snapshot, watch)
    yield
    made = with_ground(snapshot, made, watch)
    if (behind := behind_glass(snapshot)) is not None:
        made = seeing_through(snapshot, (yield from _by_runs(behind, samples, [*COLOR_OUTPUTS], made, watch)), made)
    return (yield from _by_runs(snapshot, samples, outputs, made, watch))


def _by_runs(snapshot: Snapshot, samples: int, outputs: list[str], made: Passes, watch: Stopwatch) -> Steps[Images]:
    render, images = Render(snapshot, samples, watch), blank_images(snapshot.lens, outputs)
    for tiles in _runs(render.lists.lengths()):
        yield
        render.draw(images, tiles, made)
    return images


def _runs(lengths: Ints) -> Iterator[Bools]:
    steps = np.cumsum(lengths + np.where(lengths > 0, _A_TILE, _AN_EMPTY_TILE)) // (_A_STEP * threads.thread_count())
    return (steps == step for step in sorted(set(steps.tolist())))
