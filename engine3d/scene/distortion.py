"""OpenCV's model of a lens, between where a pinhole puts a point at a depth of 1 and where the lens does."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Bools, Floats

COEFFICIENT_COUNTS = (4, 5, 8, 12, 14)

_Points: TypeAlias = NDArray[Any]
"""Each is the complex number x + iy."""

_BEARINGS = np.linspace(-np.pi, np.pi, 65)
_RADII = np.tan(np.linspace(0, np.radians(89.9), 2048))
_STEP = 1e-7  # for derivatives
_CLOSE_ENOUGH = 1e-10
_MOST_STEPS = 24
_BATCH = 1 << 13  # points at a time, which stay in the cache


@dataclass(frozen=True)
class Distortion:
    """Radial, tangential, thin prism and tilt terms, and then skew.

    Far enough from the axis the polynomials fold back. The lens's *field* ends there, and what is beyond it is NaN.
    """

    coefficients: tuple[float, ...]
    """All 14: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, τx and τy."""
    skew: float

    @classmethod
    def of(cls, coefficients: tuple[float, ...], skew: float) -> "Distortion":
        """Return the lens that has the first so many coefficients."""
        return cls(coefficients + (0.0,) * (COEFFICIENT_COUNTS[-1] - len(coefficients)), skew)

    def apply(self, ideal: Floats) -> Floats:
        """Return where the lens puts some (..., 2) points."""
        with np.errstate(all="ignore"):
            points = _as_complex(ideal)
            return _as_pairs(np.where(self._sees(points), self._bend(points), complex(np.nan, np.nan)))

    def undo(self, distorted: Floats) -> Floats:
        """Return the (..., 2) points that the lens puts at these places."""
        targets = _as_complex(distorted)
        with np.errstate(all="ignore"):
            batches = [self._solve(each) for each in np.array_split(targets.ravel(), targets.size // _BATCH + 1)]
        return _as_pairs(np.concatenate(batches).reshape(targets.shape))

    def _bend(self, points: _Points) -> _Points:
        k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tilt_x, tilt_y = self.coefficients
        x, y = points.real, points.imag
        r2 = x * x + y * y
        radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        gain = radial + 2 * (p1 * y + p2 * x)
        x, y = x * gain + r2 * (p2 + s1 + r2 * s2), y * gain + r2 * (p1 + s3 + r2 * s4)
        if tilt_x or tilt_y:  # a Scheimpflug sensor: the homography to its plane
            (cos_x, cos_y), (sin_x, sin_y) = np.cos((tilt_x, tilt_y)), np.sin((tilt_x, tilt_y))
            w = sin_y * x - cos_y * sin_x * y + cos_y * cos_x
            x, y = cos_x * x / w, (cos_y * y - sin_x * sin_y * x) / w
        bent: _Points = x + self.skew * y + 1j * y
        return bent

    def _slopes(self, points: _Points, bent: _Points) -> tuple[_Points, _Points]:
        """Return the Jacobian's two columns."""
        return (self._bend(points + _STEP) - bent) / _STEP, (self._bend(points + 1j * _STEP) - bent) / _STEP

    def _sees(self, points: _Points) -> Bools:
        seen: Bools = np.abs(points) <= np.interp(np.angle(points), _BEARINGS, _reaches(self))
        return seen

    def _solve(self, targets: _Points) -> _Points:
        """Newton's method from the axis. A step that leaves the field, or gets no closer, is halved."""
        found, waiting = np.full_like(targets, complex(np.nan, np.nan)), np.arange(len(targets))
        points, bent, share = np.zeros_like(targets), np.zeros_like(targets), np.ones(len(targets))
        for _ in range(_MOST_STEPS):
            (along_x, along_y), miss = self._slopes(points, bent), targets - bent
            tried = points + share / _cross(along_x, along_y) * (_cross(miss, along_y) + 1j * _cross(along_x, miss))
            tried_bent = self._bend(tried)
            gap = np.abs(targets - tried_bent)
            is_better = (gap <= np.abs(miss)) & self._sees(tried)
            points, bent = np.where(is_better, tried, points), np.where(is_better, tried_bent, bent)
            share, is_done = np.where(is_better, 1.0, share / 2), is_better & (gap < _CLOSE_ENOUGH)
            found[waiting[is_done]] = points[is_done]
            waiting, share = waiting[~is_done], share[~is_done]
            targets, points, bent = targets[~is_done], points[~is_done], bent[~is_done]
            if not len(waiting):
                break
        return found


@lru_cache(maxsize=16)
def _reaches(lens: Distortion) -> Floats:
    """Return how far the field goes at each of the bearings: until the Jacobian's determinant is not positive."""
    points = np.exp(1j * _BEARINGS)[:, None] * _RADII
    is_unfolded = np.logical_and.accumulate(_cross(*lens._slopes(points, lens._bend(points))) > 0, axis=1)
    reaches: Floats = _RADII[np.maximum(is_unfolded.sum(axis=1) - 1, 0)]
    return reaches


def _cross(first: _Points, second: _Points) -> Floats:
    product: Floats = first.real * second.imag - first.imag * second.real
    return product


def _as_complex(pairs: Floats) -> _Points:
    return np.ascontiguousarray(pairs, np.float64).view(np.complex128)[..., 0]


def _as_pairs(points: _Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)
