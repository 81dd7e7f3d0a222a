"""A lens with distortion as a finer pinhole that sees as much, and where each pixel lies in the pinhole's picture."""

import math
import warnings
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.pipeline.layout import TILE_BITS, TILE_SIDE
from engine3d.pipeline.layout.distortion import FOOTPRINT, PROBE
from engine3d.scene.projection import Oversampling, Projection

_SMOOTH_ZOOM, _POINT_ZOOM, _LEAST_ZOOM = 2.0, 3.4, 1.5
"""Pinhole pixels along a pixel, where the lens magnifies most. That for point sampling is not whole, so that its
rounding changes from pixel to pixel, and does not shift things."""
_MOST_SPREAD = 4  # times the pixels that the zoom alone would take. A lens that needs more gets less zoom
_WIDEST_PIXEL, _WIDEST_LINE = 16, 4  # times the zoom. At a fold, a pixel's footprint has no bound


class Warp:
    """If `smooth`, a pixel is the mean of its area in the pinhole's picture; else, the pixel nearest to its centre."""

    def __init__(self, lens: Projection, smooth: bool) -> None:
        self._lens, self._smooth, (self._sees, rays, steps) = lens, smooth, _rays_of(lens)
        (least, most), low, high = _singular_values(steps), rays.min(axis=0), rays.max(axis=0)
        zoom = _zoom_for(math.prod((high - low) / least.min() + 1) / self._sees.size, smooth)
        scale, widest = zoom / float(least.min()), zoom * _WIDEST_PIXEL
        centre = math.ceil(widest / 2) + 1 - np.floor(low * scale)
        width, height = (np.ceil(high * scale + widest / 2) + centre + 1).astype(int).tolist()
        self._places = (rays * scale + centre).astype(np.float32)
        self._extents = np.minimum(np.linalg.norm(steps, axis=1) * scale, widest)

        self._grid = -(-height // TILE_SIDE), -(-width // TILE_SIDE)
        # Unless it is averaged, a line must be as wide as the longest step from pixel to pixel, or it has gaps.
        sizes = np.minimum(np.sqrt(least * most) * scale if smooth else np.ceil(most * scale), zoom * _WIDEST_LINE)
        np.maximum.at(zooms := np.full(math.prod(self._grid), zoom, np.float32), self._tiles(), sizes)
        self._pinhole = replace(
            lens,
            size=(width, height),
            focal=(lens.focal[0] * scale, lens.focal[1] * scale),
            centre=(float(centre[0]), float(centre[1])),
            distortion=None,
            oversampling=Oversampling(zooms, 1.0 if smooth else zoom),
        )

    def pinhole(self, lens: Projection) -> Projection:
        """Return the pinhole, in the lens's pose."""
        return replace(self._pinhole, eye=lens.eye, axes=lens.axes, near=lens.near, far=lens.far)

    def _tiles(self) -> Ints:
        """Return which of the pinhole's tiles each pixel is in."""
        columns, rows = (self._places.astype(np.int32) >> TILE_BITS).T
        tiles: Ints = rows * self._grid[1] + columns
        return tiles

    @cached_property
    def footprints(self) -> NDArray[Any]:
        """A `FOOTPRINT` for each pixel."""
        low = self._places - self._extents / 2 if self._smooth else np.floor(self._places)
        boxes = np.zeros((*self._sees.shape, 4), np.float32)
        boxes[self._sees] = np.concatenate([low, low + (self._extents if self._smooth else 1)], axis=1)
        return boxes.view(FOOTPRINT)

    @cached_property
    def probes(self) -> dict[str, Any]:
        """The fields of its `PROBES`."""
        order = np.argsort(tiles := self._tiles(), kind="stable")
        points, places = np.zeros(len(order), PROBE), self._places[order]
        points["row"], points["column"] = (each[order] for each in np.nonzero(self._sees))
        points["x"], points["y"] = (places.astype(np.int32) % TILE_SIDE).T
        points["offset"] = places - np.floor(places) - 0.5
        starts = np.searchsorted(tiles[order], np.arange(math.prod(self._grid) + 1)).astype(np.int64)
        return {"points": points, "starts": starts, "width": self._sees.shape[1]}

    @cached_property
    def nearest_pixels(self) -> Ints:
        """The other way round: for each of the pinhole's pixels, the flat index of the nearest in the picture."""
        lens, pinhole = self._lens, self._pinhole
        nearest, columns = np.empty(pinhole.size[::-1], np.int32), np.arange(pinhole.size[0]) + 0.5
        for row, pixels in enumerate(nearest):
            x, y, _ = np.nan_to_num(lens.project(pinhole.unproject(columns, row + 0.5, 1.0))).T
            pixels[:] = np.clip(y, 0, lens.size[1] - 1).astype(int) * lens.size[0] + np.clip(x, 0, lens.size[0] - 1)
        return nearest


def warp_of(lens: Projection, *, smooth: bool) -> Warp:
    """Return a lens's warp. Those of the last few lenses are kept, whatever their poses."""
    return _warp(replace(lens, eye=(0, 0, 0), axes=((1, 0, 0), (0, 1, 0), (0, 0, 1)), near=1, far=2), smooth)


_warp = lru_cache(maxsize=8)(Warp)


@lru_cache(maxsize=1)
def _rays_of(lens: Projection) -> tuple[Bools, Floats, Floats]:
    """Tell which pixels have a ray. For those: where it is with no distortion, from the axis; and its two steps."""
    x, y = np.meshgrid(*(np.arange(side + 2) - 0.5 for side in lens.size))
    rays = lens.rays(np.stack([x, y], axis=-1)) * lens.focal
    across, down = rays[1:-1, 2:] - rays[1:-1, :-2], rays[2:, 1:-1] - rays[:-2, 1:-1]
    sees = np.isfinite(across + down + rays[1:-1, 1:-1])[..., 0]
    if not sees.any():
        raise ValueError("the distortion folds over before it reaches the picture")
    if not sees.all():
        share = f"{100 * (1 - sees.mean()):.2g}% of it, where only the background shows"
        warnings.warn(f"the distortion folds over inside the picture, so no ray reaches {share}", stacklevel=1)
    return sees, rays[1:-1, 1:-1][sees], np.stack([across[sees], down[sees]], axis=1, dtype=np.float32) / 2


def _zoom_for(spread: float, smooth: bool) -> float:
    """Return the zoom for a lens whose pinhole, with none, has `spread` times its pixels."""
    share = math.sqrt(min(_MOST_SPREAD / spread, 1))
    if _POINT_ZOOM * share < _LEAST_ZOOM:
        raise ValueError(f"this distortion is too strong to draw: undone, the picture is {spread:.0f} times as large")
    return max(_SMOOTH_ZOOM * share, _LEAST_ZOOM) if smooth else _POINT_ZOOM * share


def _singular_values(matrices: Floats) -> tuple[Floats, Floats]:
    """Return the least and the most that (n, 2, 2) matrices stretch."""
    a, b, c, d = matrices.reshape(-1, 4).T
    turning, mirroring = np.hypot(a + d, b - c) / 2, np.hypot(a - d, b + c) / 2
    return np.abs(turning - mirroring), turning + mirroring
