"""What was skipped or could not be kept, said once and with counts."""

import os
from collections import Counter
from pathlib import Path

from engine3d_formats.folders import Found, Lookup


def printable(text: str) -> str:
    """Return text with line ends and control codes spelled out, so that a name cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


class Report:
    """Collects the remarks on one file as it is read or written."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.lookups: dict[Lookup, Found] = {}
        """The other files that a model asked for as it was read, and what it got."""
        self.companions: list[Path] = []
        """The files that a written model needs beside it."""
        self.all_lost = ""
        """What the world last written consists of, if the format can hold none of it."""
        self._counts: dict[str, Counter[str]] = {}
        self._notes: dict[str, None] = {}

    def count(self, heading: str, what: str, count: int = 1) -> None:
        """Add to a tally: `count("skipped", "TEXT", 2)` ends up in a line like "skipped: TEXT (2), HATCH (1)"."""
        if count:
            self._counts.setdefault(heading, Counter())[what] += count

    def lost(self, what: str, count: int = 1) -> None:
        """Count something that the format being written cannot hold, such as "lights"."""
        self.count("not kept", what, count)

    def note(self, remark: str) -> None:
        """Add a remark, once however often it is made."""
        self._notes[remark] = None

    def lines(self) -> list[str]:
        """Return one line for each tally and remark, starting with the file's name."""
        tallies = [
            f"{heading}: " + ", ".join(f"{what} ({count})" for what, count in counts.items())
            for heading, counts in self._counts.items()
        ]
        return [printable(f"{self.path.name}: {line}") for line in (*tallies, *self._notes)]
