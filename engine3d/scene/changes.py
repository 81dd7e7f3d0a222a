"""Bringing tables up to date after an edit, by their records' revision tokens, without making every row again."""

from collections.abc import Iterable, Sequence
from itertools import compress, count, repeat
from operator import attrgetter, is_not
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Item = TypeVar("Item")


def revisions(records: Iterable[object], stamp: str = "revision") -> list[object]:
    """Return the records' change tokens. Two equal lists mean the same records, in the same order, unchanged."""
    return list(map(attrgetter(stamp), records))


def changed_records(records: Sequence[Item], earlier: list[object]) -> set[Item]:
    """Return the records whose revisions are no longer the `earlier` ones."""
    return set(compress(records, map(is_not, revisions(records), earlier)))


class Changes:
    """Which row of an old table each row of a new one is, given the tokens of both. Rows in neither are `fresh`."""

    def __init__(self, old: list[object], new: list[object]) -> None:
        # Most edits leave a long head and tail as they were.
        shorter = min(len(old), len(new))
        self._head = head = next(compress(count(), map(is_not, old, new)), shorter)
        self._tail = tail = min(next(compress(count(), map(is_not, old[::-1], new[::-1])), shorter), shorter - head)
        row_of = dict(zip(old[head : len(old) - tail], count(head)))
        self._middle = list(map(row_of.get, new[head : len(new) - tail], repeat(-1)))
        self.fresh = [row for row, source in enumerate(self._middle, head) if source < 0]

    def list(self, old: list[Item], fresh: Iterable[Item]) -> list[Item]:
        """Return the new list, from the old one and an item for each fresh row."""
        made = iter(fresh)
        middle = [next(made) if source < 0 else old[source] for source in self._middle]
        return old[: self._head] + middle + old[len(old) - self._tail :]

    def array(self, old: NDArray[Any], fresh: ArrayLike) -> NDArray[Any]:
        """Return the new array, from the old one and the fresh rows."""
        middle = (
            old.take(self._middle, axis=0) if len(old) else np.empty((len(self._middle), *old.shape[1:]), old.dtype)
        )
        new = np.concatenate([old[: self._head], middle, old[len(old) - self._tail :]])
        new[self.fresh] = np.reshape(fresh, (-1, *old.shape[1:]))
        return new
