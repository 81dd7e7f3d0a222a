"""A node's channels, between our Z-up form and glTF's. Each function takes rows of values."""

import numpy as np
from numpy.typing import ArrayLike

from engine3d.maths.arrays import Floats

PATHS = {"position": "translation", "rotation": "rotation", "scale": "scale"}
"""What glTF calls each channel."""
AT_REST = {"position": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
"""The values, in glTF's form, that change nothing."""
JUMP = 0.01
"""The frames that a jump takes, where it must be told by two keys."""

# For each of glTF's numbers: which of ours it is, and its sign. Its quaternions have w last.
_TURNS = {
    "position": ([0, 2, 1], [1, 1, -1]),
    "rotation": ([1, 3, 2, 0], [1, 1, -1, 1]),
    "scale": ([0, 2, 1], [1, 1, 1]),
}


def to_gltf(channel: str, values: ArrayLike) -> Floats:
    """Return our positions, rotations or scales as glTF's."""
    order, signs = _TURNS[channel]
    return np.asarray(np.asarray(values, np.float64)[..., order] * signs)


def from_gltf(channel: str, values: ArrayLike) -> Floats:
    """Return glTF's translations, rotations or scales as ours."""
    order, signs = _TURNS[channel]
    return np.asarray((np.asarray(values, np.float64) * signs)[..., np.argsort(order)])
