"""Checks for a mesh's arrays. Each returns a frozen array, or raises and says which row is wrong.

A scene may have thousands of small meshes, so each check first tries a quick test that only good arrays pass.
"""

from typing import Any

import numpy as np
from numpy import frombuffer, ndarray, vdot
from numpy.typing import ArrayLike, NDArray

from engine3d.maths.arrays import Bools, Floats, Ints, frozen

LARGEST = 1e30
"""The largest number that a `Mesh` takes. It leaves float32 room to add and interpolate."""
_LARGEST = float(np.float32(LARGEST))
_FEW = 4096  # numbers. With more, `max` beats `argmax`, and a dot product may wake BLAS's threads
_FEW_ROWS = _FEW // 3
_MOST_MATERIALS = _MOST_JOINTS = 1 << 16
_SINGLE, _DOUBLE, _INDEX, _UNSIGNED = map(np.dtype, (np.float32, np.float64, np.int32, np.uint32))
_ROWS = {kind.char: {width: np.dtype((kind, width)) for width in (2, 3, 4)} for kind in (_SINGLE, _DOUBLE, _INDEX)}
_NO_CELLS = {corners: frozen(np.empty((0, corners), _INDEX)) for corners in (2, 3)}


def positions(values: ArrayLike) -> Floats:
    """(n, 3) points: float32 if given as such, else float64."""
    single = isinstance(values, ndarray) and values.dtype == _SINGLE
    return vectors("points", values, None, 3, _SINGLE if single else _DOUBLE)


def vectors(name: str, values: ArrayLike, rows: int | None, columns: int, dtype: np.dtype[Any] = _SINGLE) -> Floats:
    """Rows of finite numbers, no larger than `LARGEST`."""
    if type(values) is ndarray and values.dtype is dtype and values.ndim == 2:
        height, width = values.shape
        # The sum of squares is NaN or huge if any number is.
        if (
            width == columns
            and 0 < height <= _FEW_ROWS
            and rows in (height, None)
            and float(vdot(values, values)) < LARGEST
        ):
            return frombuffer(values.tobytes(), _ROWS[dtype.char][columns])
    array = _shaped(name, values, (rows, columns), "uif")
    _refuse_outside(name, array, -_LARGEST, _LARGEST, f"values must be finite, from {-LARGEST:g} to {LARGEST:g}")
    return frozen(array, dtype)


def fractions(name: str, values: ArrayLike, *shape: int) -> Floats:
    """Numbers from 0 to 1."""
    array = _shaped(name, values, shape, "uif")
    _refuse_outside(name, array, 0, 1, "values must be finite, from 0 to 1")
    return frozen(array, _SINGLE)


def lengths(name: str, values: ArrayLike, count: int) -> Floats:
    """Numbers that are not negative."""
    array = _shaped(name, values, (count,), "uif")
    _refuse_outside(name, array, 0, _LARGEST, "values must be finite, and not negative")
    return frozen(array, _SINGLE)


def colors(name: str, values: ArrayLike, count: int) -> Floats:
    """Rows of red, green, blue and perhaps alpha."""
    return fractions(name, values, count, 4 if has_alpha(values) else 3)


def with_alpha(name: str, values: ArrayLike, count: int) -> Floats:
    """The same, with an alpha of 1 if they have none."""
    rows = colors(name, values, count)
    return rows if rows.shape[1] == 4 else frozen(np.column_stack([rows, np.ones(count, _SINGLE)]), _SINGLE)


def has_alpha(rows: Any) -> bool:
    """Tell whether colours, which are not checked yet, have a fourth column."""
    try:
        return len(rows[0]) == 4
    except (TypeError, LookupError):
        return False


def without_alpha(rows: Floats, alphas: Floats | None) -> tuple[Floats, Floats | None]:
    """Return checked colours and alphas, with a fourth column of the former moved to the latter, unless it is all 1."""
    if rows.shape[1] == 3:
        return rows, alphas
    if (fourth := rows[:, 3]).min() < 1:
        alphas = frozen(fourth if alphas is None else fourth * alphas, _SINGLE)
    return frozen(rows[:, :3], _SINGLE), alphas


