"""The zip archive. Each file in it is counted against the limits before it is unpacked."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from engine3d import FormatError, Texture
from engine3d_formats.markup import Markup
from engine3d_formats.source import Source

_COLUMNS = {"vertex": ("x", "y", "z"), "triangle": ("v1", "v2", "v3", "pid", "p1", "p2", "p3"), "tex2coord": ("u", "v")}
_RELATIONS, _USUAL_MODEL = "_rels/.rels", "3d/3dmodel.model"


def key_of(path: str) -> str:
    """Return a file's name in the archive as it is compared: they are URIs, in any letter case."""
    return unquote(path).replace("\\", "/").lstrip("/").casefold()


class Package:
    """The files in a 3MF archive. No name in it leads outside."""

    def __init__(self, archive: zipfile.ZipFile, source: Source) -> None:
        self._archive, self.source = archive, source
        self.files = {key_of(entry.filename): entry for entry in archive.infolist()}
        self.markup = Markup(source, _COLUMNS)
        self._unpacked = 0
        self._images: dict[str, Texture | None] = {}

    def root_model(self) -> str:
        """Return the name of the model file that says what to build."""
        relations = self.xml(_RELATIONS) if _RELATIONS in self.files else ()
        models = (each.get("Target", "") for each in relations if each.get("Type", "").endswith("/3dmodel"))
        return next(models, _USUAL_MODEL)

    def xml(self, path: str) -> Element:
        """Return the root element of a file."""
        with self._opened(path) as stream:
            return self.markup.parse(stream, path)

    def texture(self, path: str, wrap: tuple[str, str]) -> Texture | None:
        """Return an image; or report that it is missing or unreadable, and return None."""
        if (key := key_of(path)) not in self.files:
            self.source.report.note(f"texture {path!r} is not in the archive")
            return None
        if key not in self._images:
            with self._opened(path) as stream:
                self._images[key] = self.source.readable_texture(
                    stream.read(self.files[key].file_size), path.rpartition("/")[2]
                )
        return (image := self._images[key]) and Texture(image, wrap=wrap)

    @contextmanager
    def _opened(self, path: str) -> Iterator[IO[bytes]]:
        if (entry := self.files.get(key_of(path))) is None:
            raise self.source.error(f"the archive lacks {path!r}")
        # Of other methods, zipfile unpacks a whole block at once, however large it turns out.
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self.source.error("is encrypted, or packed by another method than deflate", path)
        self._unpacked += entry.file_size  # zipfile gives no more than this, whatever the data holds
        self.source.check_limit("file_bytes", self._unpacked)
        self.markup.reserve(entry.file_size)
        try:
            with self._archive.open(entry) as stream:
                yield stream
        except FormatError:
            raise
        except Exception as error:  # zipfile and zlib have many
            raise self.source.error("is damaged, and cannot be unpacked", path) from error
