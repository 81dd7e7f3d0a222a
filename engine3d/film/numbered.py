"""A film as a folder of numbered pictures."""

import errno
import io
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from engine3d.atomic import replacing
from engine3d.maths.arrays import Bytes
from engine3d.signatures import UNKNOWN, as_exif, film_signature, is_filmed, signature_of
from engine3d.views.picture import Picture

FRAME_FORMATS = ("png", "hdr", "exr")


def frame_files(folder: Path, count: int, to: str = "png") -> list[Path]:
    """Return the files of a film of `count` frames."""
    digits = max(4, len(str(count - 1)))
    return [folder / f"{index:0{digits}}.{to}" for index in range(count)]


def frame_signature(fingerprint: str, number: int) -> str:
    """Return a frame's signature. It ends in the frame's number, which tells it from a copy under another."""
    return film_signature(f"{fingerprint} {number}")


def as_png(pixels: Bytes, signature: str) -> bytes:
    """Return the contents of a frame's file."""
    from PIL import Image

    Image.fromarray(pixels).save(buffer := io.BytesIO(), "PNG", exif=as_exif(signature))
    return buffer.getvalue()


def as_frame(picture: Picture, to: str, signature: str) -> bytes:
    """Return the contents of a frame's file, in one of the `FRAME_FORMATS`."""
    return as_png(np.asarray(picture), signature) if to == "png" else picture.encode(to, software=signature)


def save_all(folder: Path, frames: Iterable[Bytes]) -> None:
    """Write any number of frames. They wait in a hidden folder for the last, since their names depend on the count."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(".part", ".", folder) as waiting:
        parts = []
        for index, pixels in enumerate(frames):
            spare_strangers([folder / f"{index:04}.png"])  # now, rather than after hours of work
            parts.append(Path(waiting, str(index)))
            parts[-1].write_bytes(as_png(pixels, frame_signature(UNKNOWN, index)))
        spare_strangers(files := frame_files(folder, len(parts)))
        for part, file in zip(parts, files, strict=True):
            with replacing(file) as scratch:
                shutil.move(part, scratch)
    remove_other_frames(folder, files)


def numbered_in(folder: Path, to: str = "png") -> list[Path]:
    """Return the files in a folder that are named as frames are."""
    return [file for file in folder.glob(f"[0-9][0-9][0-9][0-9]*.{to}") if file.stem.isdecimal()]


def spare_strangers(files: Iterable[Path]) -> None:
    """Raise `FileExistsError` if one of `files` is there, and is not a film or a frame of ours."""
    for file in files:
        if os.path.lexists(file) and not is_filmed(file):
            raise FileExistsError(errno.EEXIST, "was not filmed by engine3d, and is not overwritten", str(file))


def remove_other_frames(folder: Path, kept: Sequence[Path]) -> None:
    """Delete the frames that an older film left, which a player would take for the end of this one."""
    for file in set(numbered_in(folder, kept[0].suffix[1:])) - set(kept):
        if signature_of(file).endswith(f" {int(file.stem)}"):
            file.unlink()
