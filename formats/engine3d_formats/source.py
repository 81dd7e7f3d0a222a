"""A file being read: its bytes, the files beside it, its limits and its complaints."""

import io
import os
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
        if "\0" in name or not written.name:
            return None
        if not written.anchor:
            for folder in self._folders:
                if self._allowed(exact := folder.joinpath(*written.parts)):
                    return exact
        wanted = written.name.casefold()
        if found := next(
            (file for file in self._files if file.name.casefold() == wanted and self._allowed(file)), None
        ):
            return found
        stem, suffix = written.stem.casefold(), written.suffix.casefold()
        longer = [
            file
            for file in self._files
            if len(stem) >= 8 and file.stem.casefold().startswith(stem) and file.suffix.casefold().startswith(suffix)
        ]
        return longer[0] if len(longer) == 1 and self._allowed(longer[0]) else None

    def texture(self, name: str, wrap: str = "repeat") -> Texture | None:
        """Return the image file `name` as a texture; or report that it is missing or unreadable, and return None."""
        if (name, wrap) not in self._textures:
            texture = None
            if (file := self.find(name)) is None:
                self.report.note(f"texture {name!r} was not found")
            else:
                self.check_limit("file_bytes", file.stat().st_size)
                try:
                    texture = self.decode_texture(file.read_bytes(), name=file.name, wrap=wrap)
                except FormatError:
                    raise
                except (OSError, ValueError) as error:
                    self.report.note(f"texture {name!r} was left out: {error}")
            self._textures[name, wrap] = texture
        return self._textures[name, wrap]

    def decode_texture(self, data: bytes, **options: str) -> Texture:
        """Return an image file's bytes as a texture, counted against the limit before it is unpacked.

        Raises `ValueError` if it is no image.
        """
        from PIL import Image

        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            try:
                width, height = Image.open(io.BytesIO(data), formats=IMAGE_FORMATS).size
            except Image.DecompressionBombError as error:
                raise self.error(str(error), f"texture {options.get('name', '')!r}") from None
            except Exception:  # Texture says what is wrong with it
                width = height = 0
            self._texture_pixels += width * height
            self.check_limit("texture_pixels", self._texture_pixels)
            return Texture(data, **options)

    def _allowed(self, file: Path) -> bool:
        real = Path(os.path.realpath(file))
        return any(real.is_relative_to(folder) for folder in self._folders) and os.path.isfile(real)  # noqa: PTH113

    @cached_property
    def _files(self) -> list[Path]:
        return [file for folder in self._folders for file in _nearest_first(folder)]


def _nearest_first(top: Path) -> Iterator[Path]:
    folders, seen = [top], 0
    for folder in folders:
        _, subfolders, names = next(os.walk(folder), ("", [], []))
        yield from (folder / name for name in sorted(names))
        if (seen := seen + len(names) + len(subfolders)) > _MOST_FILES_SEARCHED:
            return
        folders += [folder / name for name in sorted(subfolders) if name[0] != "." and not (folder / name).is_symlink()]
