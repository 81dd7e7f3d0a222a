"""Which files a model may reach, and which of them it means by a name. docs/files.md gives the rules."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path, PurePath, PureWindowsPath
from typing import NamedTuple

from engine3d.scene.images import HIGH_RANGE_SUFFIXES, IMAGE_FORMATS
from engine3d.signatures import signature_of
from engine3d_formats.names import file_name

_SIBLINGS = ("textures", "images", "maps", "materials")
_MOST_FILES_SEARCHED = 50_000  # a model in a home folder must not set off a walk of the whole disk


class Lookup(NamedTuple):
    """A model's request for a file."""

    name: str
    beside: str = ""
    """The folder of the file that holds the name, if that is not the model."""
    image: bool = False
    """Whether another file may stand in for it."""
    short_names: bool = False
    """Whether the name may have been cut to DOS's 8.3."""


class Found(NamedTuple):
    """The file that was asked for or, failing that, all that could stand in for it equally well."""

    files: tuple[Path, ...] = ()
    stands_in: bool = False


def folded(name: str) -> str:
    """Return a name in the form in which it is compared: file systems differ on letter case, and on accents."""
    return unicodedata.normalize("NFC", name).casefold()


class Folders:
    """A model's folder and those that the user named. Nothing else is reached, but for texture folders next door."""

    def __init__(self, model: Path, named: Iterable[str | os.PathLike[str]] = ()) -> None:
        self._named = [Path(folder).resolve() for folder in named]
        self._searched = list(dict.fromkeys([model.parent.resolve(), *self._named]))
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def look_up(self, lookup: Lookup) -> Found:
        """Return what a model gets for its request."""
        for start in [Path(lookup.beside)] * bool(lookup.beside) + self._searched:
            if file := self._spelled(Path(os.path.normpath(start / lookup.name.replace("\\", "/")))):
                return Found((file,))
        if lookup.image:
            return Found(self._stand_ins(lookup), stands_in=True)
        # The user has said where a file is whose path in the model is its author's.
        namesakes = (self._spelled(folder / file_name(lookup.name)) for folder in self._named)
        return Found(tuple(filter(None, namesakes))[:1])

    def _spelled(self, path: Path) -> Path | None:
        """Return the file at an absolute path, in any letter case."""
        # By its text first, since merely looking at a path such as //host/share would call that host.
        if not self._within_reach(path, folded):
            return None
        found = Path(path.anchor)
        for part in path.parts[1:]:
            spellings = [part] if os.path.lexists(found / part) else self._listing(found).get(folded(part), [])
            if len(spellings) != 1:
                return None
            found /= spellings[0]
        return found if self._allowed(found) else None

    def _allowed(self, file: Path) -> bool:
        return self._within_reach(Path(os.path.realpath(file)), str) and os.path.isfile(file)  # noqa: PTH113

    def _within_reach(self, path: Path, spelling: Callable[[str], str]) -> bool:
        spelled, above = PurePath(spelling(str(path))), PurePath(spelling(str(self._searched[0].parent)))
        if any(spelled.is_relative_to(spelling(str(folder))) for folder in self._searched):
            return True
        return any(parent.parent == above and folded(parent.name) in _SIBLINGS for parent in spelled.parents)

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            _, subfolders, names = next(os.walk(folder), ("", [], [])) if os.path.lexists(folder) else ("", [], [])
            for name in subfolders + names:
                listing.setdefault(folded(name), []).append(name)
        return self._listings[folder]

    def _stand_ins(self, lookup: Lookup) -> tuple[Path, ...]:
        wanted = PureWindowsPath(folded(lookup.name))  # reads both kinds of slash
        for similar in self._similar(wanted, lookup.short_names):
            # A picture of the model, from an earlier run, often has the name of its texture.
            usable = {file.resolve(): file for file in similar if self._allowed(file) and not signature_of(file)}
            if usable:
                return self._best_placed(list(usable.values()), wanted)
        return ()

    def _similar(self, wanted: PureWindowsPath, short_names: bool) -> Iterator[list[Path]]:
        """Yield the images that may be meant, the likelier kinds first."""
        same_stem = self._files.get(wanted.stem, [])
        yield [file for file in same_stem if folded(file.name) == wanted.name]
        yield [file for file in same_stem if is_image(file)]
        if short_names and len(wanted.stem) >= 8 and len(wanted.name) <= 12:
            start, tilde, _ = wanted.stem.partition("~")  # Windows shortens "brick wall" to BRICKW~1
            yield [
                file
                for stem, files in self._files.items()
                if (stem.replace(" ", "") if tilde else stem).startswith(start or wanted.stem)
                for file in files
                if is_image(file) and folded(file.suffix).startswith(wanted.suffix)
            ]

    def _best_placed(self, files: list[Path], wanted: PureWindowsPath) -> tuple[Path, ...]:
        """Return the files that lie where the longest tail of the wanted path leads, or else all of them."""
        steps = wanted.parent.parts[bool(wanted.anchor) :]
        for cut in range(len(steps) + 1):
            places = {folded(str(folder.joinpath(*steps[cut:]))) for folder in self._searched}
            if there := tuple(file for file in files if folded(str(file.parent)) in places):
                return there
        return tuple(files)

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        by_stem: dict[str, list[Path]] = {}
        for folder in self._searched:
            for file in _nearest_first(folder):
                by_stem.setdefault(folded(file.stem), []).append(file)
        return by_stem


def is_image(file: Path) -> bool:
    """Tell whether a file has the suffix of an image that can be read."""
    return file.suffix.lower() in _image_suffixes()


@cache
def _image_suffixes() -> set[str]:
    from PIL import Image

    suffixes = {suffix for suffix, kind in Image.registered_extensions().items() if kind in IMAGE_FORMATS}
    return suffixes.union(HIGH_RANGE_SUFFIXES)


def _nearest_first(top: Path) -> Iterator[Path]:
    folders, seen = [top], 0
    for folder in folders:
        _, subfolders, names = next(os.walk(folder), ("", [], []))
        yield from (folder / name for name in sorted(names))
        if (seen := seen + len(names) + len(subfolders)) > _MOST_FILES_SEARCHED:
            return
        folders += [folder / name for name in sorted(subfolders) if name[0] != "." and not (folder / name).is_symlink()]
