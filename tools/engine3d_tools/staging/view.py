"""A camera, and what choosing it has found out about the world."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine3d import TCamera
from engine3d_tools.staging.parts import Part

Note = Callable[[str], object]
"""Takes a remark for the user, as `Report.note` does."""


class View(NamedTuple):
    """Where a world is seen from."""

    camera: TCamera
    own: str | None = None
    """The name of the file's camera that it is a copy of."""
    setting: Sequence[Part] = ()
    """The room, sky, ground or backdrop that the subject is seen in."""
    from_behind: Sequence[Part] = ()
    """What must be drawn from both sides, since the camera goes behind it."""

    @property
    def is_of_the_whole(self) -> bool:
        """Whether it frames all of the world, from outside."""
        return self.own is None and not self.setting
