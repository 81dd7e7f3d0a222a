"""The list of a world's objects, as the user folds, scrolls and clicks it."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from engine3d import T3DObject, TWorld
from engine3d_formats.report import printable
from engine3d_tools.viewer.inspection.parts import Parts
from engine3d_tools.viewer.inspection.tree import BY_NAME, Address, Entry, roots_of

Zone: TypeAlias = Literal["fold", "box", "label"]

_LONGEST_NAME = 200


class Row(NamedTuple):
    """One line of the list, for a screen to draw."""

    depth: int
    label: str
    unfolded: bool | None
    """None if there is nothing under it."""
    shown: bool | None
    """None if only some of it is."""
    selected: bool


def zone_at(steps: float) -> Zone:
    """Return the part of a row that is so many steps past its indent: first the fold, then a check box."""
    return "fold" if 0 <= steps < 1 else "box" if 1 <= steps < 2 else "label"


class Outline:
    """Rows are counted from the top of the last `rows`."""

    def __init__(self, world: TWorld, parts: Parts, by_name: str, is_ours: Callable[[object], bool]) -> None:
        """`by_name` is what the branch of all parts by name is called. A group that `is_ours` is not listed."""
        self._world, self._parts, self._by_name, self._is_ours = world, parts, by_name, is_ours
        self.is_open = False
        self._unfolded: dict[Address, bool] = {BY_NAME: by_name == "layers"}
        self._made_for: object = None
        self._roots: list[Entry] = []
        self._in_sight: list[Entry] = []
        self._cursor: Address | None = None
        self._top, self._room = 0, 20
        self.span = 0.0, 1.0
        """Where the last `rows` start and end, as shares of the whole list."""

    def rows(self, room: int) -> list[Row]:
        """Return as many rows as there is room for, from where the list is scrolled to."""
        entries, self._room = self._entries(), max(room, 1)
        self._top = max(min(self._top, len(entries) - self._room), 0)
        self._in_sight = entries[self._top : self._top + self._room]
        self.span = (self._top / len(entries), (self._top + len(self._in_sight)) / len(entries)) if entries else (0, 1)
        return [
            Row(
                len(entry.address) - 1,
                printable(entry.label[:_LONGEST_NAME]),
                self._is_unfolded(entry) if entry.children else None,
                entry.shown,
                entry.address == self._cursor,
            )
            for entry in self._in_sight
        ]

    def scroll(self, rows: int) -> None:
        """Move down the list."""
        self._top = max(self._top + rows, 0)

    def click(self, row: int, zone: Zone, is_left: bool) -> None:
        """Fold a row, hide it or select it, or undo that. Any other button than the left shows it alone."""
        if not 0 <= row < len(self._in_sight):
            return
        entry = self._in_sight[row]
        if not is_left:
            self._parts.isolate(entry.heads)
        elif zone == "fold":
            self._unfolded[entry.address] = not self._is_unfolded(entry)
        elif zone == "box":
            self._parts.toggle(entry.heads)
        else:
            self._go_to(None if entry.address == self._cursor else entry)

    def move(self, rows: int) -> None:
        """Select a row further down."""
        if entries := self._entries():
            place = next((place for place, entry in enumerate(entries) if entry.address == self._cursor), None)
            self._go_to(entries[self._top if place is None else min(max(place + rows, 0), len(entries) - 1)])

    def turn_page(self, pages: int) -> None:
        """Select a row that is a screenful further down."""
        self.move(pages * self._room)

    def unfold(self, unfolds: bool) -> None:
        """Unfold or fold the selected row. Folding one that is folded goes up to its parent."""
        entries = {entry.address: entry for entry in self._entries()}
        if self._cursor is not None and (entry := entries.get(self._cursor)):
            if unfolds or (entry.children and self._is_unfolded(entry)):
                self._unfolded[entry.address] = unfolds
            else:
                self._go_to(entries.get(entry.address[:-1], entry))

    def reveal(self, obj: T3DObject | None) -> None:
        """Select one object, and unfold and scroll the list to it."""
        self._parts.selected, self._cursor = () if obj is None else (obj,), None
        if obj is None or not self.is_open:
            return
        self._entries()
        level = [entry for entry in self._roots if entry.address != BY_NAME]
        while entry := next((each for each in level if obj in each.drawn), None):
            if entry.heads == (obj,):
                self._go_to(entry)
                return
            self._unfolded[entry.address], level = True, entry.children

    def open_or_close(self) -> None:
        """Show the list, at the object that is selected, or put it away."""
        self.is_open = not self.is_open
        if self._cursor is None and len(self._parts.selected) == 1:
            self.reveal(self._parts.selected[0])

    def take_over(self, earlier: "Outline") -> None:
        """Be folded and scrolled as the list of an earlier version of the world was."""
        self._unfolded, self._cursor, self._top = earlier._unfolded, earlier._cursor, earlier._top

    def _go_to(self, entry: Entry | None) -> None:
        self._parts.selected, self._cursor = ((), None) if entry is None else (entry.heads, entry.address)
        if entry in (entries := self._entries()):
            place = entries.index(entry)
            self._top = min(max(self._top, place - self._room + 1), place)

    def _is_unfolded(self, entry: Entry) -> bool:
        return self._unfolded.get(entry.address, False)

    def _entries(self) -> list[Entry]:
        """Return an entry for each row of the whole list."""
        if (tokens := [obj.setup_revision for obj in self._world.objects]) != self._made_for:
            self._made_for, self._roots = tokens, roots_of(self._world, self._by_name, self._is_ours)
            level = [entry for entry in self._roots if entry.address != BY_NAME]
            while len(level) == 1 and len(level[0].heads) == 1:  # a lone row would say nothing
                self._unfolded.setdefault(level[0].address, True)
                level = level[0].children
        entries, waiting = [], self._roots[::-1]
        while waiting:
            entries.append(entry := waiting.pop())
            waiting += reversed(entry.children) if self._is_unfolded(entry) else ()
        return entries
