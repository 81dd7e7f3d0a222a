"""What a picture may do without, if it is one of many in motion. `camera.render` does without nothing."""

from typing import NamedTuple


class Draft(NamedTuple):
    """Every draft shades its ground coarsely, and makes do with the cascades that earlier pictures left."""

    sparse_shading: bool = False
    """Whether to shade one pixel in four where a surface is smooth, with one tap of each map. Not with antialiasing."""
    rough: bool = False
    """Whether only the ground takes shadows, more coarsely still and only from the maps that earlier pictures left; and
    solids lose their back faces, even if they are two-sided."""

    @property
    def ground_scale(self) -> float:
        """The ground's pixels to one of the picture's, along a side."""
        return 1 / 8 if self.rough else 1 / 4
