"""Geometry that is checked once and then shared."""

from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine3d import checks
from engine3d.maths.arrays import Floats, Ints, box_around, frozen
from engine3d.scene.normals import crease_normals
from engine3d.scene.record import Immutable

CREASE_ANGLE = 40.0
"""That of a `Mesh` that is given none."""
LARGEST = 1e30
"""The largest number that a `Mesh` takes. It leaves float32 room to add and interpolate."""
_LARGEST = float(np.float32(LARGEST))
_MOST_MATERIALS = 1 << 16
_CONNECTIONS = {"faces", "segments", "face_materials", "segment_materials"}


class Connectivity:
    """Stands for how a mesh's points are joined. Meshes that differ only in what their points hold share one."""


class Mesh(Immutable):
    """Points, with the triangles and line segments between them. Immutable, so any number of objects can share it.

    `faces` (f, 3) and `segments` (s, 2) are indices into `points` (n, 3); front faces are counter-clockwise.
    `normals` (n, 3), `uvs` (n, 2) and `colors` (n, 3, from 0 to 1) belong to the points. `face_materials` (f,) and
    `segment_materials` (s,) are indices into an object's materials. Without normals, faces that meet at less than
    `crease_angle` degrees are drawn smooth, and the others sharp.
    """

    points: Floats
    """float32 if given as such, else float64."""
    faces: Ints
    segments: Ints
    normals: Floats | None
    uvs: Floats | None
    colors: Floats | None
    face_materials: Ints | None
    segment_materials: Ints | None
    crease_angle: float
    name: str

    def __init__(
        self,
        points: ArrayLike,
        faces: ArrayLike = (),
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        *,
        segments: ArrayLike = (),
        face_materials: ArrayLike | None = None,
        segment_materials: ArrayLike | None = None,
        crease_angle: float = CREASE_ANGLE,
        name: str = "",
    ) -> None:
        single = isinstance(points, np.ndarray) and points.dtype == np.float32
        state = vars(self)
        state["points"] = _floats("points", points, (None, 3), np.float32 if single else np.float64)
        count = len(self.points)
        state["faces"] = _indices("faces", faces, (None, 3), count)
        state["segments"] = _indices("segments", segments, (None, 2), count)
        state["normals"] = None if normals is None else _floats("normals", normals, (count, 3))
        state["uvs"] = None if uvs is None else _floats("uvs", uvs, (count, 2))
        state["colors"] = None if colors is None else _floats("colors", colors, (count, 3), limits=(0, 1))
        for field, slots, length in (
            ("face_materials", face_materials, len(self.faces)),
            ("segment_materials", segment_materials, len(self.segments)),
        ):
            state[field] = None if slots is None else _indices(field, slots, (length,), _MOST_MATERIALS)
        state["crease_angle"] = checks.named("crease_angle", checks.between(0, 180), crease_angle)
        state["name"] = checks.named("name", checks.text, name)

    @cached_property
    def bounds(self) -> Floats | None:
        """[lowest, highest] corner of the points, or None if there are none."""
        return frozen(box_around(self.points)) if len(self.points) else None

    @cached_property
    def material_count(self) -> int:
        """How many materials the faces and segments refer to."""
        slots = (self.face_materials, self.segment_materials)
        return 1 + max((int(used.max(initial=0)) for used in slots if used is not None), default=0)

    @cached_property
    def connectivity(self) -> Connectivity:
        """A key for whatever is worked out from the faces and segments alone."""
        return Connectivity()

    def with_normals(self) -> "Mesh":
        """Return this mesh if it has normals; else the same faces with normals, their points split along creases."""
        if self.normals is not None:
            return self
        source, faces, normals = crease_normals(self.points, self.faces, self.crease_angle)
        return self.replace(
            points=self.points[source],
            faces=faces,
            normals=normals,
            uvs=None if self.uvs is None else self.uvs[source],
            colors=None if self.colors is None else self.colors[source],
        )

    def replace(self, **changes: Any) -> "Mesh":
        """Return a mesh with some arrays changed and the others shared."""
        changed = Mesh(**self._arguments() | changes)
        if _CONNECTIONS.isdisjoint(changes):
            vars(changed)["connectivity"] = self.connectivity
        return changed

    def _arguments(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in Mesh.__annotations__}

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Mesh, **self._arguments()), ()

    def __repr__(self) -> str:
        return f"Mesh({len(self.points)} points, {len(self.faces)} faces, {len(self.segments)} segments)"


def _shaped(name: str, values: ArrayLike, shape: tuple[int | None, ...], kinds: str) -> NDArray[Any]:
    wanted = str(shape).replace("None", "n")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must have shape {wanted}, but its rows differ in length") from None
    if array.shape == (0,):
        array = array.reshape(0, *(length or 0 for length in shape[1:]))
    if array.ndim != len(shape) or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True)):
        raise ValueError(f"{name} must have shape {wanted}, not {array.shape}")
    if array.size and array.dtype.kind not in kinds:
        raise ValueError(f"{name} must be {'numbers' if 'f' in kinds else 'whole numbers'}, not {array.dtype}")
    return array


def _refuse_outside(name: str, array: NDArray[Any], low: float, high: float, rule: str) -> None:
    if array.size and not (low <= array.min().item() and array.max().item() <= high):
        exact = array.astype(np.float64)
        row = int(np.argwhere(~((exact >= low) & (exact <= high)))[0, 0])
        raise ValueError(
            f"{name}[{row}] is {array[row].tolist()}: {'NaN is not allowed' if np.isnan(exact[row]).any() else rule}"
        )


def _floats(
    name: str,
    values: ArrayLike,
    shape: tuple[int | None, ...],
    dtype: type = np.float32,
    limits: tuple[float, float] = (-_LARGEST, _LARGEST),
) -> Floats:
    array = _shaped(name, values, shape, "uif")
    _refuse_outside(name, array, *limits, f"values must be finite, from {limits[0]:g} to {limits[1]:g}")
    return frozen(array, dtype)


def _indices(name: str, values: ArrayLike, shape: tuple[int | None, ...], count: int) -> Ints:
    array = _shaped(name, values, shape, "ui")
    # Read as unsigned, a negative index is a large one, so one pass finds both faults.
    if array.dtype != np.int32 or array.view(np.uint32).max(initial=0) >= count:
        _refuse_outside(name, array, 0, count - 1, f"index out of range, must be at least 0 and below {count}")
    return frozen(array, np.int32)
