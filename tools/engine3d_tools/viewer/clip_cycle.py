"""Trying one clip after another on a whole world."""

from engine3d import TWorld
from engine3d.scene.clips import driven, is_played
from engine3d.scene.posing import Hierarchy


class ClipCycle:
    """Has a world play its clips in turn, and gives it its own motion back. A crowd keeps its loops and delays."""

    def __init__(self, world: TWorld) -> None:
        self._world = world
        self._seen: Hierarchy | None = None
        self.name: str | None = None
        """The clip that the whole world plays, if there is one."""
        self._take_as_own()
        self.catch_up()

    def _take_as_own(self) -> None:
        self._own = {node: (node.path, node.path_offset) for node in driven(self._world.clips)}
        self._own_name, self._own_frames = self.name, self._world.frames

    def catch_up(self) -> bool:
        """Tell whether a callback has played another clip since."""
        world, before = self._world, self.name
        if world.clips and (hierarchy := world.pose().hierarchy) is not self._seen:
            self._seen = hierarchy
            if before not in world.clips or not is_played(world.clips[before], driven(world.clips)):
                self.name = world.playing
            if self.name != before or self.name == self._own_name:
                self._take_as_own()
        return self.name != before

    def step(self, direction: int) -> bool:
        """Play the next clip, and tell whether there was one. If the world came playing none, that has its turn."""
        ring: list[str | None] = [name for name, paths in self._world.clips.items() if paths]
        if self._own_name not in ring:
            ring.insert(0, self._own_name)
        self.play(ring[((ring.index(self.name) if self.name in ring else 0) + direction) % len(ring)])
        return len(ring) > 1

    def play(self, name: str | None) -> None:
        """Play one of the world's clips, or none."""
        self.restore()
        if name != self._own_name:
            loops = {path.loop for path, _ in self._own.values() if path is not None}
            self._world.play(name, loop=loops.pop() if len(loops) == 1 else None)
            for node, (_, delay) in self._own.items():
                node.path_offset = delay
            self.name, self._world.frames = name, None

    def restore(self) -> None:
        """Go back to what the world was playing."""
        if self.name != self._own_name:
            for node, (path, delay) in self._own.items():
                node.path, node.path_offset = path, delay
            self.name, self._world.frames = self._own_name, self._own_frames
