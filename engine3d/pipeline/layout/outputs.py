"""The arrays that a render can fill."""

import math
from typing import NamedTuple


class Output(NamedTuple):
    """An image's type, how many numbers a pixel has, and what it holds where nothing is drawn."""

    dtype: str
    channels: int
    empty: float


COLOR_OUTPUTS = {"color": Output("u1", 3, 0), "alpha": Output("u1", 1, 0)}
"""They are filtered down from all of a pixel's samples."""

GEOMETRY_OUTPUTS = {"depth": Output("f4", 1, math.inf), "ids": Output("i4", 1, -1), "normals": Output("f4", 3, 0)}
"""The G-buffer. Each has a plane of that name in a tile, and needs one sample to a pixel."""

OUTPUTS = COLOR_OUTPUTS | GEOMETRY_OUTPUTS
