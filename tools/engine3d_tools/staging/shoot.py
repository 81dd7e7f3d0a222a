"""What the steps of dressing a world all need to know."""

from collections.abc import Sequence
from typing import NamedTuple

from engine3d import TCamera, TWorld
from engine3d_tools.staging.look import Look
from engine3d_tools.staging.shape import Shape
from engine3d_tools.staging.view import View


class Shoot(NamedTuple):
    """A world, and the pictures that are to be made of it."""

    world: TWorld
    view: View
    look: Look
    frames: Sequence[float]
    shape: Shape
    is_native: bool
    """Whether it is from a 3DT file, whose lights and modes were set for this renderer and not for another."""
    is_steered: bool
    """Whether a user may go on to look from anywhere."""

    @property
    def camera(self) -> TCamera:
        """The camera of the first picture."""
        return self.view.camera

    @property
    def is_framed(self) -> bool:
        """Whether the view is ours, and not that of one of the file's cameras."""
        return self.view.own is None
