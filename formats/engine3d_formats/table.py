"""The table of formats, which is this folder: the module `dot_xyz` holds the `FORMAT` of `.xyz` files."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from engine3d import FormatError, TWorld
from engine3d_formats.report import printable
from engine3d_formats.source import Source

_MODULES = sorted(module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))


@dataclass(frozen=True)
class Format:
    """How to read, and perhaps to write, one kind of file."""

    name: str
    read: Callable[[Source], TWorld]
    write: Callable[..., None] | None = None
    """Takes a world, a `Target`, and the format's own options as keywords. None if it is only read."""
    animated: bool = False
    """Whether it holds motion. A still format is written at `Target.frame`."""
    stiff: bool = False
    """Whether, though `animated`, it needs a posed copy of the mesh for each object with a skin or morphs."""
    plots: bool = True
    """Whether a drawing is written as it would be plotted, since the format has colours but no ink or draw order."""


def suffixes() -> list[str]:
    """Return the suffixes that can be read, such as "3ds". No format's libraries are imported."""
    return [name.removeprefix("dot_") for name in _MODULES if name.startswith("dot_")]


def written_suffixes() -> list[str]:
    """Return the suffixes that can also be written. This imports every format, so it is for help and errors."""
    return [suffix for suffix in suffixes() if format_for(Path(f"model.{suffix}")).write]


def format_for(path: Path) -> Format:
    """Return the format of a file by its suffix, in any letter case."""
    suffix = path.suffix[1:].lower()
    if suffix not in suffixes():
        raise FormatError(printable(f"{path}: unknown format {path.suffix!r}; known are {', '.join(suffixes())}"))
    found: Format = import_module(f"{__package__}.dot_{suffix}").FORMAT
    return found


def writer_for(path: Path) -> Callable[..., None]:
    """Return the function that writes a file, by its suffix."""
    known = path.suffix[1:].lower() in suffixes()
    if known and (write := format_for(path).write):
        return write
    cause = f"{format_for(path).name} can be read but not written" if known else f"unknown format {path.suffix!r}"
    raise FormatError(printable(f"{path}: {cause}; written are {', '.join(written_suffixes())}"))
