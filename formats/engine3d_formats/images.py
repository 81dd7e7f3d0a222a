"""Textures as image files to hand on: the pixels, and nothing on who took them, where or with what."""

import io
import re
from collections.abc import Iterator

from engine3d import Texture
from engine3d.scene.images import open_image
from engine3d.scene.panorama import Panorama

_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"
_PNG_KEPT = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"sBIT", b"gAMA", b"cHRM", b"sRGB")
_PNG_END = b"\0\0\0\0IEND\xae\x42\x60\x82"

_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")  # not a stuffed byte, a restart or padding
_START_OF_SCAN, _END_OF_IMAGE, _APP0, _APP14 = 0xDA, 0xD9, 0xE0, 0xEE

_RADIANCE = b"#?"
_RADIANCE_KEPT = re.compile(rb"^(?:FORMAT= *\S+|EXPOSURE= *[-+.\deE]+)", re.MULTILINE)
_RADIANCE_HEADER_END = re.compile(rb"\n\r?\n(?=[-+][XY] )")


def image_file(texture: Texture) -> tuple[bytes, str]:
    """Return a texture as a PNG or JPEG file without metadata, and its suffix. It decodes to exactly the same pixels.

    The file that it came from is not compressed again, unless programs that read models could not use it.
    """
    original = texture.encoded or b""
    if original.startswith(_PNG) and _PNG_END in original:  # Pillow also reads one that has lost its end
        return b"".join(_png_chunks(original)), ".png"
    if original.startswith(_JPEG) and open_image(original).mode != "CMYK":
        return b"".join(_jpeg_segments(original)), ".jpg"
    texture.to_image().save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue(), ".png"


def panorama_file(panorama: Panorama) -> bytes | None:
    """Return a panorama as a PNG, JPEG or Radiance file without metadata; or None, if it came from none of those."""
    original = panorama.encoded or b""
    if original.startswith((_PNG, _JPEG)):
        return image_file(Texture(original))[0]  # which is turned as its EXIF data says
    if original.startswith(_RADIANCE) and (end := _RADIANCE_HEADER_END.search(original)):
        return b"\n".join(
            [b"#?RADIANCE", *_RADIANCE_KEPT.findall(original, 0, end.start()), b"", original[end.end() :]]
        )
    return None


def _png_chunks(data: bytes) -> Iterator[bytes]:
    """Yield the chunks that bear on the pixels. Each is a length, a type, the data and a checksum."""
    yield _PNG
    start = len(_PNG)
    while (kind := data[start + 4 : start + 8]) not in (b"IEND", b""):
        end = start + 12 + int.from_bytes(data[start : start + 4])
        if kind in _PNG_KEPT:
            yield data[start:end]
        start = end
    yield _PNG_END


def _jpeg_segments(data: bytes) -> Iterator[bytes]:
    """Yield all but comments, application segments and what follows the image, where phones put more pictures."""
    yield data[:2]
    marker = _MARKER.search(data)
    while marker and (kind := marker[0][1]) != _END_OF_IMAGE:
        start, body = marker.start(), marker.end() + 2
        end = marker.end() + int.from_bytes(data[marker.end() : body])
        marker = _MARKER.search(data, end)
        if kind == _START_OF_SCAN:  # the coded pixels run on to the next marker
            yield data[start : marker.start() if marker else None]
        elif kind < _APP0:
            yield data[start:end]
        # These two say how the colours are coded. JFIF's loses its thumbnail.
        elif kind == _APP0 and data.startswith(b"JFIF\0", body, end):
            yield b"\xff\xe0\0\x10" + data[body : body + 12] + b"\0\0"
        elif kind == _APP14 and data.startswith(b"Adobe", body, end):
            yield data[start:end]
    yield b"\xff\xd9"
