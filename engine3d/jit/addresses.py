"""Where Python's arrays and bytes lie, for spans and references. The caller must keep them alive."""

import ctypes
from collections.abc import Sequence
from itertools import repeat
from operator import is_not
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


def address_of(array: NDArray[Any]) -> tuple[int, int]:
    """Return what a `span` field holds for a C-ordered array."""
    # In numpy's C interface the address follows the object's header. `array.ctypes` takes ten times as long.
    return ctypes.c_size_t.from_address(id(array) + object.__basicsize__).value, array.size


def addresses_of_bytes(rows: Sequence[bytes]) -> NDArray[np.intp]:
    """Return where the contents of `bytes` lie, which is at the end of the objects themselves."""
    return np.fromiter(map(id, rows), np.intp, len(rows)) + (bytes.__basicsize__ - 1)


def addresses_of(arrays: Sequence[NDArray[Any] | None]) -> tuple[list[int], list[int]]:
    """Return `address_of` for many arrays at once. None is empty; if all are None, one number stands for all."""
    if not any(map(is_not, arrays, repeat(None))):
        return [0], [0]
    read, header = ctypes.c_size_t.from_address, object.__basicsize__
    addresses = [0 if array is None else read(id(array) + header).value for array in arrays]
    return addresses, [0 if array is None else array.size for array in arrays]


def read_at(addresses: NDArray[Any], counts: NDArray[Any] | int, item: DTypeLike) -> NDArray[Any]:
    """Return a copy of so many items from each address, end to end."""
    sizes = np.broadcast_to(counts, len(addresses)) * np.int64(np.dtype(item).itemsize)
    return np.frombuffer(bytearray().join(map(ctypes.string_at, addresses.tolist(), sizes.tolist())), item)
