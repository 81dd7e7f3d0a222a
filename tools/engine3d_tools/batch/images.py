"""Telling our pictures from images that must not be overwritten."""

from collections.abc import Iterable
from pathlib import Path

from engine3d import Texture, TWorld

_SOFTWARE_TAG, _SOFTWARE = 0x0131, "engine3d"


def signature() -> bytes:
    """Return the EXIF data that marks a picture as drawn by us."""
    from PIL import Image

    exif = Image.Exif()
    exif[_SOFTWARE_TAG] = _SOFTWARE
    return exif.tobytes()


def is_signed(file: Path) -> bool:
    """Tell whether a file is a picture with our `signature`."""
    from PIL import Image

    try:
        with Image.open(file, formats=("PNG", "JPEG", "WEBP")) as image:
            return image.getexif().get(_SOFTWARE_TAG) == _SOFTWARE
    except (OSError, Image.DecompressionBombError):
        return False


def spare_textures(files: Iterable[Path], *worlds: TWorld) -> None:
    """Raise `ValueError` if one of `files` is an image that one of `worlds` was made with."""
    images = [world.background for world in worlds] + [
        texture
        for world in worlds
        for material in {material for obj in world.objects for material in obj.materials}
        for texture in (material.texture, material.environment)
    ]
    used = {image.encoded for image in images if isinstance(image, Texture) and image.encoded}
    lengths = set(map(len, used))
    for file in files:
        if file.is_file() and file.stat().st_size in lengths and file.read_bytes() in used:
            raise ValueError(f"{file} is one of its textures, and is not overwritten")
