"""A camera, and what choosing it has found out about the world."""

from collections.abc import Callable
from typing import NamedTuple

from engine3d import T3DObject, TCamera

Note = Callable[[str], object]
"""Takes a remark for the user, as `Report.note` does."""


class View(NamedTuple):
    """Where a world is seen from."""

    camera: TCamera
    own: str | None = None
    """The name of the file's camera that it is a copy of."""
    setting: tuple[T3DObject, ...] = ()
    """The room, sky, ground or backdrop that the subject is seen in."""

    @property
    def is_of_the_whole(self) -> bool:
        """Whether it frames all of the world, from outside."""
        return self.own is None and not self.setting
