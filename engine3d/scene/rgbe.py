"""Radiance pictures (.hdr): a header of text, then scanlines of red, green and blue bytes that share an exponent."""

import re
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bytes, Floats

_RESOLUTION = re.compile(rb"\n\r?\n([-+][XY]) +(\d{1,9}) +([-+][XY]) +(\d{1,9}) *\r?\n")
_FORMAT = re.compile(rb"^FORMAT= *(\S+)", re.MULTILINE)
_SOFTWARE = re.compile(rb"^SOFTWARE=(.*)", re.MULTILINE)
_LONGEST_HEADER = 1 << 16
_RUN = 128  # a packet whose first byte is above this repeats one byte; any other spells its bytes out
_SCALES = np.array([0, *2.0 ** np.arange(-135, 120)], np.float32)  # by the exponent's byte
_DAMAGED = "is not a readable image: its Radiance scanlines are damaged or cut short"


class _Header(NamedTuple):
    axes: tuple[bytes, bytes]
    """The way from one scanline to the next, and the way along each. Y is up, and X is right."""
    scanlines: int
    length: int
    end: int


def size_of(data: bytes) -> tuple[int, int]:
    """Return the width and height."""
    header = _header(data)
    return (header.length, header.scanlines) if b"Y" in header.axes[0] else (header.scanlines, header.length)


def read(data: bytes) -> Floats:
    """Return (h, w, 3) light, with row 0 at the top. As in other renderers, the header's EXPOSURE is ignored."""
    header = _header(data)
    scanlines, place = [], header.end
    marker = b"\2\2" + header.length.to_bytes(2) if header.length < 1 << 15 else None
    for _ in range(header.scanlines):
        if marker and data.startswith(marker, place):
            scanline, place = _run_length_scanline(data, place + len(marker), header.length)
        else:
            scanline, place = _flat_scanline(data, place, header.length)
        scanlines.append(scanline)
    light = np.empty((header.scanlines, header.length, 3), np.float32)
    for row, scanline in zip(light, scanlines, strict=True):
        np.multiply(scanline[:3], _SCALES.take(scanline[3]), out=row.T, order="C")
    light = light if b"Y" in header.axes[0] else light.swapaxes(0, 1)
    return light[:: -1 if b"+Y" in header.axes else 1, :: -1 if b"-X" in header.axes else 1]


def written(light: Floats, software: str) -> bytes:
    """Return the file for (h, w, 3) light. Its scanlines are flat, since noise has no runs."""
    light = np.clip(light, 0, 255 * float(_SCALES[-1]), dtype=float)
    _, exponents = np.frexp(light.max(axis=2, keepdims=True) * (256 / 255.5))  # so that none rounds up to 256
    mantissas = np.minimum(np.rint(np.ldexp(light, 8 - exponents)), 255)
    pixels = np.dstack([mantissas, exponents + 128]) * (mantissas.any(axis=2, keepdims=True) & (exponents > -128))
    header = f"#?RADIANCE\nSOFTWARE={software}\nFORMAT=32-bit_rle_rgbe\n\n-Y {len(light)} +X {light.shape[1]}\n"
    return header.encode() + bytes(pixels.astype(np.uint8))


def software_of(data: bytes) -> str:
    """Return what wrote a file, given its start."""
    found = _SOFTWARE.search(data, 0, _header(data).end)
    return found[1].decode("latin-1") if found else ""


def _header(data: bytes) -> _Header:
    found = _RESOLUTION.search(data, 0, _LONGEST_HEADER)
    if not found or found[1][1] == found[3][1] or not int(found[2]) * int(found[4]):
        raise ValueError("is not a readable image: its Radiance header gives no size")
    if (kind := _FORMAT.search(data, 0, found.start())) and kind[1] != b"32-bit_rle_rgbe":
        raise ValueError(f"is a Radiance picture in the format {kind[1].decode('latin-1')!r}; save it as RGBE")
    return _Header((found[1], found[3]), int(found[2]), int(found[4]), found.end())


def _run_length_scanline(data: bytes, start: int, length: int) -> tuple[Bytes, int]:
    """Return (4, length) bytes that were packed a channel at a time, and where they end."""
    unpacked, place, wanted = bytearray(), start, 4 * length
    try:
        while len(unpacked) < wanted:
            count = data[place]
            if count > _RUN:
                unpacked += data[place + 1 : place + 2] * (count - _RUN)
                place += 2
            else:
                unpacked += data[place + 1 : (place := place + 1 + count)]
    except IndexError:
        raise ValueError(_DAMAGED) from None
    if len(unpacked) != wanted:
        raise ValueError(_DAMAGED)
    return np.frombuffer(unpacked, np.uint8).reshape(4, length), place


def _flat_scanline(data: bytes, start: int, length: int) -> tuple[Bytes, int]:
    """Return (4, length) bytes that were stored a pixel at a time, and where they end."""
    if start + 4 * length > len(data):
        raise ValueError(_DAMAGED)
    return np.frombuffer(data, np.uint8, 4 * length, start).reshape(length, 4).T, start + 4 * length
