"""The pictures that come before a picture: what each light sees, how open each point is, and what lies behind glass."""

from engine3d.pipeline.passes.preparing import lit, with_glass, with_ground
from engine3d.pipeline.render import Images, Render, blank_images
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.steps import Steps, draw_outputs, finished
from engine3d.pipeline.timing import Stopwatch


def draw(snapshot: Snapshot, samples: int, outputs: list[str], watch: Stopwatch) -> Images:
    """Return a picture's colours, and any other outputs. Through a lens with distortion, there can be none."""
    if not snapshot.has_passes:
        return Render(snapshot, samples, watch).draw(blank_images(snapshot.lens, outputs))
    return finished(draw_in_steps(snapshot, samples, outputs, watch, in_runs=False))


def draw_in_steps(
    snapshot: Snapshot, samples: int, outputs: list[str], watch: Stopwatch, in_runs: bool
) -> Steps[Images]:
    """Return that, and yield between its passes; and if it is drawn `in_runs` of tiles, between those."""
    if snapshot.lens.distortion:
        from engine3d.pipeline.passes.distorting import draw_distorted  # most pictures do without

        return draw_distorted(snapshot, samples, blank_images(snapshot.lens, outputs), watch)
    passes = None
    if snapshot.has_passes:
        passes = lit(snapshot, watch)
        yield
        passes = yield from with_glass(snapshot, samples, with_ground(snapshot, passes, watch), watch, in_runs)
    return (yield from draw_outputs(snapshot, samples, outputs, passes, watch, in_runs))
