"""Resizing (h, w, 3) images of the whole sphere, whose rows are evenly spaced in latitude."""

import math

import numpy as np

from engine3d.maths.arrays import Floats, Ints

_FLOATS_IN_A_STRIP = 1 << 17  # few enough to stay in the cache


def polar_angles(height: int) -> Floats:
    """Return the angle from the top pole to the middle of each row."""
    return (np.arange(height) + 0.5) * (math.pi / height)


def texel_directions(width: int, height: int) -> Floats:
    """Return (3, h, w) unit vectors in float32. The top row is +Z, the middle column +Y, and right of that is +X."""
    polar, turn = polar_angles(height)[:, None], ((np.arange(width) + 0.5) / width - 0.5) * math.tau
    parts = np.sin(polar) * np.sin(turn), np.sin(polar) * np.cos(turn), np.cos(polar)
    return np.array(np.broadcast_arrays(*parts), np.float32)


def resized(image: Floats, width: int, height: int) -> Floats:
    """Resize by a tent filter, which keeps a small light's energy and its place. It goes round, and over the poles."""
    old_height, old_width = image.shape[:2]
    if (old_width, old_height) == (width, height):
        return image
    (rows, row_weights), (columns, column_weights) = _tent(old_height, height), _tent(old_width, width)
    over_pole, rows = rows // old_height % 2 == 1, rows % old_height
    rows = np.where(over_pole, old_height - 1 - rows, rows)
    if height < old_height:
        row_weights *= np.sin(polar_angles(old_height))[rows]  # by solid angle
        row_weights /= row_weights.sum(axis=0)
    column_weights = column_weights[..., None].repeat(3, axis=-1)  # numpy is slow to broadcast along a short axis
    result, step = np.zeros((height, width, 3), np.float32), max(1, _FLOATS_IN_A_STRIP // (3 * max(old_width, width)))
    for strip in (slice(top, top + step) for top in range(0, height, step)):
        sources = image[rows[:, strip]]
        sources[over_pole[:, strip]] = np.roll(sources[over_pole[:, strip]], old_width // 2, axis=1)
        new_rows = np.einsum("trxc,tr->rxc", sources, row_weights[:, strip])
        for tap, weights in zip(columns % old_width, column_weights, strict=True):
            result[strip] += new_rows.take(tap, axis=1) * weights
    return result


def _tent(old_count: int, count: int) -> tuple[Ints, Floats]:
    """Return (taps, count) old texels, which may lie outside the image, and their weights."""
    radius, centres = max(old_count / count, 1), (np.arange(count) + 0.5) * (old_count / count) - 0.5
    taps = np.floor(centres - radius).astype(int) + 1 + np.arange(math.ceil(2 * radius))[:, None]
    weights = np.maximum(radius - abs(taps - centres), 0)
    return taps, (weights / weights.sum(axis=0)).astype(np.float32)
