"""The help, in as many columns and pages as a screen needs."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

Entry: TypeAlias = tuple[str, str]
"""Some keys, and what they do."""

_MORE: Entry = "h", "more"


class Help:
    """Whether the help shows, and which page of it."""

    def __init__(self) -> None:
        self.is_open = False
        self._page, self._pages = 0, 1

    def turn(self) -> None:
        """Open the help, or go to its next page; after the last, close it."""
        self._page = (self._page + 1) % self._pages if self.is_open else 0
        self.is_open = not self.is_open or self._page > 0

    def columns(
        self, entries: Sequence[Entry], room: tuple[float, int], width_of: Callable[[Sequence[Entry]], float]
    ) -> list[list[Entry]]:
        """Return the columns of the page that shows, in a `room` of some width and so many lines."""
        pages: list[list[list[Entry]]] = []
        length, left = max(room[1] - 1, 1), 0.0
        for start in range(0, len(entries), length):
            width = width_of(column := [*entries[start : start + length]])
            if not pages or width > left:
                pages.append([])
                left = room[0]
            pages[-1].append(column)
            left -= width
        for page in pages[:-1]:
            page[0].append(_MORE)
        self._pages = len(pages)
        return pages[min(self._page, len(pages) - 1)]
