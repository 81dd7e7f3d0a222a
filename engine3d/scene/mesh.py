"""Geometry that is checked once and then shared."""

from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.maths.arrays import Floats, Ints, box_around, frozen
from engine3d.scene import mesh_arrays
from engine3d.scene.lazy import lazy
from engine3d.scene.mesh_arrays import LARGEST as LARGEST
from engine3d.scene.normals import crease_normals
from engine3d.scene.record import Immutable

CREASE_ANGLE = 40.0
"""That of a `Mesh` that is given none."""
_check_angle = checks.between(0, 180)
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
        state = self.__dict__
        state["points"] = points = mesh_arrays.positions(points)
        count = len(points)
        state["faces"] = mesh_arrays.cells("faces", faces, 3, count)
        state["segments"] = mesh_arrays.cells("segments", segments, 2, count)
        state["normals"] = None if normals is None else mesh_arrays.vectors("normals", normals, count, 3)
        state["uvs"] = None if uvs is None else mesh_arrays.vectors("uvs", uvs, count, 2)
        state["colors"] = None if colors is None else mesh_arrays.colors(colors, count)
        state["face_materials"] = state["segment_materials"] = None
        if face_materials is not None:
            state["face_materials"] = mesh_arrays.slots("face_materials", face_materials, len(self.faces))
        if segment_materials is not None:
            state["segment_materials"] = mesh_arrays.slots("segment_materials", segment_materials, len(self.segments))
        if crease_angle is not CREASE_ANGLE:
            crease_angle = checks.named("crease_angle", _check_angle, crease_angle)
        state["crease_angle"] = crease_angle
        state["name"] = name if type(name) is str else checks.named("name", checks.text, name)

    @lazy
    def bounds(self) -> Floats | None:
        """[lowest, highest] corner of the points, or None if there are none."""
        return frozen(box_around(self.points)) if len(self.points) else None

    @lazy
    def material_count(self) -> int:
        """How many materials the faces and segments refer to."""
        if self.face_materials is None and self.segment_materials is None:
            return 1
        slots = (self.face_materials, self.segment_materials)
        return 1 + max(int(used.max(initial=0)) for used in slots if used is not None)

    @lazy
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
