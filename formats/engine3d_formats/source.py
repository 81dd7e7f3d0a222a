"""A file being read: its bytes, the files beside it, its limits and its complaints."""

import io
import os
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PureWindowsPath

from engine3d import FormatError, Texture
from engine3d.scene.texture import IMAGE_FORMATS
from engine3d_formats.limits import Limits
from engine3d_formats.report import Report, printable

_MOST_FILES_SEARCHED = 50_000  # a model in a home folder must not set off a walk of the whole disk


class Source:
    """What a format's reader is given. It reaches no file outside the model's folder and those that the user named."""

    def __init__(self, path: Path, report: Report, limits: Limits, texture_dirs: Iterable[Path] = ()) -> None:
        self.path, self.report, self.limits = path, report, limits
        self._folders = [folder.resolve() for folder in (path.parent, *texture_dirs)]
        self._textures: dict[tuple[str, str], Texture | None] = {}
        self._images: dict[Path | None, Texture | None] = {}
        self._texture_pixels = 0
        self.check_limit("file_bytes", path.stat().st_size)

    def error(self, cause: str, place: str = "") -> FormatError:
        """Return the error to raise for a bad file; `place` is such as "byte 120" or "line 7"."""
        return FormatError(printable(": ".join(part for part in (str(self.path), place, cause) if part)))

    def check_limit(self, limit: str, amount: int) -> None:
        """Refuse the file if `amount` is above the field `limit` of the `Limits`."""
        if amount > (most := getattr(self.limits, limit)):
            raise self.error(f"{limit} would be {amount:,}, above the limit of {most:,}, which can be raised")

    def find(self, name: str) -> Path | None:
        """Return the file that the model means by `name`: in any letter case, in any subfolder, or cut to 8.3."""
        written = PureWindowsPath(name)  # reads both kinds of slash
        if not written.name:
            return None
        if not written.anchor:
            for folder in self._folders:
                if self._allowed(exact := folder.joinpath(*written.parts)):
                    return exact
        wanted = PureWindowsPath(_plain(name))
        if namesakes := list(filter(self._allowed, self._files.get(wanted.name, ()))):
            return max(namesakes, key=lambda file: _shared_tail(file, wanted))
        if len(wanted.stem) < 8:
            return None
        longer = [
            files[0]
            for other, files in self._files.items()
            if other.startswith(wanted.stem) and Path(other).suffix.startswith(wanted.suffix)
        ]
        return longer[0] if len(longer) == 1 and self._allowed(longer[0]) else None

    def texture(self, name: str, wrap: str = "repeat") -> Texture | None:
        """Return the image file `name` as a texture; or report that it is missing or unreadable, and return None."""
        if (name, wrap) not in self._textures:
            image = self._image(name)
            self._textures[name, wrap] = image if image is None or image.wrap == wrap else Texture(image, wrap=wrap)
        return self._textures[name, wrap]

    def _image(self, name: str) -> Texture | None:
        if (file := self.find(name)) is None:
            self.report.note(f"texture {name!r} was not found")
        elif file not in self._images:
            self.check_limit("file_bytes", file.stat().st_size)
            try:
                self._images[file] = self.readable_texture(file.read_bytes(), file.name)
            except OSError as error:
                self.report.note(f"texture {file.name!r} was left out: {error.strerror}")
        return self._images.get(file)

    def readable_texture(self, data: bytes, name: str) -> Texture | None:
        """Return an image file's bytes as a texture; or report that they are no image, and return None."""
        try:
            return self.decode_texture(data, name)
        except FormatError:
            raise
        except ValueError as error:
            self.report.note(f"texture {name!r} was left out: it {error}")
            return None

    def decode_texture(self, data: bytes, name: str = "") -> Texture:
        """Return an image file's bytes as a texture, counted against the limit before it is unpacked.

        Raises `ValueError` if it is no image.
        """
        from PIL import Image

        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            try:
                width, height = Image.open(io.BytesIO(data), formats=IMAGE_FORMATS).size
            except Image.DecompressionBombError as error:
                raise self.error(str(error), f"texture {name!r}") from None
            except Exception:  # Texture says what is wrong with it
                width = height = 0
            self._texture_pixels += width * height
            self.check_limit("texture_pixels", self._texture_pixels)
            return Texture(data, name=name)

    def _allowed(self, file: Path) -> bool:
        try:
            real = Path(os.path.realpath(file))
        except ValueError:  # a name that no file can have
            return False
        return any(real.is_relative_to(folder) for folder in self._folders) and os.path.isfile(real)  # noqa: PTH113

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        by_name: dict[str, list[Path]] = {}
        for folder in self._folders:
            for file in _nearest_first(folder):
                by_name.setdefault(_plain(file.name), []).append(file)
        return by_name


def _plain(name: str) -> str:
    """Return a name in the form in which it is compared: file systems differ on letter case, and on accents."""
    return unicodedata.normalize("NFC", name).casefold()


def _shared_tail(file: Path, wanted: PureWindowsPath) -> int:
    """Count the parts at the ends of two paths that are the same."""
    same = [_plain(found) == part for found, part in zip(file.parts[::-1], wanted.parts[::-1], strict=False)]
    return [*same, False].index(False)


def _nearest_first(top: Path) -> Iterator[Path]:
    folders, seen = [top], 0
    for folder in folders:
        _, subfolders, names = next(os.walk(folder), ("", [], []))
        yield from (folder / name for name in sorted(names))
        if (seen := seen + len(names) + len(subfolders)) > _MOST_FILES_SEARCHED:
            return
        folders += [folder / name for name in sorted(subfolders) if name[0] != "." and not (folder / name).is_symlink()]
