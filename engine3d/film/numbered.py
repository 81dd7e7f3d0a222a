"""A film as a folder of numbered PNGs."""

import errno
import os
from collections.abc import Iterable
from pathlib import Path

from engine3d.signatures import film_signature, is_filmed, signature_of


def frame_files(folder: Path, count: int) -> list[Path]:
    """Return the files of a film of `count` frames."""
    digits = max(4, len(str(count - 1)))
    return [folder / f"{index:0{digits}}.png" for index in range(count)]


def frame_signature(fingerprint: str, number: int) -> str:
    """Return a frame's signature. It ends in the frame's number, which tells it from a copy under another."""
    return film_signature(f"{fingerprint} {number}")


def numbered_in(folder: Path) -> list[Path]:
    """Return the files in a folder that are named as frames are."""
    return [file for file in folder.glob("[0-9][0-9][0-9][0-9]*.png") if file.stem.isdecimal()]


def spare_strangers(files: Iterable[Path]) -> None:
    """Raise `FileExistsError` if one of `files` is there, and is not a film or a frame of ours."""
    for file in files:
        if os.path.lexists(file) and not is_filmed(file):
            raise FileExistsError(errno.EEXIST, "was not filmed by engine3d, and is not overwritten", str(file))


def remove_other_frames(folder: Path, kept: Iterable[Path]) -> None:
    """Delete the frames that an older film left, which a player would take for the end of this one."""
    for file in set(numbered_in(folder)) - set(kept):
        if signature_of(file).endswith(f" {int(file.stem)}"):
            file.unlink()
