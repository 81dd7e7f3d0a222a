"""A floor that shows nothing but the shadows on it."""

from engine3d import checks
from engine3d.scene.record import Field, Record


class Ground(Record):
    """An endless level plane at `height`. It darkens the background by `opacity` where no light reaches it.

    It hides nothing, and has no depth or id.
    """

    height = Field(checks.number)
    opacity = Field(checks.fraction)

    def __init__(self, height: float = 0.0, *, opacity: float = 0.5) -> None:
        self._fill(Ground.__init__, locals())

    def __repr__(self) -> str:
        return f"Ground({self.height:g}, opacity={self.opacity:g})"
