"""Pictures for a viewer, which must stay responsive."""

from dataclasses import replace

from engine3d.pipeline.draft import Draft
from engine3d.pipeline.layout.outputs import COLOR_OUTPUTS
from engine3d.pipeline.passes import draw_in_steps
from engine3d.pipeline.passes.backs import without_backs
from engine3d.pipeline.snapshot import Request, take_snapshot
from engine3d.pipeline.steps import Steps
from engine3d.pipeline.timing import Stopwatch
from engine3d.scene.world import TWorld
from engine3d.views.camera import TCamera
from engine3d.views.geometry import expected_geometry
from engine3d.views.picture import Picture
from engine3d.views.rendering import finished_picture


def render_in_steps(
    camera: TCamera,
    world: TWorld,
    frame: float,
    *,
    samples: int,
    shadows: bool | None,
    occlusion: bool,
    draft: Draft | None = None,
) -> Steps[Picture]:
    """Return the picture of `camera.render`, or a `draft` of it.

    It shows the world as it is at the first step, but for the overlays, which are painted at the last.
    """
    watch, request = Stopwatch(), Request(camera.visibility == "z_sort", shadows, occlusion)
    snapshot = replace(take_snapshot(world, frame, camera.projection(frame), request), draft=draft)
    if draft and draft.rough:
        snapshot = without_backs(snapshot)
    watch.lap("flatten")
    geometry = [] if draft and draft.sparse_shading else expected_geometry(snapshot, samples)
    images = yield from draw_in_steps(snapshot, samples, [*COLOR_OUTPUTS, *geometry], watch, in_runs=draft is None)
    return finished_picture(world, snapshot, images, watch)
