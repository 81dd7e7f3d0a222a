"""Drawing a picture a little at a time, so that the caller can attend to other things or give it up."""

from collections.abc import Generator, Iterable, Iterator
from typing import TypeAlias, TypeVar

import numpy as np

from engine3d.maths.arrays import Bools, Ints
from engine3d.pipeline import threads
from engine3d.pipeline.flatten.background import packed_background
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


def draw_outputs(
    snapshot: Snapshot, samples: int, outputs: Iterable[str], passes: Passes | None, watch: Stopwatch, in_runs: bool
) -> Steps[Images]:
    """Return some outputs of a pinhole's picture. `in_runs`, yield before each run of tiles."""
    render, images = Render(snapshot, samples, watch), blank_images(snapshot.lens, outputs)
    if not in_runs:
        return render.draw(images, passes=passes)
    passes = passes or Passes({}, packed_background(snapshot.background, snapshot.lens, snapshot.tone), None)
    for tiles in _runs(render.lists.lengths()):
        yield
        render.draw(images, tiles, passes)
    return images


def _runs(lengths: Ints) -> Iterator[Bools]:
    steps = np.cumsum(lengths + np.where(lengths > 0, _A_TILE, _AN_EMPTY_TILE)) // (_A_STEP * threads.thread_count())
    return (steps == step for step in sorted(set(steps.tolist())))
