"""Colours and percentages, each of which a file may store in several ways."""

from engine3d.maths.arrays import Vec3
from engine3d_formats.dot_3ds.chunks import Chunk
from engine3d_formats.dot_3ds.layout import Id

_COLORS, _LINEAR_COLORS = (Id.FLOAT_COLOR, Id.BYTE_COLOR), (Id.LINEAR_FLOAT_COLOR, Id.LINEAR_BYTE_COLOR)
_IN_BYTES = (Id.BYTE_COLOR, Id.LINEAR_BYTE_COLOR)
_PERCENTS = (Id.PERCENT, Id.FLOAT_PERCENT)


def colors_in(chunk: Chunk | None) -> list[Vec3]:
    """Return the colours that a chunk wraps. Their "linear" twins count only where they stand alone."""
    return [] if chunk is None else [_color(each) for each in chunk.all(*_COLORS) or chunk.all(*_LINEAR_COLORS)]


def color_in(chunk: Chunk | None, default: Vec3) -> Vec3:
    """Return the first colour that a chunk wraps."""
    return colors[0] if (colors := colors_in(chunk)) else default


def share_in(chunk: Chunk | None, default: float = 0.0) -> float:
    """Return the percentage that a chunk wraps, from 0 to 1."""
    for child in chunk.children if chunk else ():
        if child.id in _PERCENTS:
            share = child.value
            return _clipped(share / 100 if isinstance(share, int) or share > 1 else share)
    return default


def _color(chunk: Chunk) -> Vec3:
    red, green, blue = chunk.value
    if chunk.id in _IN_BYTES:
        return red / 255, green / 255, blue / 255
    return _clipped(red), _clipped(green), _clipped(blue)


def _clipped(share: float) -> float:
    return 0.0 if share < 0 else 1.0 if share > 1 else share
