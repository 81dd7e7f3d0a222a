"""The ordered objects of a world."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, overload

from engine3d.scene.node import anchors_first
from engine3d.scene.objects import T3DObject


class TList(Sequence[T3DObject]):
    """A world's objects in the order added, by index or by name. Add and remove them through the world."""

    def __init__(self, objects: Iterable[T3DObject] = ()) -> None:
        self._objects = list(objects)
        self._members = set(self._objects)

    @overload
    def __getitem__(self, key: int | str) -> T3DObject: ...
    @overload
    def __getitem__(self, key: slice) -> list[T3DObject]: ...
    def __getitem__(self, key: int | str | slice) -> T3DObject | list[T3DObject]:
        if not isinstance(key, str):
            return self._objects[key]
        for obj in self._objects:
            if obj.name == key:
                return obj
        nearest = difflib.get_close_matches(key, self.names())
        raise KeyError(
            f"no object is named {key!r}" + (f"; nearest: {', '.join(map(repr, nearest))}" if nearest else "")
        )

    def __len__(self) -> int:
        return len(self._objects)

    def __iter__(self) -> Iterator[T3DObject]:
        return iter(self._objects)

    def __contains__(self, item: object) -> bool:
        return item in self.names() if isinstance(item, str) else item in self._members

    def names(self) -> list[str]:
        """Return the objects' names, in order."""
        return [obj.name for obj in self._objects]

    def by_id(self, id: int) -> T3DObject:
        """Return the object that `Picture.ids` shows as `id`."""
        for obj in self._objects:
            if obj.id == id:
                return obj
        raise KeyError(f"no object has id {id}")

    def parents_first(self) -> list[T3DObject]:
        """Return the objects depth first: each is followed by all that hangs from it."""
        children: dict[object, list[T3DObject]] = {}
        for obj in reversed(self._objects):
            children.setdefault(obj.parent if obj.parent in self._members else None, []).append(obj)
        ordered, waiting = [], children.get(None, [])
        while waiting:
            ordered.append(obj := waiting.pop())
            waiting += children.get(obj, [])
        return ordered

    def _append(self, obj: T3DObject) -> None:
        self._objects.append(obj)
        self._members.add(obj)

    def _discard(self, objects: Iterable[T3DObject]) -> None:
        self._members -= set(objects)
        self._objects = [obj for obj in self._objects if obj in self._members]

    def __getstate__(self) -> tuple[Any, ...]:
        # With parents pickled first, pickle never has to recurse up a long chain.
        return anchors_first(self._objects), self._objects

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._objects, self._members = list(state[1]), set(state[1])

    def __repr__(self) -> str:
        return f"TList({self.names()!r})"
