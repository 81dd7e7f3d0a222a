"""Trying one shading mode after another on a whole world."""

from engine3d import ANNOTATION, T3DObject, TWorld
from engine3d.modes.registry import modes
from engine3d_tools.viewer.inspection.overrides import Overrides


class ModeCycle:
    """Gives all visible objects but annotations one mode, and gives them their own back."""

    def __init__(self, world: TWorld, overrides: Overrides) -> None:
        self._world, self._overrides = world, overrides
        self._uncovered: set[T3DObject] = set()
        self.name: str | None = None
        """The mode imposed; None while objects have their own."""

    def step(self, direction: int) -> None:
        """Impose the next mode in the registry; after the last come the objects' own."""
        ring = [None, *(name for name, mode in modes().items() if mode.draws != "nothing")]
        place = ring.index(self.name) if self.name in ring else 0
        self.impose(ring[(place + direction) % len(ring)])

    def impose(self, name: str | None) -> None:
        """Impose a mode, or with None lift it."""
        self._overrides.lift("mode")
        self.name = name
        for obj in self._world.objects if name else self._uncovered:
            mode = None if ANNOTATION in obj.attributes else name
            if obj in self._uncovered or (mode and obj.mode != "invisible"):
                self._overrides.lay(obj, "mode", mode)

    def uncover(self, objects: set[T3DObject]) -> None:
        """Have these draw, and no others of those whose own mode is `invisible`."""
        if objects != self._uncovered:
            self._uncovered = objects
            self.impose(self.name)
