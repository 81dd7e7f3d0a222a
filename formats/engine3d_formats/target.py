"""A file being written, with the files that go beside it. None of them appears until all are complete."""

import hashlib
import itertools
import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path

from engine3d import FormatError, Texture
from engine3d.atomic import replacing
from engine3d_formats.images import image_file
from engine3d_formats.names import file_name
from engine3d_formats.report import Report, printable

__all__ = ["Target", "image_file"]


class Target:
    """What a format's writer is given. It writes the model to `scratch`, which later becomes `path`."""

    def __init__(self, path: Path, report: Report, frame: float, pending: ExitStack) -> None:
        self.path, self.report, self.frame = path, report, frame
        self._pending = pending
        self.scratch = pending.enter_context(replacing(path))
        self._companions: dict[tuple[bytes, str], str] = {}

    def error(self, cause: str) -> FormatError:
        """Return the error to raise for a world that the format cannot hold."""
        return FormatError(printable(f"{self.path}: {cause}"))

    def companion(self, stem: str, suffix: str, data: bytes, longest_stem: int = 64) -> str:
        """Write a file beside the model and return its name: a plain one near `stem` that no other content has."""
        digest = hashlib.sha256(data).digest()
        if written := self._companions.get((digest, suffix)):
            return written
        plain = re.sub(r"[^A-Za-z0-9_-]+", "_", stem).strip("_") or "texture"
        existing = {file.name.casefold(): file for file in self.path.parent.iterdir()}
        for attempt in itertools.count():
            mark = str(attempt or "")
            name = plain[: longest_stem - len(mark)] + mark + suffix
            if name.casefold() == self.path.name.casefold():
                continue
            file = existing.get(name.casefold(), self.path.with_name(name))
            if not os.path.lexists(file) and self._claim(file, digest):
                self._pending.enter_context(replacing(file)).write_bytes(data)
            elif not (file.is_file() and file.stat().st_size == len(data) and file.read_bytes() == data):
                continue
            self._companions[digest, suffix] = file.name
            return file.name
        raise AssertionError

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
