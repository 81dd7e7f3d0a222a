"""Bringing tables up to date after an edit, by their records' revision tokens, without making every row again."""

from collections.abc import Iterable
from itertools import count, repeat
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine3d.maths.arrays import Ints

Item = TypeVar("Item")


def revisions(records: Iterable[object]) -> list[object]:
    """Return the records' change tokens. Two equal lists mean the same records, in the same order, unchanged."""
    return list(map(attrgetter("revision"), records))


class Changes:
    """How to make a new table from an old one, given a token for each row of both.

    Most edits leave a long head and tail as they were. Only the `middle` is matched row by row.
    """

    def __init__(self, old: list[object], new: list[object]) -> None:
        self._head = head = _common_prefix(old, new)
        tail = _common_prefix(old[head:][::-1], new[head:][::-1])
        self._old_tail = len(old) - tail
        self._old_count, self.middle = len(old), slice(head, len(new) - tail)
        old_middle, new_middle = old[head : self._old_tail], new[self.middle]
        self.fresh: list[int]
        """The new rows that no old one stands for."""
        self._all_fresh = set(old_middle).isdisjoint(new_middle)
        if self._all_fresh:  # as in a new world, or when everything moves
            self._sources, self.fresh = [-1] * len(new_middle), [*range(head, self.middle.stop)]
        else:
            self._sources = list(map(dict(zip(old_middle, count(head))).get, new_middle, repeat(-1)))
            self.fresh = [row for row, source in enumerate(self._sources, head) if source < 0]

    def fresh_of(self, new: list[Item]) -> list[Item]:
        """Return the items in the fresh rows of a new list."""
        return new[self.middle] if self._all_fresh else [new[row] for row in self.fresh]

    def list(self, old: list[Item], fresh: Iterable[Item]) -> list[Item]:
        """Return the new list, from the old one and an item for each fresh row."""
        made, new = iter(fresh), old.copy()
        middle = made if self._all_fresh else [next(made) if source < 0 else old[source] for source in self._sources]
        new[self._head : self._old_tail] = middle
        return new

    def array(self, old: NDArray[Any], fresh: ArrayLike) -> NDArray[Any]:
        """Return the new array, from the old one and the fresh rows."""
        fresh = np.asarray(fresh, old.dtype).reshape(-1, *old.shape[1:])
        middle = fresh if self._all_fresh else old.take(self._sources, axis=0)
        new = np.concatenate([old[: self._head], middle, old[self._old_tail :]])
        if not self._all_fresh:
            new[self.fresh] = fresh
        return new

    def replaced(self, old_counts: Ints) -> slice:
        """Return what the middle replaces of a flat old list, in which each row has that many items."""
        return slice(int(old_counts[: self._head].sum()), int(old_counts[: self._old_tail].sum()))

    def renumbered(self, old_rows: Ints) -> Ints:
        """Return where some old rows are now: -1 if they are gone, or were -1."""
        tail = np.arange(self._old_tail, self._old_count)
        sources = np.concatenate([np.arange(self._head), np.array(self._sources, np.intp), tail])
        new_rows = np.full(self._old_count + 1, -1)
        new_rows[sources] = np.arange(len(sources))
        new_rows[-1] = -1
        return new_rows[old_rows]


def _common_prefix(first: list[object], second: list[object]) -> int:
    """Bisection, since comparing slices is far quicker than comparing item by item."""
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if first[low:middle] == second[low:middle] else (low, middle - 1)
    return low
