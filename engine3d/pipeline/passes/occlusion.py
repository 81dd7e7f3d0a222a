"""Drawing the small depth map that ambient occlusion is worked out from, and running its kernel."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from engine3d.jit.instances import Instance
from engine3d.jit.trace import WIDTH
from engine3d.maths.arrays import Bools, Floats
from engine3d.pipeline.kernels import kernel, run_tasks
from engine3d.pipeline.layout.shadows import BLURRED, NOTHING, OCCLUSION_JOB, ROWS_IN_A_TASK
from engine3d.pipeline.render import depth_map
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch
from engine3d.scene.projection import Projection

_MOST_TEXELS = 480 * 480  # occlusion is smooth, and read with regard to depth
_RADIUS, _LEAST_RADIUS = 0.1, 4  # as a share of the picture's mean side, and in texels
_FOR_A_TEXEL = 0.03  # microseconds


def occlusion_fields(snapshot: Snapshot, watch: Stopwatch) -> dict[str, Any]:
    """Return the fields of an `OCCLUSION`. Its margin lets what is just out of view occlude, so edges stay steady."""
    area = math.prod(snapshot.lens.size)
    scale = min(1.0, math.sqrt(_MOST_TEXELS / area))
    radius = max(_RADIUS * math.sqrt(area) * scale, _LEAST_RADIUS)
    lens = _scaled(snapshot.lens, scale, margin := math.ceil(radius) + BLURRED + WIDTH + 2)
    is_seen, blocks = (snapshot.draws[name] > 0.5 for name in ("solidity", "coverage"))
    depths = _depths(snapshot, is_seen, lens, watch)
    blockers = depths if np.array_equal(is_seen, blocks) else _depths(snapshot, blocks, lens, watch)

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


def _depths(snapshot: Snapshot, rows: Bools, lens: Projection, watch: Stopwatch) -> Floats:
    """Return the depths of some draws and the ground."""
    inverse = depth_map(snapshot, snapshot.draws[rows], lens, watch)
    if snapshot.ground is not None:
        _add_ground(inverse, lens, snapshot.ground.height)
    with np.errstate(all="ignore"):
        depths = -inverse if lens.orthographic else 1 / inverse
        depths[~(depths < min(lens.far * (1 - 1e-6), NOTHING))] = NOTHING
    return depths


def _scaled(lens: Projection, scale: float, margin: int) -> Projection:
    (width, height), (x, y) = (math.ceil(side * scale) + 2 * margin for side in lens.size), lens.centre
    focal = lens.focal[0] * scale, lens.focal[1] * scale
    return replace(lens, size=(width, height), focal=focal, centre=(x * scale + margin, y * scale + margin))


def _add_ground(inverse: Floats, lens: Projection, height: float) -> None:
    """A plane's inverse depth is linear on the screen."""
    (right, down, forward), above = (axis[2] for axis in lens.axes), lens.eye[2] - height
    if forward > -1e-6 if lens.orthographic else above <= 0:
        return
    x, y = (
        (np.arange(size) + 0.5 - centre) / focal
        for size, centre, focal in zip(lens.size, lens.centre, lens.focal, strict=True)
    )
    constant, divisor = (above, forward) if lens.orthographic else (forward, -above)
    with np.errstate(all="ignore"):
        across, rows = (part.astype(np.float32) for part in (x * right / divisor, (y * down + constant) / divisor))
        np.maximum(inverse, across + rows[:, None], out=inverse)
