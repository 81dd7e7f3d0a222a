"""A picture through a lens with distortion: a finer one through a pinhole, resampled."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance
from engine3d.maths.arrays import Ints
from engine3d.pipeline.flatten.background import BLACK, WHITE, packed_background
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout.distortion import RESAMPLING_JOB
from engine3d.pipeline.layout.outputs import COLOR_OUTPUTS
from engine3d.pipeline.passes.preparing import lit, with_glass, with_ground
from engine3d.pipeline.render import Images, Render, blank_images
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.steps import finished
from engine3d.pipeline.timing import Stopwatch
from engine3d.pipeline.warp import nearest_pixels, warp_of
from engine3d.scene.environment import Environment
from engine3d.scene.projection import Projection

_NO_IMAGE: Ints = np.empty(0, np.int32)
_FOR_A_PIXEL = 0.03  # microseconds


def draw_distorted(snapshot: Snapshot, samples: int, images: Images, watch: Stopwatch) -> Images:
    """Fill the `COLOR_OUTPUTS`. An environment is seen through the lens, and any other background is not."""
    warp, is_in_world = warp_of(snapshot.lens, smooth=samples > 1), isinstance(snapshot.background, Environment)
    pinhole, samples = replace(snapshot, lens=warp.pinhole), max(samples // 2, 1)
    color, image = BLACK if is_in_world else packed_background(snapshot.background, snapshot.lens, snapshot.tone)
    over_black = pinhole if is_in_world else replace(pinhole, background=(0.0, 0.0, 0.0))
    passes, ground = lit(over_black, watch), _NO_IMAGE
    if is_in_world:
        passes = finished(with_glass(pinhole, samples, with_ground(pinhole, passes, watch), watch))
    else:
        _, ground = with_ground(over_black, passes._replace(background=WHITE), watch).background
        if "refraction" in snapshot.draw_list.needs:  # glass shows the background, so it needs that undistorted
            straight = image.take(nearest_pixels(snapshot.lens, pinhole.lens)) if image.size else image
            passes = passes._replace(background=(color, straight))
            passes = finished(with_glass(pinhole, samples, with_ground(pinhole, passes, watch), watch))
            passes = passes._replace(background=BLACK)
    source = blank_images(snapshot.lens if warp.probes else pinhole.lens, COLOR_OUTPUTS)
    Render(over_black, samples, watch, probes=warp.probes).draw(source, passes=passes)
    if warp.probes and ground.size:
        ground = _probed(ground, warp.probes["points"], snapshot.lens, pinhole.lens)

    width, height = snapshot.lens.size
    job = Instance(
        RESAMPLING_JOB,
        source=source | {"ground": ground, "width": pinhole.lens.size[0]},
        footprints=warp.footprints,
        background={"color": color, "image": image, "transparent": snapshot.background is None},
        width=width,
        **images,
    )
    run_tasks("resampling", job, height, width * height * _FOR_A_PIXEL)
    watch.lap("draw")
    return images


def _probed(ground: Ints, probes: NDArray[Any], lens: Projection, pinhole: Projection) -> Ints:
    """Return the pinhole's ground at each pixel of the lens."""
    pixels, x, y = np.full(lens.size[::-1], WHITE[0], np.int32), probes["x"].astype(int), probes["y"].astype(int)
    pixels[probes["row"], probes["column"]] = ground[y * pinhole.size[0] + x]
    return pixels
