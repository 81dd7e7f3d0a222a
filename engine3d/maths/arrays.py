"""Names for array types, and the small operations that every layer needs."""

from collections.abc import Sequence
from io import BufferedReader
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Vec3: TypeAlias = tuple[float, float, float]
Vector: TypeAlias = Sequence[float] | NDArray[Any]

_LARGE = 1 << 20  # bytes. numpy asks for huge pages for large arrays, which fill far sooner than a `bytes` does


class _Sealed:
    """Owns memory, and lends it to numpy for reading only."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = array
        self.__array_interface__ = array.__array_interface__ | {"data": (array.ctypes.data, True)}


def read_frozen(file: BufferedReader, size: int) -> Bytes:
    """Read up to `size` bytes that nobody can write to. Large reads are far faster into numpy's memory than `bytes`."""
    buffer = np.empty(size, np.uint8)
    return sealed(buffer[: file.readinto(buffer.data)])


def sealed(array: NDArray[Any]) -> NDArray[Any]:
    """Freeze an array without copying it. The caller must hold the only reference, and give it up."""
    return np.asarray(_Sealed(array))


def frozen(values: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """Return a C-ordered array that nobody can write to. What lies in `bytes` or is `sealed` is not copied."""
    array = np.asarray(values, dtype)
    if not array.flags.writeable and _is_frozen(array):
        return array.view()
    if array.nbytes < _LARGE:
        return np.ndarray(array.shape, array.dtype, array.tobytes())
    is_converted = isinstance(values, np.ndarray) and values.dtype != array.dtype
    return sealed(np.ascontiguousarray(array) if is_converted else array.copy())


def _is_frozen(array: NDArray[Any]) -> bool:
    owner: object = array
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
    return isinstance(owner, bytes | _Sealed) and array.flags.c_contiguous and array.flags.aligned


def unit(vectors: ArrayLike) -> Floats:
    """Scale vectors to length 1 along the last axis; zero vectors stay zero."""
    array = np.asarray(vectors)
    length = np.sqrt(np.einsum("...i,...i->...", array, array))[..., None]
    scaled: Floats = array / np.where(length > 0, length, 1)
    return scaled


def area_vectors(triangles: Floats) -> Floats:
    """Return each face's normal, as long as its area."""
    vectors: Floats = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2
    return vectors


def box_around(points: Floats) -> Floats:
    """Return [lowest, highest] corner of (n, 3) points, in float64."""
    if points.nbytes < _LARGE:
        columns = np.ascontiguousarray(points.T)
        return np.array([np.minimum.reduce(columns, 1), np.maximum.reduce(columns, 1)], np.float64)
    # A column at a time is many times faster than reducing along axis 0.
    return np.array([[column.min() for column in points.T], [column.max() for column in points.T]], np.float64)


def ranges(starts: Ints | int, sizes: Ints, step: int = 1) -> Ints:
    """Return, one after another, `sizes` numbers from each of `starts`, or all from the one."""
    numbers = np.repeat(starts - step * (np.cumsum(sizes) - sizes), sizes)
    numbers += np.arange(0, step * len(numbers), step)
    return numbers
