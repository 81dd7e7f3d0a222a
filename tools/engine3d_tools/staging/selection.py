"""Choosing the objects to show, by name. A DXF layer is the name of the objects on it."""

import difflib
import fnmatch
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from engine3d import T3DObject, TWorld, checks
from engine3d.scene.node import anchors_first
from engine3d_tools.staging.view import Note

Names: TypeAlias = str | Iterable[str]

EVERYTHING = "*"
_MOST_LISTED = 5


def _patterns(names: Names | bool | None) -> tuple[str, ...]:
    if isinstance(names, bool | None):
        return (EVERYTHING,) if names else ()
    if not isinstance(names, Iterable):
        raise TypeError(f"must be a name or a list of names, not {names!r}")
    return (names,) if isinstance(names, str) else tuple(map(checks.text, names))


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Objects by name, in any letter case and with the wildcards `*` and `?`. A name takes all that hangs from it."""

    hide: Names = ()
    only: Names = ()
    """What is hidden among these stays so, unless that is all that a name takes."""
    show_hidden: Names | bool = ()
    """Which of the objects that the file hides to show; True for all."""

    def __post_init__(self) -> None:
        for field in ("hide", "only", "show_hidden"):
            vars(self)[field] = checks.named(field, _patterns, getattr(self, field))

    def apply(self, world: TWorld, note: Note, among_many: bool = False) -> None:
        """Show and hide a world's objects for a picture, and remark on those that only the file keeps hidden."""
        left_out = self._left_out(world, note, among_many)
        if names := [obj.name for obj in world.objects if obj.hidden and obj.mesh is not None and obj not in left_out]:
            count = "1 object is" if len(names) == 1 else f"{len(names):,} objects are"
            note(f"{count} hidden: {_listed(names)}; see --show-hidden (show_hidden)")
        for obj in left_out:
            obj.hidden = True

    def prune(self, world: TWorld, note: Note, among_many: bool = False) -> None:
        """Remove the objects that are left out. Those that others hang from, or are bent by, stay as groups."""
        if left_out := self._left_out(world, note, among_many):
            kept = [obj for obj in world.objects if obj not in left_out]
            joints = [joint for obj in kept if obj.skin for joint in obj.skin.joints]
            needed = set(anchors_first([*kept, *joints, *world.lights, *world.cameras.values()]))
            for obj in reversed(world.objects.parents_first()):
                if obj not in needed:
                    world.remove(obj)
                elif obj in left_out:
                    obj.mesh, obj.skin, obj.weights = None, None, ()

    def _left_out(self, world: TWorld, note: Note, among_many: bool) -> set[T3DObject]:
        """Reveal the hidden objects that are asked for, and return those that are not wanted.

        A name that nothing has is an error. For a model `among_many` it is a remark, unless `only` then takes nothing.
        """
        hide, only, revealed = (
            {pattern: _taken(world, pattern) for pattern in _patterns(names)}
            for names in (self.hide, self.only, self.show_hidden)
        )
        for pattern, taken in (only | hide | revealed).items():
            if not taken and pattern != EVERYTHING:
                if not among_many or (only and not any(only.values())):
                    raise ValueError(_no_match(world, pattern))
                note(_no_match(world, pattern))
        all_hidden = [taken for taken in only.values() if all(obj.hidden for obj in taken if obj.mesh is not None)]
        for obj in set[T3DObject]().union(*revealed.values(), *all_hidden):
            obj.hidden = False
        others = set(world.objects).difference(*only.values()) if only else set()
        return others.union(*hide.values())


def _taken(world: TWorld, pattern: str) -> set[T3DObject]:
    """Return the objects whose names match, and all that hang from those."""
    matches = re.compile(fnmatch.translate(pattern.casefold().replace("[", "[[]"))).match  # brackets are in many names
    taken = set[T3DObject]()
    for obj in world.objects.parents_first():
        if obj.parent in taken or matches(obj.name.casefold()):
            taken.add(obj)
    return taken


def _no_match(world: TWorld, pattern: str) -> str:
    names, stem = {name.casefold(): name for name in world.objects.names()}, pattern.casefold().strip("*?")
    near = [name for name in names if stem in name] + difflib.get_close_matches(stem, names)
    hint = f"nearest: {_listed(map(names.__getitem__, near))}" if near else f"it has {_listed(names.values())}"
    return f"no object or layer is named {pattern!r}; {hint}"


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    rest = f" and {len(distinct) - _MOST_LISTED:,} more" if len(distinct) > _MOST_LISTED else ""
    return ", ".join(repr(name[:100]) for name in distinct[:_MOST_LISTED]) + rest or "none"
