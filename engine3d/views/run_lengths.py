"""COCO's run-length encoding of a mask."""

from typing import Any

import numpy as np

from engine3d.maths.arrays import Bools


def coco_rle(crop: Bools, left: int, top: int, size: tuple[int, int]) -> dict[str, Any]:
    """Return the compressed form, ready for JSON, of a mask that is empty but for `crop`.

    Runs go down the columns, and the first is of zeros.
    """
    (width, height), (columns, rows) = size, np.nonzero(np.diff(crop.T, prepend=False, append=False))
    places, repeats = np.unique((columns + left) * height + rows + top, return_counts=True)
    changes = places[(repeats == 1) & (places < width * height)]  # a run may go on in the next column
    runs = np.diff(changes, prepend=0, append=width * height)
    runs[3:] = runs[3:] - runs[1:-2]
    return {"size": [height, width], "counts": "".join(map(_characters, runs.tolist()))}


def _characters(number: int) -> str:
    """Signed LEB128 with five bits to a character, counted from "0"."""
    if -16 <= number < 16:
        return chr(48 + (number & 31))
    return chr(48 + (number & 31 | 32)) + _characters(number >> 5)
