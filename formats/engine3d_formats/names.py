"""Names that a format accepts, kept apart."""

from collections.abc import Callable, Hashable
from pathlib import PureWindowsPath


def file_name(path: str) -> str:
    """Return the last part of a path from any system. The folders of an author's machine are not to be handed on."""
    return PureWindowsPath(path).name


class Names:
    """Gives each key a name of its own, whatever the letter case: the one wished for, cleaned, cut and numbered."""

    def __init__(self, clean: Callable[[str], str], longest: int = 255) -> None:
        self._clean, self._longest = clean, longest
        self._given: dict[Hashable, str] = {}
        self._last_number: dict[str, int] = {}
        self.changed = 0
        """How many wishes were not met."""

    def give(self, key: Hashable, wish: str) -> str:
        """Return the name of `key`, which is the same each time."""
        if key not in self._given:
            name = plain = self._clean(wish)[: self._longest].strip() or "unnamed"
            while name.casefold() in self._last_number:
                self._last_number[plain.casefold()] += 1
                mark = f"_{self._last_number[plain.casefold()]}"
                name = plain[: self._longest - len(mark)] + mark
            self._given[key], self._last_number[name.casefold()] = name, 1
            self.changed += bool(wish) and name != wish
        return self._given[key]
