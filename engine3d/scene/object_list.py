"""The ordered objects of a world."""

import difflib
import weakref
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, overload

from engine3d.scene.node import anchors_first
from engine3d.scene.objects import T3DObject


class TList(Sequence[T3DObject]):
    """A world's objects in the order added, by index or by name. Add and remove them through the world."""

    def __init__(self, objects: Iterable[T3DObject] = ()) -> None:
        self._objects = list(objects)
        self._serials = {obj: serial for serial, obj in enumerate(self._objects)}
        """They rise along the list, so an object's place in it, or in an index, is found by bisection."""
        self._indexes: dict[str, dict[object, list[T3DObject]]] = {}
        """For an `Indexed` field that has been searched, the objects by their value of it."""
        self.overlays = {obj: None for obj in self._objects if obj.is_overlay}
        """Those that are drawn over the picture, kept apart so that no picture has to search for them."""

    @overload
    def __getitem__(self, key: int | str) -> T3DObject: ...
    @overload
    def __getitem__(self, key: slice) -> list[T3DObject]: ...
    def __getitem__(self, key: int | str | slice) -> T3DObject | list[T3DObject]:
        if not isinstance(key, str):
            return self._objects[key]
        if namesakes := self._index("name").get(key):
            return namesakes[0]
        nearest = difflib.get_close_matches(key, self.names())
        raise KeyError(
            f"no object is named {key!r}" + (f"; nearest: {', '.join(map(repr, nearest))}" if nearest else "")
        )

    def __len__(self) -> int:
        return len(self._objects)

    def __iter__(self) -> Iterator[T3DObject]:
        return iter(self._objects.copy())  # so that a loop may remove what it meets

    def __contains__(self, item: object) -> bool:
        return item in (self._index("name") if isinstance(item, str) else self._serials)

    def names(self) -> list[str]:
        """Return the objects' names, in order."""
        return [obj.name for obj in self._objects]

    def by_id(self, id: int) -> T3DObject:
        """Return the first object that `Picture.ids` shows as `id`."""
        if found := self._index("id").get(id):
            return found[0]
        raise KeyError(f"no object has id {id}")

    def row_of(self, node: Any) -> int:
        """Return an object's place in the list, or -1 if it is not there."""
        return self._place(self._objects, node) if node in self._serials else -1

    def having(self, field: str, value: object) -> list[T3DObject]:
        """Return the objects whose "name", "id" or "parent" is `value`, in order."""
        return list(self._index(field).get(value, ()))

    def family(self, *heads: T3DObject) -> list[T3DObject]:
        """Return some objects depth first: each is followed by all that hangs from it."""
        children, ordered, waiting = self._index("parent"), [], list(reversed(heads))
        while waiting:
            ordered.append(obj := waiting.pop())
            waiting += reversed(children.get(obj, ()))
        return ordered

    def parents_first(self) -> list[T3DObject]:
        """Return all the objects depth first."""
        return self.family(*(obj for obj in self._objects if obj.parent not in self._serials))

    def _index(self, field: str) -> dict[object, list[T3DObject]]:
        if field not in self._indexes:
            index: dict[object, list[T3DObject]] = {}
            for obj in self._objects:
                index.setdefault(getattr(obj, field), []).append(obj)
                if not self._indexes:
                    self._watch(obj)
            self._indexes[field] = index
        return self._indexes[field]

    def _watch(self, obj: T3DObject) -> None:
        others = [each for each in vars(obj).get("_indexed_by", ()) if each() is not None and each() is not self]
        vars(obj)["_indexed_by"] = (*others, weakref.ref(self))

    def _append(self, obj: T3DObject) -> None:
        self._serials[obj] = self._serials[self._objects[-1]] + 1 if self._objects else 0
        self._objects.append(obj)
        if obj.is_overlay:
            self.overlays[obj] = None
        if self._indexes:
            self._watch(obj)
            for field, index in self._indexes.items():
                index.setdefault(getattr(obj, field), []).append(obj)

    def _remove(self, obj: T3DObject) -> None:
        for field in self._indexes:
            self._unfile(obj, field, getattr(obj, field))
        del self._objects[self.row_of(obj)]
        del self._serials[obj]
        self.overlays.pop(obj, None)

    def _refile(self, obj: T3DObject, field: str, before: object) -> None:
        """Move an object within an index, since a field of it has been set."""
        if field in self._indexes and obj in self._serials:
            self._unfile(obj, field, before)
            insort(self._indexes[field].setdefault(getattr(obj, field), []), obj, key=self._serials.__getitem__)

    def _unfile(self, obj: T3DObject, field: str, value: object) -> None:
        alike = self._indexes[field][value]
        del alike[self._place(alike, obj)]
        if not alike:
            del self._indexes[field][value]

    def _place(self, ordered: list[T3DObject], obj: T3DObject) -> int:
        return bisect_left(ordered, self._serials[obj], key=self._serials.__getitem__)

    def __getstate__(self) -> tuple[Any, ...]:
        # With parents pickled first, pickle never has to recurse up a long chain.
        return anchors_first(self._objects), self._objects

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        TList.__init__(self, state[1])

    def __repr__(self) -> str:
        return f"TList({self.names()!r})"
