"""A file being written, with the files that go beside it. None of them appears until all are complete."""

import hashlib
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

from engine3d import FormatError, Texture
from engine3d.atomic import replacing
from engine3d_formats.images import image_file
from engine3d_formats.names import file_name
from engine3d_formats.report import Report, printable


class Target:
    """What a format's writer is given. It writes the model to `scratch`, which later becomes `path`."""

    def __init__(self, path: Path, report: Report, frame: float, pending: ExitStack) -> None:
        self.path, self.report, self.frame = path, report, frame
        self._pending = pending
        self.scratch = pending.enter_context(replacing(path))
        self._holders: dict[tuple[bytes, str], Path] = {}
        self._unread: dict[tuple[int, str], list[Path]] = defaultdict(list)
        self._numbers: dict[tuple[str, str], Iterator[int]] = defaultdict(itertools.count)
        self._tried = {path.name.casefold()}

    def error(self, cause: str) -> FormatError:
        """Return the error to raise for a world that the format cannot hold."""
        return FormatError(printable(f"{self.path}: {cause}"))

    def companion(self, stem: str, suffix: str, data: bytes, longest_stem: int = 64) -> str:
        """Write a file beside the model and return its name: a plain one near `stem` that no other content has."""
        content = hashlib.sha256(data).digest(), suffix
        plain = (re.sub(r"[^A-Za-z0-9_-]+", "_", stem).strip("_") or "texture")[:longest_stem]
        while (file := self._holder(content, len(data))) is None:
            mark = str(next(self._numbers[plain, suffix]) or "")
            name = plain[: longest_stem - len(mark)] + mark + suffix
            if name.casefold() in self._tried:
                continue
            self._tried.add(name.casefold())
            file = self._existing.get(name.casefold(), self.path.with_name(name))
            if not os.path.lexists(file) and self._claim(file, content[0]):
                self._pending.enter_context(replacing(file)).write_bytes(data)
                self._holders[content] = file
            elif file.is_file():
                self._unread[file.stat().st_size, suffix].append(file)
        self.report.companions.append(file)
        return file.name

    def _holder(self, content: tuple[bytes, str], size: int) -> Path | None:
        """Return a file that has this digest and suffix. Those that were in the way are read once, if of that size."""
        _, suffix = content
        for file in self._unread.pop((size, suffix), ()):
            self._holders.setdefault((hashlib.sha256(file.read_bytes()).digest(), suffix), file)
        return self._holders.get(content)

    @cached_property
    def _existing(self) -> dict[str, Path]:
        return {file.name.casefold(): file for file in self.path.parent.iterdir()}

    def _claim(self, file: Path, digest: bytes) -> bool:
        """Reserve a name until the model is complete, since other processes may be writing to the same folder."""
        claim = file.with_name(f".{file.name.casefold()}.claim")
        try:
            with claim.open("xb") as opened:
                self._pending.callback(claim.unlink, missing_ok=True)
                opened.write(digest)
        except FileExistsError:
            with suppress(FileNotFoundError):
                return claim.read_bytes() == digest
            return False
        return not os.path.lexists(file)

    def texture(self, texture: Texture, longest_stem: int = 64) -> str:
        """Write a texture beside the model and return its name."""
        data, suffix = image_file(texture)
        return self.companion(Path(file_name(texture.name)).stem, suffix, data, longest_stem)
