"""The points of a face at which the face stage can run a mode's functions: its corners and its centre."""

import copy
import operator
from collections.abc import Callable, Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from engine3d.jit.control import either
from engine3d.jit.functions import dot, normalize, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Span, Struct
from engine3d.jit.vectors import Vector, as_vector, map_parts
from engine3d.pipeline.layout.scene import ATTRIBUTES
from engine3d.pipeline.projecting import (
    from_eye,
    gather_attribute,
    normal_in_world,
    rescaled,
    uvs_for,
)
from engine3d.pipeline.sampling import Pair, transformed
from engine3d.pipeline.shade.lights import LightAtPoint
from engine3d.pipeline.shade.point import SurfacePoint

if TYPE_CHECKING:
    from engine3d.pipeline.shade.face_rows import FaceRows


class PointOnMesh(SurfacePoint):
    """A point whose place in the mesh is known. No shadow falls on it: see `shadowing` for how they reach its face."""

    point: Vector
    _unlit_by: Collection[str] = ()
    _undimmed: "PointOnMesh | None" = None

    def __init__(self, faces: "FaceRows") -> None:
        super().__init__(faces.context, faces.surface, faces.has_texture, faces.variant)
        self._faces = faces

    def without(self, *sources: str) -> Self:
        """Return the same point without its "ambient" light, or its "casting" lights, or both."""
        dimmed = copy.copy(self)
        dimmed._unlit_by, dimmed._undimmed = sources, self
        return dimmed

    @property
    def ambient(self) -> Vector:
        self._variant.has("shadows")
        return as_vector(0.0) if "ambient" in self._unlit_by else super().ambient

    @property
    def light(self) -> tuple[Vector, Vector]:
        is_shadowed, sums = self._variant.has("shadows"), (self._undimmed or self)._sums_of_light
        both: tuple[Vector, Vector] = self._total(sums) if is_shadowed else sums
        return both

    @cached_property
    def _sums_of_light(self) -> Any:
        add_up = self._free_and_casting if self._variant.has("shadows") else super().sum_lights
        return add_up(lambda light: (light.diffuse, light.highlight))

    def sum_lights(self, function: Callable[[LightAtPoint], Any]) -> Any:
        if not self._variant.has("shadows"):
            return super().sum_lights(function)
        return self._total(self._free_and_casting(function))

    def _free_and_casting(self, function: Callable[[LightAtPoint], Any]) -> Any:
        def apart(light: LightAtPoint) -> Any:
            value = function(light)
            nothing = map_parts(lambda _: 0.0, value)
            return where(light.casts_shadows, (nothing, value), (value, nothing))

        return super().sum_lights(apart)

    def _total(self, sums: Any) -> Any:
        return sums[0] if "casting" in self._unlit_by else map_parts(operator.add, *sums)

    @cached_property
    def _from_eye(self) -> Vector:  # type: ignore[override]
        return from_eye(self._faces.placement, self.point)

    @cached_property
    def depth(self) -> Lanes:  # type: ignore[override]
        return dot(self._from_eye, self._context.lens.forward.vector())

    @cached_property
    def to_eye(self) -> Vector:  # type: ignore[override]
        lens = self._context.lens
        return -normalize(where(lens.orthographic != 0, lens.forward.vector(), rescaled(self._from_eye)))


class Corner(PointOnMesh):
    """One corner of each face."""

    def __init__(self, faces: "FaceRows", vertices: list[Lanes]) -> None:
        super().__init__(faces)
        self._vertices = vertices
        self.point = Vector(*gather_attribute(faces.shape, "position", vertices))

    def attribute(self, name: str, default: float) -> tuple[Lanes, ...]:
        """Return a vertex attribute, or `default` for each of its numbers if the shape lacks it."""
        return self._gather(getattr(self._faces.shape.vertices, name), ATTRIBUTES[name][1], default)

    def _gather(self, numbers: Span, size: int, default: float) -> tuple[Lanes, ...]:
        def present() -> tuple[Lanes, ...]:
            return tuple(numbers.gather_fours([vertex * size for vertex in self._vertices], size))

        return tuple(either(numbers.length > 0, present, lambda: (lanes(default),) * size))

    def uv_of_set(self, uv_set: Lanes) -> Pair:
        """Return the mesh's first UV or its second."""
        u, v = self._gather(uvs_for(self._faces.shape, uv_set), 2, 0.0)
        return u, v

    def uv_in(self, texture: Struct) -> Pair:
        """Return where in a texture the corner lies."""
        return transformed(texture, self.uv_of_set(texture.uv_set))

    @cached_property
    def mesh_normal(self) -> Vector:
        """The normal as the mesh has it. Faces always have normals."""
        if self._faces.has_sides:
            return Vector(*gather_attribute(self._faces.shape, "normal", self._vertices))
        return Vector(*self.attribute("normal", 0.0))

    @cached_property
    def unscaled_normal(self) -> Vector:
        """The normal, not yet of length 1."""
        return normal_in_world(self._faces.placement, self.mesh_normal) * self._faces.lit_side

    @cached_property
    def normal(self) -> Vector:  # type: ignore[override]
        return normalize(self.unscaled_normal)

    @cached_property
    def uv(self) -> tuple[Lanes, Lanes]:  # type: ignore[override]
        u, v = self.attribute("uv", 0.0)
        return u, v

    @cached_property
    def color(self) -> Vector:  # type: ignore[override]
        return Vector(*self.attribute("color", 1.0)) * as_vector(self._material_color())


class FaceCentre(PointOnMesh):
    """The middle of each face, with the face's own normal."""

    def __init__(self, faces: "FaceRows") -> None:
        super().__init__(faces)
        a, b, c = faces.corners
        self.point, self.color = (a.point + b.point + c.point) * (1 / 3), (a.color + b.color + c.color) * (1 / 3)
        self.uv = (a.uv[0] + b.uv[0] + c.uv[0]) * (1 / 3), (a.uv[1] + b.uv[1] + c.uv[1]) * (1 / 3)
        self.normal = normalize(normal_in_world(faces.placement, faces.face_normal) * faces.side)
