"""Pictures of depths alone: those that a light sees, and small ones of what the camera does."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Bools, Floats
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.layout import CLUSTER_FACES, CUT_OUT, OPAQUE
from engine3d.pipeline.layout.scene import NEEDS
from engine3d.pipeline.render import Render
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch
from engine3d.scene.projection import Projection


def depth_map(snapshot: Snapshot, draws: NDArray[Any], lens: Projection, watch: Stopwatch) -> Floats:
    """Return the inverse depths of some draws of faces, through any lens. Nothing is shaded."""
    draws, has_holes = draws.copy(), draws["needs"] & NEEDS["holes"] != 0
    draws["queue"] = np.where(has_holes, CUT_OUT, OPAQUE)
    draws["cluster_count"] = -(-draws["face_count"] // CLUSTER_FACES)
    draws["fragment_kernel"] = has_holes * (kernel("depth alpha test") if has_holes.any() else 0)
    depths = np.empty(lens.size[::-1], np.float32)
    Render(replace(snapshot, draws=draws, lens=lens), 1, watch).draw_depths(depths)
    return depths


def depths_seen(snapshot: Snapshot, rows: Bools, lens: Projection, watch: Stopwatch, nothing: float) -> Floats:
    """Return the depths of some draws and the ground, with `nothing` where none is seen."""
    inverse = depth_map(snapshot, snapshot.draws[rows], lens, watch)
    if snapshot.ground is not None:
        _add_ground(inverse, lens, snapshot.ground.height)
    with np.errstate(all="ignore"):
        depths = -inverse if lens.orthographic else 1 / inverse
        depths[~(depths < min(lens.far * (1 - 1e-6), nothing))] = nothing
    return depths


def scaled(lens: Projection, scale: float, margin: int) -> Projection:
    """Return the same view with `scale` times the pixels along a side, and a margin round them."""
    (width, height), (x, y) = (math.ceil(side * scale) + 2 * margin for side in lens.size), lens.centre
    focal, centre = (lens.focal[0] * scale, lens.focal[1] * scale), (x * scale + margin, y * scale + margin)
    return replace(lens, size=(width, height), focal=focal, centre=centre, oversampling=None)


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
