"""Which of a world's objects are selected, and which are hidden."""

from collections import Counter
from collections.abc import Iterable, Sequence

from engine3d import INVISIBLE, T3DObject, TWorld
from engine3d_tools.viewer.inspection.mode_cycle import ModeCycle
from engine3d_tools.viewer.inspection.overrides import Overrides

_NONE_SELECTED = "click a part first, or choose one in the list"


class Parts:
    """Whatever is done to an object is done to all that hangs from it."""

    def __init__(self, world: TWorld, overrides: Overrides, modes: ModeCycle) -> None:
        self._world, self._overrides, self._modes = world, overrides, modes
        self.selected: tuple[T3DObject, ...] = ()
        self._hides: dict[T3DObject, bool] = {}
        """The objects that are not as the world has them, and whether each is hidden now."""
        self._isolated: tuple[tuple[T3DObject, ...], dict[T3DObject, bool]] | None = None
        """What is shown alone, and how things were before."""

    @property
    def hidden_count(self) -> int:
        """How many objects the user has hidden."""
        return sum(self._hides.values())

    def toggle(self, heads: Sequence[T3DObject]) -> str:
        """Show what the user has hidden of some objects. Failing that, hide them; or show them if none shows."""
        if not (drawn := drawn_of(self._world, heads)):
            return _NONE_SELECTED
        if back := {obj for obj in drawn if self._hides.get(obj)}:
            self._change_to({obj: hides for obj, hides in self._hides.items() if obj not in back})
        else:
            self._change_to(self._hides | dict.fromkeys(drawn, not all(obj.hidden for obj in drawn)))
        return ""

    def isolate(self, heads: tuple[T3DObject, ...]) -> str:
        """Show some objects alone. Done again, or with none, it brings back what showed before."""
        before = self._isolated[1] if self._isolated else self._hides
        if self._isolated and heads in ((), self._isolated[0]):
            self._change_to(before)
            return ""
        if not (drawn := drawn_of(self._world, heads)):
            return _NONE_SELECTED
        self._change_to(before)
        kept = {obj for obj in drawn if not obj.hidden} or set(drawn)
        self._change_to({obj: obj not in kept for obj in self._world.objects if _is_drawn(obj)})
        self._isolated = heads, before
        return ""

    def show_all(self) -> None:
        """Show and hide all as the world itself does."""
        self._change_to({})

    def take_over(self, earlier: "Parts") -> None:
        """Hide, isolate and select what has the same place and name as in an earlier version of the world."""
        now, then = {address: obj for obj, address in _addresses(self._world).items()}, _addresses(earlier._world)
        twins = {obj: now[address] for obj, address in then.items() if address in now}
        heads, before = earlier._isolated or ((), earlier._hides)
        self._change_to({twins[obj]: hides for obj, hides in before.items() if obj in twins})
        self.isolate(tuple(twins[obj] for obj in heads if obj in twins))
        self.selected = tuple(twins[obj] for obj in earlier.selected if obj in twins)

    def _change_to(self, hides: dict[T3DObject, bool]) -> None:
        overrides = self._overrides
        overrides.lift("attributes")
        self._modes.uncover(set())
        self._hides, self._isolated = {obj: wish for obj, wish in hides.items() if wish != obj.hidden}, None
        for obj, wish in self._hides.items():
            overrides.lay(obj, "attributes", obj.attributes | INVISIBLE if wish else obj.attributes & ~INVISIBLE)
        self._modes.uncover({obj for obj in self._hides if obj.mode == "invisible"})


def drawn_of(world: TWorld, heads: Iterable[T3DObject]) -> list[T3DObject]:
    """Return what can be drawn of some objects and all that hang from them. A callback may have removed some."""
    family = world.objects.family(*(head for head in heads if head in world.objects))
    return [obj for obj in dict.fromkeys(family) if _is_drawn(obj)]


def _is_drawn(obj: T3DObject) -> bool:
    return obj.mesh is not None or obj.is_overlay


def _addresses(world: TWorld) -> dict[T3DObject, tuple[str, str, int]]:
    """Return each object's name, its parent's, and how many such came before it."""
    seen, addresses = Counter[tuple[str, str]](), {}
    for obj in world.objects:
        seen[names := (obj.name, obj.parent.name if obj.parent else "")] += 1
        addresses[obj] = (*names, seen[names])
    return addresses
