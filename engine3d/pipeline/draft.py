"""What a picture may do without, if it is one of many in motion. `camera.render` does without nothing."""

from typing import NamedTuple


class Draft(NamedTuple):
    """Every draft shades its ground coarsely, and makes do with the cascades that earlier pictures left."""

    sparse_shading: bool = False
    """Whether to shade one pixel in four where a surface is smooth, with one tap of each map. Not with antialiasing."""
    few_shadows: bool = False
    """Whether only the ground takes shadows, and only from the maps that earlier pictures left."""
