"""From image files to pixels, through Pillow and `high_range`."""

import io
import struct
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from engine3d.maths.arrays import Bytes, Floats

if TYPE_CHECKING:
    from PIL.Image import Image

# Pillow hands some other formats to outside programs, which a model file must not be able to start.
IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PCX", "PPM", "DDS", "PSD", "SGI", "TGA")

HIGH_RANGE_SUFFIXES = (".exr", ".hdr")

_HIGH_RANGE_STARTS = (b"v/1\x01", b"#?")
_MOST_PIXELS = 16384**2
_STRIP_PIXELS = 1 << 20
_UPRIGHT: dict[object, Callable[[Bytes], Bytes]] = {  # by the value of the EXIF tag Orientation
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: lambda pixels: np.rot90(pixels, -1),
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: np.rot90,
}


def open_image(source: bytes | BinaryIO) -> "Image":
    """Read an image file's header, or raise `ValueError`. The caller must check its size before it is decoded.

    `Image.open` tries the same plug-ins, but adds a limit that can only be raised for the whole program.
    """
    from PIL import Image

    file = io.BytesIO(source) if isinstance(source, bytes) else source
    start = file.read(16)
    if start.startswith(_HIGH_RANGE_STARTS):
        from engine3d.scene.high_range import HighRangeImage

        file.seek(0)
        return HighRangeImage(file.read())
    Image.preinit()
    for name in IMAGE_FORMATS:
        if name not in Image.OPEN:
            Image.init()
        plugin, accepts = Image.OPEN[name]
        try:
            if accepts is None or accepts(start):
                file.seek(0)
                return plugin(file, "")
        except (SyntaxError, IndexError, TypeError, struct.error):  # how a plug-in declines a file
            continue
        except Image.DecompressionBombError:
            raise ValueError(f"is too large for Pillow to read as {name}; save it as PNG or JPEG") from None
        except Exception as error:  # plug-ins fail in many ways
            raise ValueError(f"is not a readable image: {error}") from None
    raise ValueError("is not an image in a known format")


def checked(image: "Image") -> "Image":
    """Refuse a small file that would unpack into more memory than any real image needs."""
    from PIL import Image

    if Image.MAX_IMAGE_PIXELS and image.width * image.height > max(_MOST_PIXELS, 2 * Image.MAX_IMAGE_PIXELS):
        raise ValueError(f"is {image.width} × {image.height}, too large unless PIL.Image.MAX_IMAGE_PIXELS is raised")
    return image


def light_in(image: "Image") -> Floats | None:
    """Return the (h, w, 3) linear light of a file from `open_image`; or None, if it holds display values."""
    from engine3d.scene.high_range import HighRangeImage

    return image.layers()[..., :3] if isinstance(image, HighRangeImage) else None


def decode(image: "Image") -> Bytes:
    """Return the (h, w, 4) pixels of a file from `open_image`, as they are stored, or raise `ValueError`."""
    from PIL import ExifTags, Image

    from engine3d.scene.high_range import HighRangeImage

    if isinstance(image, HighRangeImage):
        return image.display_pixels()
    try:
        if image.format == "TIFF":  # its plug-in applies Pillow's limit unless the memory is there already
            tags = image.getexif()
            image.im = Image.new(image.mode, (tags[ExifTags.Base.ImageWidth], tags[ExifTags.Base.ImageLength])).im
        image.load()
        return pixels_of(image)
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"is not a readable image: {error}") from None


def pixels_of(image: "Image") -> Bytes:
    """Return an image's (h, w, 4) pixels. It is converted in strips, so that no third copy of it is held."""
    width, height = image.size
    rows, pixels = max(1, _STRIP_PIXELS // max(width, 1)), io.BytesIO()
    # Pillow clips deep greys to 255 and does not scale them. Only in a file do modes I and F have a known white.
    white = 65535 if image.mode.startswith("I;16") else image.format and {"I": 65535, "F": 1}.get(image.mode)
    for top in range(0, height, rows):
        strip = image.crop((0, top, width, min(top + rows, height)))
        pixels.write((_eight_bits(strip, white) if white else strip).convert("RGBA").tobytes())
    return np.frombuffer(pixels.getvalue(), np.uint8).reshape(height, width, 4)


def _eight_bits(grey: "Image", white: int) -> "Image":
    from PIL import Image

    levels = np.nan_to_num(np.asarray(grey)) * (256 / white)
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


def upright(pixels: Bytes, image: "Image") -> Bytes:
    """Return a photograph's pixels as viewers show them: `pixels` itself, unless its EXIF data turns them."""
    from PIL import ExifTags

    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # damaged EXIF data does not spoil a picture
        if turn := _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation)):
            return turn(pixels)
    return pixels
