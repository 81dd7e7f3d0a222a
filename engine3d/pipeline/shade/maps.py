"""A material's maps at a point on the screen, and the tangents that normal maps go by."""

from functools import cached_property, partial

from engine3d.jit.calls import call
from engine3d.jit.control import Variable, when
from engine3d.jit.functions import cross, dot, normalize, where
from engine3d.jit.lanes import Lanes, Number, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.trace import width
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.blocks import load_parts, store_parts
from engine3d.pipeline.projecting import offset_in_world, rescaled, tangent_of_face
from engine3d.pipeline.sampling import Pair, footprint_at
from engine3d.pipeline.shade.corners import Corner
from engine3d.pipeline.shade.screen_point import ScreenPoint, planes_in
from engine3d.pipeline.shade.variants import COMMON_MAPS
from engine3d.scene.material import MAPS


class Texel(Vector):
    """A colour `r`, `g`, `b` with an alpha `a`."""

    def __init__(self, r: Number, g: Number, b: Number, a: Number) -> None:
        super().__init__(r, g, b)
        self.a = lanes(a)


def tangent_frame(normal: Vector, tangent: Vector, sign: Lanes) -> tuple[Vector, Vector]:
    """Return a unit tangent across the normal, and its bitangent."""
    tangent = normalize(tangent - normal * dot(tangent, normal))
    return tangent, cross(normal, tangent) * lanes(where(sign < 0, -1.0, 1.0))


def tilted(normal: Vector, texel: Vector, strength: Lanes, tangent: Vector, bitangent: Vector) -> Vector:
    """Return a normal as a normal map's texel tilts it."""
    tilt = texel * 2 - 1
    return normalize((tangent * tilt.x + bitangent * tilt.y) * strength + normal * tilt.z)


class MappedPoint(ScreenPoint):
    """A point on the screen that can read all of its material's maps, anisotropically."""

    @cached_property
    def second_uv(self) -> Pair:
        """The mesh's second texture coordinates, or else its first."""
        pair: Pair = self._blend(lambda corner: corner.uv_of_set(lanes(1)), self._weights)
        return pair

    def map(self, name: str) -> Texel:
        """Return the stored values of a map here, or ones if the material lacks it. "color" is its `texture`."""
        texel, lookup = Variable((as_vector(1.0), 1.0)), self._faces.tile.lookup
        if not self._may_have(name):
            return Texel(1.0, 1.0, 1.0, 1.0)
        _ = self._footprints
        with when(self._has(name)):
            call(self._surface.map_kernel, self._map(name), lookup)
            *color, alpha = load_parts(lookup.texel, 4)
            texel.value = Vector(*color), alpha
        color, alpha = texel.value
        if name == "color":
            self.last_texel = texel.value
        return Texel(color.r, color.g, color.b, alpha)

    def map_strength(self, name: str) -> Lanes:
        """Return the `strength` of a map, or 0 if the material lacks it."""
        strength = Variable(0.0)
        if self._may_have(name):
            with when(self._has(name)):
                strength.value = self._map(name).strength
        return lanes(strength.value)

    def mapped_normal(self, name: str = "normal") -> Vector:
        """Return `normal` as a normal map tilts it. A bump map counts as the map "normal"."""
        normal = Variable(self.normal)
        if self._may_have(name) and self._faces.has_sides:
            _ = self._footprints
            with when(self._has(name)), self._scope():
                normal.value = tilted(self.normal, self.map(name), self._map(name).strength, *self._frame(name))
        return as_vector(normal.value)

    @property
    def tangent(self) -> Vector:
        """The unit vector across the normal that u runs along: the mesh's, or else worked out from its UVs."""
        return self._frame(None)[0]

    @property
    def bitangent(self) -> Vector:
        """The same for v."""
        return self._frame(None)[1]

    def _may_have(self, name: str) -> bool:
        if name not in ("color", *MAPS):
            raise ValueError(f"there is no map {name!r}; there are color, {', '.join(MAPS)}")
        return name == "color" or self._variant.has("maps" if name in COMMON_MAPS else "layers")

    def _map(self, name: str) -> Struct:
        texture: Struct = self._surface.texture if name == "color" else self._surface.maps[MAPS.index(name)]
        return texture

    def _has(self, name: str) -> Lanes:
        return self._has_texture if name == "color" else self._faces.has_map(MAPS.index(name))

    @cached_property
    def _footprints(self) -> None:
        """Leave them in the tile's `LOOKUP`, for each set of UVs that is used."""
        faces, step = self._faces, self._step
        self._variant.reads.add("map")
        faces.tile.lookup.placing = 0
        for uv_set, used in enumerate((faces.has_maps, faces.has_second_uvs)[: 1 + self._variant.has("maps")]):
            places = self._uv_planes(partial(Corner.uv_of_set, uv_set=lanes(uv_set)), used)
            with when(used):
                footprint = self._fetch(places, lambda row: footprint_at(planes_in(row), self._x, self._y, step))
                store_parts(faces.tile.lookup.footprints.after(6 * uv_set * width()), footprint)

    def _frame(self, name: str | None) -> tuple[Vector, Vector]:
        """Return the tangent and the bitangent, for a map's own UVs. On the back of a face both are turned round."""
        faces, used = self._faces, None if name is None else self._has(name)
        with faces.gap.filling():
            derived = Variable((as_vector(0.0), 1.0))
            with when(lanes(True) if used is None else used):
                uv_of = (
                    partial(Corner.uv_in, texture=self._map(name)) if name else lambda each: each.uv_of_set(lanes(0))
                )
                derived.value = self._tangent_from_uvs([uv_of(corner) for corner in faces.corners])

        def tangent_at(corner: Corner) -> tuple[Vector, Lanes]:
            *along, sign = corner.attribute("tangent", 0.0)
            tangent, sign = where(sign != 0, (Vector(*along), sign), derived.value)
            turned = normalize(rescaled(offset_in_world(faces.placement, tangent))) * faces.lit_side
            return turned, sign * faces.placement.handedness * faces.lit_side

        return tangent_frame(self.normal, *self._blend(tangent_at, self._barycentrics(used), used))

    def _tangent_from_uvs(self, uvs: list[Pair]) -> tuple[Vector, Lanes]:
        """Return the way that u grows on each face, in the mesh's space, and the sign that its bitangent has."""
        a, b, c = self._faces.corners
        tangent, turn = tangent_of_face([a.point, b.point, c.point], uvs)
        agrees = dot(self._faces.face_normal, Vector(*a.attribute("normal", 0.0))) >= 0
        return tangent, where(agrees, turn, -turn)
