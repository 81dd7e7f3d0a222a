"""The pictures that come before a picture: what each light sees, how open each point is, and what lies behind glass."""

from engine3d.pipeline.passes.preparing import lit, with_glass, with_ground
from engine3d.pipeline.render import Images, Render, blank_images
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch


def draw(snapshot: Snapshot, samples: int, outputs: list[str], watch: Stopwatch) -> Images:
    """Return a picture's colours, and any other outputs. Through a lens with distortion, there can be none."""
    images = blank_images(snapshot.lens, outputs)
    if not snapshot.has_passes:
        return Render(snapshot, samples, watch).draw(images)
    if snapshot.lens.distortion:
        from engine3d.pipeline.passes.distorting import draw_distorted  # most pictures do without

        return draw_distorted(snapshot, samples, images, watch)
    passes = with_glass(snapshot, samples, with_ground(snapshot, lit(snapshot, watch), watch), watch)
    return Render(snapshot, samples, watch).draw(images, passes=passes)
