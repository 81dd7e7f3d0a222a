"""Construct fields for the long lists in a file, which numpy unpacks whole."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from construct import Bytes, ExprAdapter, GreedyBytes, Int16ul, Int32ul, Struct, this
from numpy.typing import ArrayLike, NDArray

from engine3d.maths.arrays import Floats, Ints

_SHAPE_BITS = 1 << np.arange(5)
_KEY_START = 6  # bytes: the frame, then the mask that says which of the five shape numbers follow


class Keys(NamedTuple):
    """A track's keys as the file has them, a row each."""

    frames: Ints
    shapes: Floats
    values: Floats


def rows(dtype: str, width: int) -> Any:
    """Return the field for a 16-bit count and that many rows of `width` numbers."""
    return ExprAdapter(
        Struct("count" / Int16ul, "data" / Bytes(this.count * width * np.dtype(dtype).itemsize)),
        lambda field, _: np.frombuffer(field.data, dtype).reshape(-1, width),
        lambda array, _: {"count": len(array), "data": _narrowed(array, dtype).tobytes()},
    )


def keys(width: int) -> Any:
    """Return the field for a 32-bit count and that many keys, whose values are `width` numbers each."""
    return ExprAdapter(Struct("count" / Int32ul, "data" / GreedyBytes), partial(_unpack_keys, width), _pack_keys)


def _narrowed(values: ArrayLike, dtype: str) -> NDArray[Any]:
    with np.errstate(over="raise"):
        return np.ascontiguousarray(values, dtype)


def _unpack_keys(width: int, field: Any, _context: object) -> Keys:
    data, end, masks = field.data, 0, bytearray()
    while len(masks) < field.count and end + _KEY_START <= len(data):
        masks.append(mask := data[end + 4] & 0x1F)
        end += _KEY_START + 4 * (mask.bit_count() + width)
    if len(masks) < field.count or not 0 <= len(data) - end < _KEY_START:
        raise ValueError(f"{field.count} keys do not match its {len(data)} bytes")
    table, stored = _key_table(np.frombuffer(masks, np.uint8), width)
    table.view(np.uint8)[stored] = np.frombuffer(data, np.uint8, end)
    return Keys(table["frame"].astype(np.int64), table["shape"].astype(float), table["value"].astype(float))


def _pack_keys(given: Keys, _context: object) -> dict[str, object]:
    masks = (given.shapes != 0) @ _SHAPE_BITS
    table, stored = _key_table(masks, given.values.shape[1])
    table["frame"], table["mask"], table["shape"] = given.frames, masks, given.shapes
    table["value"] = _narrowed(given.values, "<f4")
    return {"count": len(masks), "data": table.view(np.uint8)[stored].tobytes()}


def _key_table(masks: Ints, width: int) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """Return blank keys with room for all five shape numbers, and which of their bytes the file stores."""
    table = np.zeros(len(masks), [("frame", "<i4"), ("mask", "<u2"), ("shape", "<f4", 5), ("value", "<f4", (width,))])
    stored = np.ones((len(masks), table.itemsize), bool)
    stored[:, _KEY_START : _KEY_START + 20] = np.repeat(masks[:, None] & _SHAPE_BITS, 4, axis=1)
    return table, stored.ravel()
