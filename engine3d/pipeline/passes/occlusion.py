"""Drawing the small depth map that ambient occlusion is worked out from, and running its kernel."""

import math
from typing import Any

import numpy as np

from engine3d.jit.instances import Instance
from engine3d.jit.trace import WIDTH
from engine3d.pipeline.kernels import kernel, run_tasks
from engine3d.pipeline.layout.shadows import BLURRED, NOTHING, OCCLUSION_JOB, ROWS_IN_A_TASK
from engine3d.pipeline.passes.depths import depths_seen, scaled
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch

_MOST_TEXELS = 480 * 480  # occlusion is smooth, and read with regard to depth
_RADIUS, _LEAST_RADIUS = 0.1, 4  # as a share of the picture's mean side, and in texels
_FOR_A_TEXEL = 0.03  # microseconds


def occlusion_fields(snapshot: Snapshot, watch: Stopwatch) -> dict[str, Any]:
    """Return the fields of an `OCCLUSION`. Its margin lets what is just out of view occlude, so edges stay steady."""
    area = math.prod(snapshot.lens.size)
    scale = min(1.0, math.sqrt(_MOST_TEXELS / area))
    radius = max(_RADIUS * math.sqrt(area) * scale, _LEAST_RADIUS)
    lens = scaled(snapshot.lens, scale, margin := math.ceil(radius) + BLURRED + WIDTH + 2)
    is_seen, blocks = (snapshot.draws[name] > 0.5 for name in ("solidity", "coverage"))
    depths = depths_seen(snapshot, is_seen, lens, watch, NOTHING)
    blockers = depths if np.array_equal(is_seen, blocks) else depths_seen(snapshot, blocks, lens, watch, NOTHING)

    (width, height), texels = lens.size, np.full(2 * depths.size, NOTHING, np.float32)
    result = {"texels": texels, "width": width, "height": height, "scale": scale, "margin": margin}
    job = Instance(
        OCCLUSION_JOB,
        depths=depths,
        blockers=blockers,
        openness=np.ones_like(depths),
        result=result,
        orthographic=lens.orthographic,
        focal=lens.focal,
        centre=np.subtract(lens.centre, 0.5),
        radius=radius,
    )
    for blurs in (False, True):
        job.fill(blurs=blurs)
        run_tasks("occlusion", job, -(-height // ROWS_IN_A_TASK), depths.size * _FOR_A_TEXEL)
    return result | {"kernel": kernel("occlusion reading")}
