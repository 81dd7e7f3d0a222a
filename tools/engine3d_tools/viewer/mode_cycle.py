"""Trying one shading mode after another on a whole world."""

from engine3d import ANNOTATION, T3DObject, TWorld
from engine3d.modes.registry import modes


class ModeCycle:
    """Gives all visible objects but annotations one mode, and gives them their own back."""

    def __init__(self, world: TWorld) -> None:
        self._world = world
        self._own: dict[T3DObject, str | None] = {}
        self.name: str | None = None
        """The mode imposed; None while objects have their own."""

    def step(self, direction: int) -> None:
        """Impose the next mode in the registry; after the last come the objects' own."""
        ring = [None, *(name for name, mode in modes().items() if mode.draws != "nothing")]
        place = ring.index(self.name) if self.name in ring else 0
        self.impose(ring[(place + direction) % len(ring)])

    def impose(self, name: str | None) -> None:
        """Impose a mode, or with None lift it."""
        for obj, own in self._own.items():
            if obj.mode == self.name:  # else a callback has chosen another since
                obj.mode = own
        parts = (obj for obj in self._world.objects if obj.mode != "invisible" and ANNOTATION not in obj.attributes)
        self._own = {obj: obj.mode for obj in parts if name}
        self.name = name
        for obj in self._own:
            obj.mode = name
