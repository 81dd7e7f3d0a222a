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
    def ground_pixels(self) -> int:
        """In how many the ground is shaded."""
        return 160 * 90 if self.rough else 320 * 180
