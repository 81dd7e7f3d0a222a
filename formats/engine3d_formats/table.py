"""The table of formats, which is this folder: the module `dot_xyz` holds the `FORMAT` of `.xyz` files."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from engine3d import FormatError, TWorld
from engine3d_formats.report import printable
from engine3d_formats.source import Source


@dataclass(frozen=True)
class Format:
    """How to read and write one kind of file."""

    name: str
    read: Callable[[Source], TWorld]
    write: Callable[..., None]
    """Takes a world, a `Target`, and the format's own options as keywords."""
    animated: bool = False
    """Whether it holds motion. A still format is written at `Target.frame`."""


def suffixes() -> list[str]:
    """Return the suffixes that can be read and written, such as "3ds". No format's libraries are imported."""
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    return sorted(module.name.removeprefix("dot_") for module in modules if module.name.startswith("dot_"))


def format_for(path: Path) -> Format:
    """Return the format of a file by its suffix, in any letter case."""
    suffix = path.suffix[1:].lower()
    if suffix not in suffixes():
        raise FormatError(printable(f"{path}: unknown format {path.suffix!r}; known are {', '.join(suffixes())}"))
    found: Format = import_module(f"{__package__}.dot_{suffix}").FORMAT
    return found
