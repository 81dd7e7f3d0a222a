"""Finer windows on what the camera is close to, in a scene that is too full or too wide for a light's own.

They are cascades, fitted to a small picture of the depths and then to a coarse grid, so that they seldom change.
"""

import math
from collections.abc import Iterator

import numpy as np

from engine3d.maths.arrays import Floats
from engine3d.pipeline.passes.casters import Boxes
from engine3d.pipeline.passes.depths import depths_seen, scaled
from engine3d.pipeline.passes.windows import BLUR, Face, Sight, Window, finest_first
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch
from engine3d.scene.projection import Projection

_COARSEST = 3.0  # pixels to a texel
_SPACING = 1 / 48  # of the points that are looked at, as a share of the picture's side
_MOST_CASCADES, _FEWEST_POINTS = 4, 4
_GAIN = 0.4  # the texel of a window that is worth drawing, over the one that it improves on


def texels_at(windows: list[Window], points: Floats) -> Floats:
    """Return how large a texel is in the world at each point, or 0 where there is none."""
    texels = np.zeros(len(points))
    for lens in (window.lens for window in reversed(windows)):
        with np.errstate(over="ignore"):  # a point beside a lamp lands anywhere
            x, y, depth = lens.project(points).T
        inside = (x >= 0) & (x < lens.size[0]) & (y >= 0) & (y < lens.size[1])
        texels = np.where(inside, (1.0 if lens.orthographic else depth) / lens.focal[0], texels)
    return texels


def too_coarse(boxes: Boxes, texels: Floats, lens: Projection) -> Boxes:
    """Return the casters that are near enough for their texels to show."""
    low, high = boxes.reach(np.eye(3))
    gaps = np.maximum(np.maximum(low - lens.eye, lens.eye - high), 0)
    return boxes.only(texels > _COARSEST * _pixels_at(lens, np.sqrt((gaps * gaps).sum(axis=1))))


def patches_seen(snapshot: Snapshot, watch: Stopwatch) -> tuple[Boxes, Floats]:
    """Return boxes that cover what the camera sees, and how large a pixel is in the world at each."""
    spacing = max(_SPACING * math.sqrt(math.prod(snapshot.lens.size)), 1)
    lens = scaled(snapshot.lens, 1 / spacing, 0)
    depths = depths_seen(snapshot, snapshot.draws["solidity"] > 0, lens, watch, nothing=math.inf)
    y, x = np.nonzero(np.isfinite(depths))
    pixels = _pixels_at(snapshot.lens, depths[y, x].astype(np.float64))
    return Boxes(lens.unproject(x + 0.5, y + 0.5, depths[y, x]), np.multiply.outer(pixels * spacing, np.eye(3))), pixels


def cascades(face: Face, windows: list[Window], coarse: Boxes, patches: Boxes, pixels: Floats) -> Iterator[Window]:
    """Yield windows on the patches that the `coarse` casters may shadow, the widest first."""
    (casters, _), (sight, rows), root = face.sight_of(coarse), face.sight_of(patches), face.windows[0]
    if not len(casters.low):
        return
    reach = casters.grown((root.widest + BLUR) * root.texel)
    is_near = ((sight.high >= reach.low.min(axis=0)) & (sight.low <= reach.high.max(axis=0)))[:, :2].all(axis=1)
    points, pixels = patches.centres[rows], pixels[rows]
    wanting = is_near & (texels_at(windows, points) > _COARSEST * pixels)
    for _ in range(_MOST_CASCADES):
        chosen, window = wanting, None
        while window is None and chosen.sum() >= _FEWEST_POINTS:  # keep to nearer patches, until they gain enough
            window = face.window_on(_snapped(sight.only(chosen)), root, face.side)
            if (texels_at([window], points[chosen]) > _GAIN * texels_at(windows, points[chosen])).mean() > 0.5:
                chosen, window = chosen & (pixels < 0.7 * pixels[chosen].max()), None
        if window is None:
            return
        yield window
        wanting &= texels_at(windows := finest_first([window, *windows]), points) > _COARSEST * pixels


def _pixels_at(lens: Projection, distances: Floats) -> Floats:
    return (np.ones_like(distances) if lens.orthographic else distances) / lens.focal[1]


def _snapped(group: Sight) -> Sight:
    cell = 2.0 ** math.ceil(math.log2(max(group.size, 1e-30) / 8))
    return Sight(
        np.floor(group.low.min(axis=0) / cell)[None] * cell, np.ceil(group.high.max(axis=0) / cell)[None] * cell
    )