def cells(name: str, values: ArrayLike, corners: int, point_count: int) -> Ints:
    """Faces or segments: rows of indices into the points."""
    if isinstance(values, tuple) and not values:
        return _NO_CELLS[corners]
    if type(values) is ndarray and values.dtype is _INDEX and values.ndim == 2:
        (height, width), unsigned = values.shape, values.view(_UNSIGNED)
        if width == corners and 0 < height <= _FEW_ROWS and unsigned.item(unsigned.argmax()) < point_count:
            return frombuffer(values.tobytes(), _ROWS[_INDEX.char][corners])
    return _indices(name, _shaped(name, values, (None, corners), "ui"), point_count)


def slots(name: str, values: ArrayLike, length: int) -> Ints:
    """An index into an object's materials for each face or segment."""
    return _indices(name, _shaped(name, values, (length,), "ui"), _MOST_MATERIALS)


def flags(name: str, values: ArrayLike, *shape: int) -> Bools:
    """Truth values, or 0 and 1."""
    array = _shaped(name, values, shape, "bui")
    if array.dtype.kind != "b":
        _refuse_outside(name, array, 0, 1, "values must be True or False")
    return frozen(array, np.dtype(np.bool_))


def influences(weights: ArrayLike, joints: ArrayLike | None) -> tuple[Floats, Ints]:
    """(n, k) weights, of which each point has some, and their joints: by default, the columns' own numbers."""
    shares = _shaped("joint_weights", weights, (None, None), "uifb")
    _refuse_outside("joint_weights", shares, 0, _LARGEST, "values must be finite, and not negative")
    if not (bound := (shares := shares.astype(_SINGLE)).any(axis=1)).all() or not shares.shape[1]:
        raise ValueError(f"joint_weights must bind every point to a joint, but row {np.append(bound, 0).argmin()} is 0")
    if joints is None:
        return shares, np.broadcast_to(np.arange(shares.shape[1]), shares.shape)
    return shares, _indices("joints", _shaped("joints", joints, shares.shape, "ui"), _MOST_JOINTS)


def _shaped(name: str, values: ArrayLike, shape: tuple[int | None, ...], kinds: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must have shape {_spelled(shape)}, but its rows differ in length") from None
    if array.shape[1:] == shape[1:] and array.ndim and shape[0] in (None, len(array)) and array.dtype.kind in kinds:
        return array
    if array.shape == (0,):
        array = array.reshape(0, *(length or 0 for length in shape[1:]))
    if array.ndim != len(shape) or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True)):
        raise ValueError(f"{name} must have shape {_spelled(shape)}, not {array.shape}")
    if array.size and array.dtype.kind not in kinds:
        raise ValueError(f"{name} must be {'numbers' if 'f' in kinds else 'whole numbers'}, not {array.dtype}")
    return array


def _spelled(shape: tuple[int | None, ...]) -> str:
    return str(shape).replace("None", "n", 1).replace("None", "k")


def _indices(name: str, array: NDArray[Any], count: int) -> Ints:
    # Read as unsigned, a negative index is a large one, so one pass finds both faults.
    if not array.size or array.dtype != _INDEX or _largest(array.view(_UNSIGNED)) >= count:
        _refuse_outside(name, array, 0, count - 1, f"index out of range, must be at least 0 and below {count}")
    return frozen(array, _INDEX)


def _largest(array: NDArray[Any]) -> Any:
    return array.item(array.argmax()) if array.size <= _FEW else array.max().item()


def _smallest(array: NDArray[Any]) -> Any:
    return array.item(array.argmin()) if array.size <= _FEW else array.min().item()


def _refuse_outside(name: str, array: NDArray[Any], low: float, high: float, rule: str) -> None:
    if array.size and not (low <= _smallest(array) and _largest(array) <= high):
        exact = array.astype(np.float64)
        row = int(np.argwhere(~((exact >= low) & (exact <= high)))[0, 0])
        raise ValueError(
            f"{name}[{row}] is {array[row].tolist()}: {'NaN is not allowed' if np.isnan(exact[row]).any() else rule}"
        )
