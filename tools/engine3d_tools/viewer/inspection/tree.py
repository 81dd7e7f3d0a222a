"""A world's objects as a tree, in which namesakes are one entry and what has nothing to draw is left out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from engine3d import T3DObject, TWorld
from engine3d.scene.lazy import lazy
from engine3d_tools.viewer.inspection.parts import drawn_of

Address: TypeAlias = tuple[str | int, ...]
"""The way to an entry, by names and by the numbers of namesakes. It holds for another version of the world too."""

BY_NAME: Address = (0,)
"""If parts of one name hang in several places, as a drawing's layers do, this branch has all parts by their names."""


@dataclass(eq=False)
class Entry:
    """Some objects of one name: its `heads`. With all that hangs from them, they have something `drawn`."""

    world: TWorld
    address: Address
    name: str
    heads: tuple[T3DObject, ...]
    listed: tuple[T3DObject, ...] = ()
    """What is under it, if not by the hierarchy."""

    @property
    def label(self) -> str:
        """Its name, and how many have that."""
        return (self.name or "(no name)") + f" ({len(self.heads):,})" * (len(self.heads) > 1 and not self.listed)

    @lazy
    def drawn(self) -> list[T3DObject]:
        """The objects with meshes, and the overlays."""
        return drawn_of(self.world, self.heads)

    @lazy
    def shown(self) -> bool | None:
        """Whether those are shown; None if only some are."""
        states = {not obj.hidden for obj in self.drawn}
        return states.pop() if len(states) == 1 else None

    @lazy
    def children(self) -> list["Entry"]:
        """The entries under it. Namesakes part into one each."""
        if self.listed or len(self.heads) == 1:
            return _by_their_names(self.world, self.listed or self.world.children(self.heads[0]), self.address)
        numbered = enumerate(self.heads, 1)
        entries = (Entry(self.world, (*self.address, count), f"{self.name} {count}", (obj,)) for count, obj in numbered)
        return [entry for entry in entries if entry.drawn]


def roots_of(world: TWorld, by_name: str, is_left_out: Callable[[object], bool]) -> list[Entry]:
    """Return the top entries. `by_name` is the name of that branch. The children of a group left out take its place."""
    own = [obj for obj in world.objects if not is_left_out(obj)]
    tops = tuple(obj for obj in own if obj.parent not in world.objects or is_left_out(obj.parent))
    parts = sorted((obj for obj in own if obj.mesh is not None), key=lambda obj: obj.name.casefold())
    are_scattered = len({(obj.name, obj.parent) for obj in parts}) > len({obj.name for obj in parts})
    return [Entry(world, BY_NAME, by_name, tops, (*parts,))] * are_scattered + _by_their_names(world, tops, ())


def _by_their_names(world: TWorld, objects: Iterable[T3DObject], above: Address) -> list[Entry]:
    namesakes: dict[str, list[T3DObject]] = {}
    for obj in objects:
        namesakes.setdefault(obj.name, []).append(obj)
    entries = (Entry(world, (*above, name), name, (*heads,)) for name, heads in namesakes.items())
    return [entry for entry in entries if entry.drawn]
