"""A lens with distortion as a finer pinhole that sees as much, and where each pixel lies in the pinhole's picture."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Floats, Ints
from engine3d.maths.tabulating import tabulated
from engine3d.pipeline.layout import TILE_BITS, TILE_SIDE
from engine3d.pipeline.layout.distortion import FOOTPRINT, PROBE
from engine3d.pipeline.pixel_rays import PixelRays, pixel_rays
from engine3d.scene.projection import Oversampling, Projection

_SMOOTH_ZOOM, _POINT_ZOOM, _LEAST_ZOOM = 2.0, 3.4, 1.5
"""Pinhole pixels along a pixel, where the lens magnifies most. That for point sampling is not whole, so that its
rounding changes from pixel to pixel, and does not shift things."""
_MOST_SPREAD = 4  # times the pixels that the zoom alone would take. A lens that needs more gets less zoom
_WIDEST_PIXEL, _WIDEST_LINE = 16, 4  # times the zoom. At a fold, a pixel's footprint has no bound
_NEAREST_TOLERANCE = 0.05  # pixels
_BAND = 128  # rows at a time


class Warp(NamedTuple):
    """A smooth one has footprints, over which pixels are averaged. Any other has probes, which take one sample each."""

    pinhole: Projection
    footprints: NDArray[Any]
    """A `FOOTPRINT` for each pixel."""
    probes: dict[str, Any] | None
    """The fields of a `PROBES`."""


def warp_of(lens: Projection, *, smooth: bool) -> Warp:
    """Return a lens's warp. Those of the last few lenses are kept, whatever their poses."""
    warp = _warp(_unposed(lens), smooth)
    return warp._replace(pinhole=replace(warp.pinhole, eye=lens.eye, axes=lens.axes, near=lens.near, far=lens.far))


def nearest_pixels(lens: Projection, pinhole: Projection) -> Ints:
    """The other way round: for each of a pinhole's pixels, return the flat index of the nearest in a lens's picture."""
    return _nearest_pixels(_unposed(lens), _unposed(pinhole))


def _unposed(lens: Projection) -> Projection:
    return replace(lens, eye=(0, 0, 0), axes=((1, 0, 0), (0, 1, 0), (0, 0, 1)), near=1, far=2)


@lru_cache(maxsize=8)
def _warp(lens: Projection, smooth: bool) -> Warp:
    rays = pixel_rays(lens)
    least, reach = float(rays.least.min()), rays.places.max(axis=1).tolist()
    spread = math.prod(each / least + 1 for each in reach) / math.prod(lens.size) if least else math.inf
    zoom = _zoom_for(spread, smooth)
    scale, widest = zoom / least, zoom * _WIDEST_PIXEL
    margin, corner = math.ceil(widest / 2) + 1, np.floor(rays.low * scale)
    places = rays.places * scale + (rays.low * scale - corner + margin).astype(np.float32)[:, None]
    width, height = (math.ceil(each * scale) + 1 + 2 * margin for each in reach)

    (columns, rows), tiles_across = places.astype(np.int32) >> TILE_BITS, math.ceil(width / TILE_SIDE)
    tiles = rows * tiles_across + columns
    counts = np.bincount(tiles, minlength=math.ceil(height / TILE_SIDE) * tiles_across)
    pinhole = replace(
        lens,
        size=(width, height),
        focal=(lens.focal[0] * scale, lens.focal[1] * scale),
        centre=tuple((margin - corner).tolist()),
        distortion=None,
        oversampling=_oversampling(rays, tiles, counts, zoom, smooth),
    )
    if smooth:
        return Warp(pinhole, _footprints(lens, rays.pixels, places, np.minimum(rays.extents * scale, widest)), None)
    return Warp(pinhole, np.empty(0, FOOTPRINT), _probes(lens, rays.pixels, places, tiles, counts))


def _oversampling(rays: PixelRays, tiles: Ints, counts: Ints, zoom: float, smooth: bool) -> Oversampling:
    """`tiles` tells which of the pinhole's each pixel is in, and `counts` how many pixels each of those has."""
    scale, gaps = zoom / float(rays.least.min()), np.zeros(len(counts), np.float32)
    mean_areas = np.bincount(tiles, rays.least * rays.most, len(counts)) / np.maximum(counts, 1)
    zooms = np.clip(np.sqrt(mean_areas) * scale, zoom, zoom * _WIDEST_LINE).astype(np.float32)
    if not smooth:
        np.maximum.at(gaps, tiles, np.ceil(rays.most * scale))
    return Oversampling(zooms, gaps.clip(max=zoom * _WIDEST_LINE), 1.0 if smooth else zoom)


def _footprints(lens: Projection, pixels: Ints, places: Floats, extents: Floats) -> NDArray[Any]:
    boxes = np.zeros((math.prod(lens.size), 4), np.float32)
    boxes.T[:, pixels if len(pixels) < len(boxes) else slice(None)] = *places - extents / 2, *places + extents / 2
    return boxes.view(FOOTPRINT)


def _probes(lens: Projection, pixels: Ints, places: Floats, tiles: Ints, counts: Ints) -> dict[str, Any]:
    order = np.argsort(tiles.astype(np.min_scalar_type(len(counts))), kind="stable")  # 16 bits get a radix sort
    points = np.empty(len(order), PROBE)
    points["row"], points["column"] = np.divmod(pixels.take(order), lens.size[0])
    points["x"], points["y"] = places.take(order, axis=1)
    return {"points": points, "starts": np.append(0, counts.cumsum()), "width": lens.size[0]}


def _zoom_for(spread: float, smooth: bool) -> float:
    """Return the zoom for a lens whose pinhole, with none, has `spread` times its pixels."""
    share = math.sqrt(min(_MOST_SPREAD / spread, 1))
    if _POINT_ZOOM * share < _LEAST_ZOOM:
        size = f"without it, the picture is {spread:.3g} times as large"
        raise ValueError(f"this distortion or skew is too strong to draw: {size}")
    return max(_SMOOTH_ZOOM * share, _LEAST_ZOOM) if smooth else _POINT_ZOOM * share


@lru_cache(maxsize=2)
def _nearest_pixels(lens: Projection, pinhole: Projection) -> Ints:
    def bent(places: Floats) -> Floats:
        return lens.project(pinhole.unproject(places[..., 0], places[..., 1], 1.0))[..., :2]

    nearest, (width, height) = np.empty(pinhole.size[::-1], np.int32), lens.size
    for top in range(0, len(nearest), _BAND):
        band = nearest[top : top + _BAND]
        x, y = tabulated(bent, np.array([0.5, top + 0.5]), (pinhole.size[0], len(band)), _NEAREST_TOLERANCE)
        band[:] = np.fmax(y, 0).clip(max=height - 1).astype(np.int32) * width + np.fmax(x, 0).clip(max=width - 1)
    return nearest
