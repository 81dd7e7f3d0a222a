"""The mark in the pictures and films that we write, which tells them from files that must not be overwritten.

A still picture is signed "engine3d". A film, and each numbered frame, adds the fingerprint of what it shows.
"""

from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from engine3d.scene.images import open_image

STILL = "engine3d"
UNKNOWN = "film"
"""Stands for the fingerprint of pictures that are not known beforehand. Resuming never keeps those."""

_SOFTWARE_TAG = 0x0131
_LONGEST_HEADER = 1024  # of ours


def film_signature(fingerprint: str) -> str:
    """Return the signature of a film or a frame."""
    return f"{STILL} {fingerprint}"


def as_exif(signature: str) -> bytes:
    """Return the EXIF data that holds a signature. GIF and MP4 have none, and hold it as their comment."""
    from PIL import Image

    exif = Image.Exif()
    exif[_SOFTWARE_TAG] = signature
    return exif.tobytes()


def signature_of(file: Path) -> str:
    """Return the signature in a file, or "" if it is missing, unreadable or not ours."""
    text = ""
    if file.is_file():
        with suppress(Exception), file.open("rb") as opened:  # readers of images and videos fail in many ways
            readers = {".mp4": _video_comment, ".hdr": _radiance_software, ".exr": _exr_software}
            text = readers.get(file.suffix.lower(), _image_software)(opened)
    return text if text.partition(" ")[0] == STILL else ""


def is_filmed(file: Path) -> bool:
    """Tell whether a file is a film or a frame of ours."""
    return signature_of(file).startswith(film_signature(""))


def _image_software(file: BinaryIO) -> str:
    from PIL import Image

    image = open_image(file)
    if image.format == "GIF":
        return str(image.info["comment"], "ascii")
    exif = Image.Exif()
    exif.load(image.info["exif"])  # `getexif` would decode a PNG that has none
    return str(exif[_SOFTWARE_TAG])


def _radiance_software(file: BinaryIO) -> str:
    from engine3d.scene import rgbe

    return rgbe.software_of(file.read(_LONGEST_HEADER))


def _exr_software(file: BinaryIO) -> str:
    from engine3d.scene import exr

    return exr.software_of(file.read())


def _video_comment(file: BinaryIO) -> str:
    import av

    with av.open(file, format="mp4") as video:
        return video.metadata["comment"]
