"""Where each pixel of a lens with distortion lies, and how it is stretched, once the distortion is undone."""

import warnings
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Floats, Ints
from engine3d.maths.tabulating import tabulated
from engine3d.scene.projection import Projection

_TOLERANCE = 5e-4  # pixels


class PixelRays(NamedTuple):
    """Those of the pixels that have one. Lengths are in pixels of the same camera with no distortion."""

    pixels: Ints
    """Flat indices."""
    low: Floats
    """The least x and y of them all, from the axis."""
    places: Floats
    """(2, n), from there."""
    extents: Floats
    """(2, n): the width and the height of each pixel."""
    least: Floats
    """How much each pixel is stretched, at the least and at the most."""
    most: Floats


@lru_cache(maxsize=1)
def pixel_rays(lens: Projection) -> PixelRays:
    """Return a lens's. The last is kept, since colours and ids may each need a warp."""
    with_border = lens.size[0] + 2, lens.size[1] + 2
    with np.errstate(all="ignore"):
        rays = tabulated(lambda places: lens.rays(places) * lens.focal, np.full(2, -0.5), with_border, _TOLERANCE)
        # The Jacobian, by central differences, and its singular values.
        a, c = (rays[:, 1:-1, 2:] - rays[:, 1:-1, :-2]).astype(np.float32).reshape(2, -1) / 2
        b, d = (rays[:, 2:, 1:-1] - rays[:, :-2, 1:-1]).astype(np.float32).reshape(2, -1) / 2
        # Where a neighbour has no ray, as beside a fold or round a tiny picture, the pixel counts as not stretched.
        if len(alone := np.flatnonzero(np.isnan(a + d))):
            a[alone], b[alone], c[alone], d[alone] = 1, 0, 0, 1
        turning, mirroring = _length(a + d, b - c) / 2, _length(a - d, b + c) / 2
        places, extents = rays[:, 1:-1, 1:-1].reshape(2, -1), np.array([_length(a, b), _length(c, d)])
        columns = places, extents, np.abs(turning - mirroring), turning + mirroring
    pixels = np.flatnonzero(np.isfinite(turning + mirroring) & np.isfinite(places[0])).astype(np.int32)
    if not len(pixels):
        raise ValueError("the distortion folds over before it reaches the picture")
    if lost := 1 - len(pixels) / len(turning):
        share = f"{100 * lost:.3g}% of it, where only the background shows"
        warnings.warn(f"the distortion folds over inside the picture, so no ray reaches {share}", stacklevel=1)
    places, extents, least, most = (each.take(pixels, axis=-1) if lost else each for each in columns)
    low = places.min(axis=1)
    return PixelRays(pixels, low, (places - low[:, None]).astype(np.float32), extents, least, most)


def _length(x: Floats, y: Floats) -> Floats:
    return np.sqrt(x * x + y * y)  # np.hypot takes ten times as long
