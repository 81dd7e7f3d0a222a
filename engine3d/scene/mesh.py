"""Geometry that is checked once and then shared."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.maths.arrays import Bools, Floats, Ints, box_around, frozen
from engine3d.scene import mesh_arrays
from engine3d.scene.lazy import lazy
from engine3d.scene.mesh_arrays import LARGEST as LARGEST
from engine3d.scene.normals import carrier_of, crease_normals
from engine3d.scene.portraits import png_of
from engine3d.scene.record import Immutable
from engine3d.scene.rig import Rig

CREASE_ANGLE = 40.0
"""That of a `Mesh` that is given none."""
_check_angle = checks.between(0, 180)
_CHECKS: dict[str, Callable[["Mesh", Any], Any]] = {  # each may read the points, and the fields above it
    "faces": lambda mesh, values: mesh_arrays.cells("faces", values, 3, len(mesh.points)),
    "segments": lambda mesh, values: mesh_arrays.cells("segments", values, 2, len(mesh.points)),
    "normals": lambda mesh, values: mesh_arrays.vectors("normals", values, len(mesh.points), 3),
    "uvs": lambda mesh, values: mesh_arrays.vectors("uvs", values, len(mesh.points), 2),
    "colors": lambda mesh, values: mesh_arrays.colors("colors", values, len(mesh.points)),
    "alphas": lambda mesh, values: mesh_arrays.fractions("alphas", values, len(mesh.points)),
    "second_uvs": lambda mesh, values: mesh_arrays.vectors("second_uvs", values, len(mesh.points), 2),
    "tangents": lambda mesh, values: mesh_arrays.vectors("tangents", values, len(mesh.points), 4),
    "sizes": lambda mesh, values: mesh_arrays.lengths("sizes", values, len(mesh.points)),
    "face_colors": lambda mesh, values: mesh_arrays.with_alpha("face_colors", values, len(mesh.faces)),
    "hidden_edges": lambda mesh, values: mesh_arrays.flags("hidden_edges", values, len(mesh.faces), 3),
    "face_materials": lambda mesh, values: mesh_arrays.slots("face_materials", values, len(mesh.faces)),
    "segment_materials": lambda mesh, values: mesh_arrays.slots("segment_materials", values, len(mesh.segments)),
    "rig": lambda mesh, rig: _fitting(rig, len(mesh.points)),
    "crease_angle": lambda _, angle: checks.named("crease_angle", _check_angle, angle),
    "name": lambda _, name: checks.named("name", checks.text, name),
}
_FIELDS = ("points", *_CHECKS)
POINT_ARRAYS = ("normals", "uvs", "colors", "alphas", "second_uvs", "tangents", "sizes")
"""The optional fields that have a row for each point."""
_OPTIONAL = (*POINT_ARRAYS, "face_colors", "hidden_edges", "face_materials", "segment_materials", "rig")
_NO_NAME = ""
_DEFAULTS = dict.fromkeys(_OPTIONAL) | {"crease_angle": CREASE_ANGLE, "name": _NO_NAME}
_CONNECTIONS = {"faces", "segments", "hidden_edges", "face_materials", "segment_materials"}
_AT_REST = {"faces", "normals", "crease_angle"}


class Rest:
    """The shape that decides how a mesh is smoothed. Meshes that `replace` gives new points share that of the first."""

    __slots__ = ("__weakref__", "crease_angle", "faces", "normals", "points")

    def __init__(self, points: Floats, faces: Ints, normals: Floats | None, crease_angle: float) -> None:
        self.points, self.faces, self.normals, self.crease_angle = points, faces, normals, crease_angle

    def __reduce__(self) -> tuple[Any, ...]:
        return _checked_rest, (self.points, self.faces, self.normals, self.crease_angle)


class Mesh(Immutable):
    """Points, with the triangles and line segments between them. Immutable, so any number of objects can share it.

    `faces` (f, 3) and `segments` (s, 2) are indices into `points` (n, 3); front faces are counter-clockwise.
    `normals` (n, 3), `uvs` (n, 2) and `colors` (n, 3, from 0 to 1) belong to the points. `face_materials` (f,) and
    `segment_materials` (s,) are indices into an object's materials. Without normals, faces that meet at less than
    `crease_angle` degrees are drawn smooth, and the others sharp.

    The points can also have `alphas` (n,), `second_uvs` (n, 2) and, for normal maps, `tangents` (n, 4): the way that u
    runs, and 1 if v runs along normal × tangent, else -1. Without tangents, normal maps go by the UVs.
    A fourth column of `colors` goes to `alphas`. `face_colors` (f, 3 or 4) multiply both, and keep smooth faces smooth.
    `hidden_edges` (f, 3) marks the edges that are no lines of a drawing: column k is that from corner k to the next.
    Points alone are a cloud, in which each can have its diameter in `sizes` (n,).
    A `rig` lets each object that shares the mesh bend it by a skin, or morph it.
    """

    points: Floats
    """float32 if given as such, else float64."""
    faces: Ints
    segments: Ints
    normals: Floats | None
    uvs: Floats | None
    colors: Floats | None
    alphas: Floats | None
    second_uvs: Floats | None
    tangents: Floats | None
    sizes: Floats | None
    face_colors: Floats | None
    """(f, 4): the alpha is 1 if none was given."""
    hidden_edges: Bools | None
    face_materials: Ints | None
    segment_materials: Ints | None
    rig: Rig | None
    crease_angle: float
    name: str

    cache: dict[object, Any]
    """What the renderer has made of it. Nothing there may refer to the mesh, which would then be freed late."""
    connectivity: dict[object, Any]
    """The same for its faces and segments alone. Meshes that differ only in what their points hold share it."""

    is_deformed = False
    """Whether `replace` gave it new points, so that its normals follow from those of its `rest`."""

    def __init__(
        self,
        points: ArrayLike,
        faces: ArrayLike = (),
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        *,
        segments: ArrayLike = (),
        alphas: ArrayLike | None = None,
        second_uvs: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        sizes: ArrayLike | None = None,
        face_colors: ArrayLike | None = None,
        hidden_edges: ArrayLike | None = None,
        face_materials: ArrayLike | None = None,
        segment_materials: ArrayLike | None = None,
        rig: Rig | None = None,
        crease_angle: float = CREASE_ANGLE,
        name: str = _NO_NAME,
    ) -> None:
        state = self.__dict__
        state.update(_DEFAULTS)
        state["cache"], state["connectivity"] = {}, {}
        state["points"] = points = mesh_arrays.positions(points)
        state["faces"] = mesh_arrays.cells("faces", faces, 3, len(points))
        state["segments"] = mesh_arrays.cells("segments", segments, 2, len(points))
        if normals is not None:
            state["normals"] = mesh_arrays.vectors("normals", normals, len(points), 3)
        if uvs is not None:
            state["uvs"] = mesh_arrays.vectors("uvs", uvs, len(points), 2)
        is_plain = colors is alphas is second_uvs is tangents is sizes is face_colors is hidden_edges is None
        is_plain = is_plain and face_materials is segment_materials is None and rig is None
        if is_plain and crease_angle is CREASE_ANGLE and name is _NO_NAME:
            state["material_count"] = 1
            return
        arrays = colors, alphas, second_uvs, tangents, sizes, face_colors, hidden_edges
        rarer = *arrays, face_materials, segment_materials, rig, crease_angle, name
        for field, value in zip(_FIELDS[-len(rarer) :], rarer, strict=True):
            if value is not state[field]:
                state[field] = _CHECKS[field](self, value)
        if colors is not None:
            state["colors"], state["alphas"] = mesh_arrays.without_alpha(state["colors"], state["alphas"])

    @property
    def is_cloud(self) -> bool:
        """Whether it has neither faces nor segments."""
        return not len(self.faces) and not len(self.segments)

    @lazy
    def has_face_alphas(self) -> bool:
        """Whether any of its `face_colors` is see-through."""
        return self.face_colors is not None and bool((self.face_colors[:, 3] < 1).any())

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
    def rest(self) -> Rest:
        """Its own shape or, if it `is_deformed`, that of the mesh which it comes from."""
        return Rest(self.points, self.faces, self.normals, self.crease_angle)

    if not TYPE_CHECKING:

        @lazy
        def normals(self) -> Floats | None:
            """Only a deformed mesh is made without this attribute."""
            rest = self.rest
            if rest.normals is None:
                return None
            return frozen(carrier_of(rest.points, rest.faces, rest.normals)(self.points))

    def with_normals(self) -> "Mesh":
        """Return this mesh if it has normals; else the same faces with normals, their points split along creases."""
        if self.normals is not None:
            return self
        moved = self.points if self.is_deformed else None
        source, faces, normals = crease_normals(self.rest.points, self.faces, self.crease_angle, moved)
        carried = {field: array[source] for field in POINT_ARRAYS if (array := getattr(self, field)) is not None}
        kept = {"rig": self.rig and self.rig.picked(source), "hidden_edges": self.hidden_edges}
        return self.replace(points=self.points[source], faces=faces, normals=normals, **kept, **carried)

    def without_rest(self) -> "Mesh":
        """Return a mesh whose own fields decide its look: this one, unless it takes normals to keep its smoothing."""
        if not self.is_deformed or self.rest.normals is not None:
            return self
        drawn, afresh = self.with_normals(), self.replace(normals=None).with_normals()
        assert drawn.normals is not None and afresh.normals is not None
        alike = np.array_equal(drawn.faces, afresh.faces) and np.allclose(drawn.normals, afresh.normals, atol=1e-3)
        return self if alike else drawn

    def replace(self, **changes: Any) -> "Mesh":
        """Return a mesh with some arrays changed and the others shared.

        With new `points`, the normals follow the faces, and edges stay as smooth or as sharp as they were. Giving
        `normals` too, even None, starts afresh. So do new `faces`, and with new points they drop the old normals.
        New points always drop the old tangents, new faces the hidden edges, and `colors` of four columns the alphas.
        """
        if unknown := changes.keys() - _FIELDS:
            raise TypeError(f"Mesh has no field {min(unknown)!r}")
        if changes.get("faces") is self.faces:
            del changes["faces"]
        if "points" in changes and "faces" in changes:
            changes.setdefault("normals", None)
        if "points" in changes:
            changes.setdefault("tangents", None)
        if "faces" in changes:
            changes.setdefault("hidden_edges", None)
        if mesh_arrays.has_alpha(changes.get("colors")):
            changes.setdefault("alphas", None)
        changed = object.__new__(Mesh)
        state = changed.__dict__
        state["points"] = mesh_arrays.positions(changes["points"]) if "points" in changes else self.points
        resized = len(changed.points) != len(self.points)
        same_rest = len(self.faces) > 0 and not (resized or "faces" in changes or "normals" in changes)
        deformed = same_rest and (self.is_deformed or "points" in changes)

        # An array that stays is checked again only if the count that it goes by may have changed.
        recount = resized or "faces" in changes or "segments" in changes
        for field, check in _CHECKS.items():
            if field in changes:
                value = changes[field]
                state[field] = None if value is None and field in _OPTIONAL else check(changed, value)
            elif not (field == "normals" and deformed):
                state[field] = value = getattr(self, field)
                if recount and value is not None:
                    check(changed, value)
        if changes.get("colors") is not None:
            state["colors"], state["alphas"] = mesh_arrays.without_alpha(state["colors"], state["alphas"])

        if same_rest:
            rest, angle = self.rest, changed.crease_angle
            state["rest"] = rest if angle == rest.crease_angle else Rest(rest.points, rest.faces, rest.normals, angle)
            state["is_deformed"] = deformed
        state.update(cache={}, connectivity=self.connectivity if _CONNECTIONS.isdisjoint(changes) else {})
        return changed

    def __reduce__(self) -> tuple[Any, ...]:
        if self.is_deformed:
            return _deformed, (self.rest, {field: getattr(self, field) for field in _FIELDS if field not in _AT_REST})
        return partial(Mesh, **{field: getattr(self, field) for field in _FIELDS}), ()

    def _repr_png_(self) -> bytes | None:
        return png_of(self)

    def __repr__(self) -> str:
        return f"Mesh({len(self.points)} points, {len(self.faces)} faces, {len(self.segments)} segments)"


def _fitting(rig: Rig, point_count: int) -> Rig:
    if checks.named("rig", checks.instance_of(Rig), rig).point_count != point_count:
        raise ValueError(f"rig is for {rig.point_count} points, but the mesh has {point_count}")
    return rig


def _checked_rest(points: Floats, faces: Ints, normals: Floats | None, crease_angle: float) -> Rest:
    return Mesh(points, faces, normals, crease_angle=crease_angle).rest


def _deformed(rest: Rest, fields: dict[str, Any]) -> Mesh:
    mesh = Mesh(**fields, faces=rest.faces, crease_angle=rest.crease_angle)
    del mesh.__dict__["normals"]
    mesh.__dict__.update(faces=rest.faces, rest=rest, is_deformed=True)
    return mesh
