"""Convolving a panorama with the GGX lobe, with no random samples and so no noise.

The lobe has a sharp peak and long, smooth tails. It is cut into overlapping rings, each twice as wide as the last, and
each ring is applied to a panorama half as fine as the last. Between any two rows a ring is the same all the way round,
so along the rows it is a product of Fourier transforms.
"""

import math
from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Floats
from engine3d.maths.equirectangular import polar_angles, resized

_COARSEST, _FINEST = 32, 512  # rows
_ROWS_IN_ALPHA = 2  # at least, as far as the finest panorama allows
_FADE_START, _FADE_END = 5, 12  # rows from the peak, between which a ring gives way to the next
_POLAR_GAIN = 8 / 7  # a row at a pole stands for more than its own area, since its tent filter reaches over the pole


def ggx_lobe(cosine: Floats, alpha: float) -> Floats:
    """Return the weight of light at some cosine from the normal, seen from the normal: D(h) n·l, without constants."""
    return _lobe(1 - cosine, alpha)


def _lobe(versine: Floats, alpha: float) -> Floats:
    """It takes 1 - cos, which keeps its precision near the peak."""
    spread = versine * ((1 - alpha**2) / (2 * alpha**2)) + 1
    weight: Floats = np.maximum(1 - versine, 0) / (spread * spread)
    return weight


class Pyramid:
    """A panorama at some sizes, finest first, as the spectra of its rows."""

    def __init__(self, pixels: Floats) -> None:
        height = min(max(1 << (max(len(pixels), pixels.shape[1] // 2) - 1).bit_length(), 2 * _COARSEST), _FINEST)
        self._spectra = []
        while height >= _COARSEST:
            pixels, height = resized(pixels, 2 * height, height), height // 2
            self._spectra.append(np.fft.rfft(np.ascontiguousarray(pixels.transpose(2, 0, 1))))

    def prefiltered(self, roughness: float) -> Floats:
        """Return the panorama as a surface of some roughness reflects it, with just enough texels for that."""
        alpha = roughness**2
        fine_enough = sum(spectra.shape[1] >= _ROWS_IN_ALPHA * math.pi / alpha for spectra in self._spectra)
        used = self._spectra[max(fine_enough - 1, 0) :]
        rings, weights = zip(*(_ring_applied(each, alpha, each is used[0]) for each in reversed(used)), strict=True)
        light = reduce(lambda outer, inner: inner + resized(outer, inner.shape[1], len(inner)), rings)
        return np.ascontiguousarray(np.maximum(light / sum(weights), 0))


def _ring_applied(spectra: NDArray[Any], alpha: float, is_innermost: bool) -> tuple[Floats, float]:
    """Return the integral of one ring times the light round each texel, and the integral of the ring alone."""
    height = spectra.shape[1]
    total, weights = np.zeros_like(spectra), np.zeros(height)
    for offset, rows, ring in _ring_spectra(height, alpha, is_innermost):
        total[:, rows] += spectra[:, rows.start + offset : rows.stop + offset] * ring
        weights[rows] += ring[:, 0]
    weight = float(weights[height // 2])
    total *= (weight / weights).astype(np.float32)[:, None]  # evens out the error of sampling the ring
    return np.fft.irfft(total).transpose(1, 2, 0), weight


def _ring_spectra(height: int, alpha: float, is_innermost: bool) -> Iterator[tuple[int, slice, Floats]]:
    """Yield an offset in rows, the rows that have another at that offset, and the ring's spectrum for each pair."""
    step = math.pi / height
    sines = np.sin(polar_angles(height)).astype(np.float32)[:, None]
    solid_angles = sines * np.float32(step**2)
    solid_angles[[0, -1]] *= _POLAR_GAIN
    round_the_row = (1 - np.cos(np.arange(height + 1) * step)).astype(np.float32)
    for offset in range(height // 2 if height == _COARSEST else _FADE_END):
        pairs = height - offset
        half = (pairs + 1) // 2  # the southern pairs mirror the northern
        versine = sines[:half] * sines[offset : offset + half] * round_the_row + np.float32(1 - math.cos(offset * step))
        ring = _lobe(versine, alpha)
        distance = np.sqrt(versine * np.float32(2 / step**2))
        if height > _COARSEST:
            ring *= _fade(distance) - (0 if is_innermost else _fade(2 * distance))
        elif not is_innermost:
            ring *= 1 - _fade(2 * distance)
        spectrum = np.fft.rfft(np.hstack([ring, ring[:, -2:0:-1]])).real
        spectrum = np.vstack([spectrum, spectrum[: pairs - half][::-1]])
        yield offset, slice(0, pairs), spectrum * solid_angles[offset:]
        if offset:
            yield -offset, slice(offset, height), spectrum * solid_angles[:pairs]


def _fade(distance: Floats) -> Floats:
    share = ((_FADE_END - distance) * (1 / (_FADE_END - _FADE_START))).clip(0, 1)
    smooth: Floats = share * share * (3 - 2 * share)
    return smooth
