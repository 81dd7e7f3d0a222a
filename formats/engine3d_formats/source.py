"""A file being read: its bytes, the files beside it, its limits and its complaints."""

import os
from collections.abc import Iterable
from pathlib import Path

from engine3d import FormatError, Texture
from engine3d.scene.images import open_image
from engine3d_formats.folders import Folders, Found, Lookup
from engine3d_formats.ktx2 import KTX2, ktx2_pixels
from engine3d_formats.limits import Limits, memory_for
from engine3d_formats.report import Report, printable


class Source:
    """What a format's reader is given. `find` and `texture` are its only ways to other files."""

    def __init__(
        self,
        path: Path,
        report: Report,
        limits: Limits,
        texture_dirs: Iterable[str | os.PathLike[str]] = (),
        animation: str | int | None = None,
        annotations: bool = True,
    ) -> None:
        self.path, self.report, self.limits = path, report, limits
        self.animation = animation
        """The name or index of the clip to play, if one was asked for."""
        self.annotations = annotations
        """Whether a drawing's text, dimensions, hatches and the like are wanted."""
        self.up = "z"
        """The axis that the reader took to be up in the file, and has turned to Z."""
        self._folders = Folders(path, texture_dirs)
        self._textures: dict[tuple[Lookup, str | tuple[str, str]], Texture | None] = {}
        self._images: dict[Path, Texture | None] = {}
        self._texture_pixels = 0
        self.check_limit("file_bytes", path.stat().st_size)

    def error(self, cause: str, place: str = "") -> FormatError:
        """Return the error to raise for a bad file; `place` is such as "byte 120" or "line 7"."""
        return FormatError(printable(": ".join(part for part in (str(self.path), place, cause) if part)))

    def check_limit(self, limit: str, amount: int) -> None:
        """Refuse the file if `amount` is above the field `limit` of the `Limits`."""
        if cause := self.limits.excess(limit, amount):
            raise self.error(cause)

    def find(self, name: str) -> Path | None:
        """Return the very file `name`, in any letter case."""
        files = self._look_up(Lookup(name)).files
        return files[0] if files else None

    def not_found(self, what: str, name: str) -> str:
        """Return the words for a file that is missing or out of reach; `what` is such as "buffer"."""
        return f"{what} {name!r} was not found; name its folder with --texture-dir (texture_dirs)"

    def texture(
        self,
        name: str,
        wrap: str | tuple[str, str] = "repeat",
        *,
        beside: Path | None = None,
        short_names: bool = False,
    ) -> Texture | None:
        """Return the image `name` or its one stand-in; or report that it is missing or unreadable, and return None.

        `beside` is the file that names it, if not the model. `short_names` is for formats that cut names to 8.3.
        """
        lookup = Lookup(name, str(beside.parent) if beside else "", image=True, short_names=short_names)
        if (lookup, wrap) not in self._textures:
            image = self._image(lookup)
            self._textures[lookup, wrap] = (
                image if image is None or wrap in (image.wrap, image.wraps) else Texture(image, wrap=wrap)
            )
        return self._textures[lookup, wrap]

    def _look_up(self, lookup: Lookup) -> Found:
        found = self.report.lookups[lookup] = self._folders.look_up(lookup)
        if len(found.files) == 1:
            self.check_limit("file_bytes", found.files[0].stat().st_size)
        return found

    def _image(self, lookup: Lookup) -> Texture | None:
        files, stands_in = self._look_up(lookup)
        if len(files) != 1:
            doubt = f", as {len(files)} files could be meant" if files else ""
            self.report.note(self.not_found("texture", lookup.name) + doubt)
            return None
        (file,) = files
        if stands_in:
            home = self.path.parent.resolve()
            shown = file.relative_to(home) if file.is_relative_to(home) else file
            self.report.note(f"{shown.as_posix()!r} stands in for texture {lookup.name!r}")
        if file not in self._images:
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
        if data.startswith(KTX2):  # only the pixels are kept, so that what is saved or pickled needs no decoder
            return Texture(ktx2_pixels(data, self.count_pixels), name=name)
        width, height = open_image(data).size
        self.count_pixels(width * height)
        return Texture.as_stored(data, name=name)

    def count_pixels(self, count: int, *, floats: bool = False) -> None:
        """Refuse the file if an image brings its pixels above the limit. One of `floats` counts as three."""
        self._texture_pixels += count * (3 if floats else 1)
        self.check_limit("texture_pixels", self._texture_pixels)
        self.check_limit("memory", memory_for(pixels=self._texture_pixels))
