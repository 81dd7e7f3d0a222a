"""Colours and percentages, each of which a file may store in several ways."""

import numpy as np

from engine3d.maths.arrays import Vec3
from engine3d_formats.dot_3ds.chunks import Chunk
from engine3d_formats.dot_3ds.layout import Id


def colors_in(chunk: Chunk | None) -> list[Vec3]:
    """Return the colours that a chunk wraps. Their "linear" twins count only where they stand alone."""
    if chunk is None:
        return []
    found = chunk.all(Id.FLOAT_COLOR, Id.BYTE_COLOR) or chunk.all(Id.LINEAR_FLOAT_COLOR, Id.LINEAR_BYTE_COLOR)
    scaled = [
        np.divide(color.value, 255 if color.id in (Id.BYTE_COLOR, Id.LINEAR_BYTE_COLOR) else 1) for color in found
    ]
    return [tuple(color.clip(0, 1).tolist()) for color in scaled]


def color_in(chunk: Chunk | None, default: Vec3) -> Vec3:
    """Return the first colour that a chunk wraps."""
    return next(iter(colors_in(chunk)), default)


def share_in(chunk: Chunk | None, default: float = 0.0) -> float:
    """Return the percentage that a chunk wraps, from 0 to 1."""
    for percent in chunk.all(Id.PERCENT, Id.FLOAT_PERCENT) if chunk else ():
        return float(np.clip(percent.value / (100 if percent.id == Id.PERCENT or percent.value > 1 else 1), 0, 1))
    return default
