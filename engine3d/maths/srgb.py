"""The sRGB transfer curve, between display values and linear light."""

import numpy as np
from numpy.typing import ArrayLike

from engine3d.maths.arrays import Floats


def linear_from_srgb(display: ArrayLike) -> Floats:
    """Return sRGB values as amounts of light."""
    values = np.asarray(display, np.float64)
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4).clip(0, 1)


def srgb_from_linear(light: ArrayLike) -> Floats:
    """Return amounts of light as sRGB values, from 0 to 1."""
    values = np.clip(np.asarray(light, np.float64), 0, 1)
    return np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055).round(12)
