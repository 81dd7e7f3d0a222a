"""Making a picture's `Passes`, step by step."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from engine3d.jit.instances import Instance
from engine3d.pipeline.context_fields import lens_fields
from engine3d.pipeline.flatten.background import WHITE, packed_background
from engine3d.pipeline.flatten.mipmaps import Sampler
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout import SHADED_AT_ONCE
from engine3d.pipeline.layout.context import CONTEXT
from engine3d.pipeline.layout.outputs import COLOR_OUTPUTS
from engine3d.pipeline.layout.scene import NEEDS
from engine3d.pipeline.layout.shadows import ROWS_IN_A_TASK
from engine3d.pipeline.passes.depths import scaled
from engine3d.pipeline.passes.occlusion import occlusion_fields
from engine3d.pipeline.passes.shadow_maps import shadow_fields
from engine3d.pipeline.render import Passes
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.steps import Steps, draw_outputs
from engine3d.pipeline.timing import Stopwatch
from engine3d.scene.texture import Texture

_FOR_A_PIXEL = 0.02  # microseconds, of the ground
_WORTH_ENLARGING = 0.75


def lit(snapshot: Snapshot, watch: Stopwatch) -> Passes:
    """Return the shadows and the occlusion, and the bare background."""
    finished = snapshot
    if oversampling := snapshot.lens.oversampling:  # shadow maps go by the pixels of the finished picture
        finished = replace(snapshot, lens=scaled(snapshot.lens, 1 / float(oversampling.zooms.min()), 0))
    lighting, owners = shadow_fields(finished, watch)
    if snapshot.occlusion:
        lighting["occlusion"] = occlusion_fields(snapshot, watch)
    passes = Passes(lighting, packed_background(snapshot.background, snapshot.lens, snapshot.tone), owners)
    watch.lap("draw")
    return passes


def with_glass(
    snapshot: Snapshot, samples: int, passes: Passes, watch: Stopwatch, in_runs: bool = False
) -> Steps[Passes]:
    """Add the picture of what lies behind glass, if there is any."""
    if not (refracts := snapshot.draws["needs"] & NEEDS["refraction"] != 0).any():
        return passes
    without_glass = replace(snapshot, draws=snapshot.draws[~refracts])
    behind = yield from draw_outputs(without_glass, samples, COLOR_OUTPUTS, passes, watch, in_runs)
    pixels = np.dstack([behind["color"], behind["alpha"] | np.uint8(0 if snapshot.background is None else 255)])
    sampler = Sampler(Texture(pixels, wrap="clamp"))
    watch.lap("draw")
    return Passes(passes.lighting | {"behind": sampler.fields}, passes.background, (passes.owners, sampler))


def with_ground(snapshot: Snapshot, passes: Passes, watch: Stopwatch) -> Passes:
    """Put the shadows on the ground, if there is one, into the background's image. A row of lanes is to spare."""
    if (ground := snapshot.ground) is None or not snapshot.draw_list.style.shadowed:
        return passes
    lens, (width, height), (color, image) = snapshot.lens, snapshot.lens.size, passes.background
    pixels = np.empty(width * height + SHADED_AT_ONCE, np.int32)
    pixels[: width * height] = image.ravel() if image.size else color
    name, plane = "ground", dict[str, Any](height=ground.height - lens.eye[2], opacity=ground.opacity)
    scale = 1.0 if snapshot.draft is None else math.sqrt(snapshot.draft.ground_pixels / (width * height))
    if scale < _WORTH_ENLARGING and not snapshot.occlusion:  # which is read by the picture's own pixels
        small = replace(snapshot, lens=scaled(lens, scale, 1), draft=None)
        _, coarse = with_ground(small, passes._replace(background=WHITE), watch).background
        name, plane = "ground enlarging", {"coarse": coarse, "coarse_width": small.lens.size[0], "coarse_scale": scale}
    background = {"image": pixels, "transparent": snapshot.background is None, "ground": plane}
    job = Instance(CONTEXT, lens=lens_fields(lens, 1), lighting=passes.lighting, background=background)
    job.hold(passes)
    run_tasks(name, job, -(-height // ROWS_IN_A_TASK), width * height * _FOR_A_PIXEL)
    watch.lap("draw")
    return passes._replace(background=(0, pixels))
