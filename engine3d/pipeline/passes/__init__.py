"""The pictures that come before a picture: what each light sees, how open each point is, and what lies behind glass."""

from dataclasses import replace

import numpy as np

from engine3d.jit.instances import Instance
from engine3d.maths.arrays import Ints
from engine3d.pipeline.flatten.background import packed_background
from engine3d.pipeline.flatten.mipmaps import Sampler
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout import SHADED_AT_ONCE
from engine3d.pipeline.layout.context import CONTEXT
from engine3d.pipeline.layout.outputs import COLOR_OUTPUTS
from engine3d.pipeline.layout.scene import NEEDS
from engine3d.pipeline.layout.shadows import ROWS_IN_A_TASK
from engine3d.pipeline.passes.occlusion import occlusion_fields
from engine3d.pipeline.passes.shadow_maps import shadow_fields
from engine3d.pipeline.render import Images, Passes, Render, blank_images, lens_fields
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch
from engine3d.scene.ground import Ground
from engine3d.scene.texture import Texture

_FOR_A_PIXEL = 0.02  # microseconds, of the ground


def draw(snapshot: Snapshot, samples: int, outputs: list[str], watch: Stopwatch) -> Images:
    """Return a picture's colours, and any other outputs."""
    images = blank_images(snapshot.lens, outputs)
    if not snapshot.has_passes:
        return Render(snapshot, samples, watch).draw(images)

    lighting, owners = shadow_fields(snapshot, watch)
    if snapshot.occlusion:
        lighting["occlusion"] = occlusion_fields(snapshot, watch)
    passes = Passes(lighting, packed_background(snapshot.background, snapshot.lens, snapshot.tone), owners)
    if snapshot.ground is not None and snapshot.draw_list.style.shadowed:
        passes = passes._replace(background=(0, _with_ground(snapshot, snapshot.ground, passes)))
    watch.lap("draw")
    if (refracts := snapshot.draws["needs"] & NEEDS["refraction"] != 0).any():
        render = Render(replace(snapshot, draws=snapshot.draws[~refracts]), samples, watch)
        behind = render.draw(blank_images(snapshot.lens, COLOR_OUTPUTS), passes=passes)
        pixels = np.dstack([behind["color"], behind["alpha"] | np.uint8(0 if snapshot.background is None else 255)])
        sampler = Sampler(Texture(pixels, wrap="clamp"))
        passes = Passes(lighting | {"behind": sampler.fields}, passes.background, (owners, sampler))
        watch.lap("draw")
    return Render(snapshot, samples, watch).draw(images, passes=passes)


def _with_ground(snapshot: Snapshot, ground: Ground, passes: Passes) -> Ints:
    """Return the background's packed colours, with the shadows on the ground. A row of lanes is to spare."""
    lens, (width, height), (color, image) = snapshot.lens, snapshot.lens.size, passes.background
    pixels = np.empty(width * height + SHADED_AT_ONCE, np.int32)
    pixels[: width * height] = image.ravel() if image.size else color
    plane = {"height": ground.height - lens.eye[2], "opacity": ground.opacity}
    background = {"image": pixels, "transparent": snapshot.background is None, "ground": plane}
    job = Instance(CONTEXT, lens=lens_fields(lens, 1), lighting=passes.lighting, background=background)
    job.hold(passes)
    run_tasks("ground", job, -(-height // ROWS_IN_A_TASK), width * height * _FOR_A_PIXEL)
    return pixels
