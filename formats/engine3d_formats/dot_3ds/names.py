"""Names that fit: short, ASCII, and different from each other in more than letter case."""

import re
import unicodedata
from collections import Counter

from engine3d_formats.report import Report


class Names:
    """Hands out the names of one kind of thing, each of at most `longest` bytes."""

    def __init__(self, longest: int, report: Report) -> None:
        self._longest, self._report = longest, report
        self._taken: set[str] = set()
        self._clashes: Counter[str] = Counter()

    def take(self, wanted: str, fallback: str = "") -> str:
        """Return an unused name near `wanted`, and count it if it differs. `fallback` stands in for no name at all."""
        letters = (letter for letter in unicodedata.normalize("NFKD", wanted) if not unicodedata.combining(letter))
        # A leading $ would pass for one of the keyframer's own names, such as $$$DUMMY.
        name = stem = re.sub(r"[^ -~]|^\$", "_", "".join(letters) or fallback)[: self._longest]
        while name.lower() in self._taken:
            self._clashes[stem[:4].lower()] += 1
            mark = f"_{self._clashes[stem[:4].lower()]}"
            name = stem[: self._longest - len(mark)] + mark
        self._taken.add(name.lower())
        self._report.count("changed to fit", "names", wanted not in ("", name))
        return name
