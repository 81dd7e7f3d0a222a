"""The files that a viewer steps through, and noticing that one has changed."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from engine3d_formats.report import printable
from engine3d_tools.failures import cause_of
from engine3d_tools.viewer.exhibit import Exhibit, stamp_of

Opener: TypeAlias = Callable[[Path], Exhibit]

_POLL = 0.5  # seconds


def models_among(paths: Iterable[Path], note: Callable[[str], None]) -> list[Path]:
    """Return some files, and the models under any folders among them, each once."""
    from engine3d_tools.batch.planning import models_in, no_models_in

    models: list[Path] = []
    for path in paths:
        is_folder = os.path.isdir(path)  # noqa: PTH112, since `is_dir` raises for pasted text that is too long
        models += (found := [*models_in(path, lambda error: note(cause_of(error)))] if is_folder else [path])
        if not found:
            note(no_models_in(path))
    return [*dict.fromkeys(models)]


def _complaint(file: Path, error: Exception) -> str:
    """Return why a file cannot be shown, in a line that names it."""
    cause, name = cause_of(error), printable(file.name)
    return cause if name in cause else f"{name}: {cause}"


class Playlist:
    """Some files, of which one is shown."""

    def __init__(self, files: Sequence[Path], opener: Opener) -> None:
        self.files, self.opener, self.place = files, opener, 0

    def open(
        self,
        start: int,
        direction: int,
        note: Callable[[str], None],
        show: Callable[[Exhibit], object] = lambda _: None,
    ) -> Exhibit | None:
        """Return the first file that can be read and shown, going round from `start`. The others are noted."""
        for step in range(len(self.files)):
            place = (start + step * direction) % len(self.files)
            try:
                show(exhibit := self.opener(self.files[place]))
            except Exception as error:  # whatever one file does to a reader, the others can be seen
                note(_complaint(self.files[place], error))
            else:
                self.place = place
                return exhibit
        return None


class Watch:
    """Looks now and then at the files that an exhibit was read from."""

    def __init__(self, exhibit: Exhibit) -> None:
        self._read = self._seen = dict(exhibit.stamps)
        self._due = 0.0

    def take_over(self, earlier: "Watch") -> None:
        """Look out for the files that an earlier version used and that are gone, since they may come back."""
        self._read = self._seen = {file: None for file, stamp in earlier._read.items() if stamp is None} | self._read

    def patience(self, now: float) -> float | None:
        """Return the seconds until the next look; None if there are no files."""
        return max(self._due - now, 0.0) if self._read else None

    def has_changed(self, now: float) -> bool:
        """Tell whether they have changed and then stayed so for a while, as they do once a program has saved them."""
        if now < self._due:
            return False
        before, self._due = self._seen, now + _POLL
        self._seen = {file: stamp_of(file) for file in self._read}
        if self._seen != before or self._seen == self._read:
            return False
        self._read = self._seen
        return True
