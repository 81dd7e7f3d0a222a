"""How shadows and occlusion reach a mode: they dim what its lights and its ambient light bring."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from engine3d.jit.calls import call
from engine3d.jit.control import Sum, Variable, loop, when
from engine3d.jit.functions import dot, maximum, minimum, normalize, where
from engine3d.jit.lanes import FLOAT, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector, as_vector, is_triple
from engine3d.pipeline.blocks import store_parts
from engine3d.pipeline.projecting import normal_in_world, offset_in_world
from engine3d.pipeline.shade.balls import PointOnBall
from engine3d.pipeline.shade.lights import LightAtPoint, Reach, reach_of
from engine3d.pipeline.shade.point import SurfacePoint

Value = TypeVar("Value")

_BETWEEN_BALLS = 0.8  # how open the dimples of a closed cloud are, which must not show as dirt


class ShadowedPoint(PointOnBall):
    """A point on the screen that the light may not reach. Only a program with the feature "shadows" asks."""

    @cached_property
    def occlusion(self) -> Lanes:
        """The share of the light from all round that gets here: 1 in the open, and less in creases and contacts."""
        if not self._is_shadowed():
            return lanes(1.0)
        share, occlusion, receiver = Variable(1.0), self._context.lighting.occlusion, self._faces.tile.receiver
        _ = self._face_normal
        with when((occlusion.kernel != 0) & self._faces.has_shadows):
            call(occlusion.kernel, self._context, receiver)
            share.value = receiver.share.load(0)
        return lanes(minimum(share.value / _BETWEEN_BALLS, 1.0) if self._variant.has_balls else share.value)

    @property
    def ambient(self) -> Vector:
        return super().ambient * self.occlusion

    def sum_lights(self, function: Callable[[LightAtPoint], Any]) -> Any:
        if self._is_shadowed():
            _ = self._face_normal  # once, not once a light
        return super().sum_lights(function)

    def at_corners(self, function: Callable[[SurfacePoint], Value]) -> Value:
        blended: Value = self._with_shadows(super().at_corners, function)
        return blended

    def at_face(self, function: Callable[[SurfacePoint], Value]) -> Value:
        value: Value = self._with_shadows(super().at_face, function)
        return value

    def _is_shadowed(self) -> bool:
        return (self._faces.has_sides or bool(self._variant.has_balls)) and self._variant.has("shadows")

    def _light_at(self, source: Struct, reach: Reach) -> LightAtPoint:
        if self._is_shadowed():
            reach = Reach(reach.direction, reach.share * self._unblocked(source, reach))
        return super()._light_at(source, reach)

    def _unblocked(self, source: Struct, reach: Reach) -> Lanes:
        share, receiver = Variable(1.0), self._faces.tile.receiver
        with when((source.shadow_maps.length > 0) & self._faces.has_shadows):
            facing = maximum(dot(self.normal, reach.direction), dot(self._face_normal, reach.direction))
            receiver.share.store(0, self._mask & (facing > 0) & (reach.share > 0))
            call(source.shadow_kernel, self._context, source, receiver)
            share.value = receiver.share.load(0)
        return lanes(share.value)

    @cached_property
    def _face_normal(self) -> Vector:
        """Working it out also fills the tile's `RECEIVER`."""
        faces, receiver, normal = self._faces, self._faces.tile.receiver, Variable(self.normal)

        def shape_of_face() -> tuple[Vector, Vector]:
            """Phong tessellation: the curved surface lies above an edge by how far its ends' normals turn along it."""
            a, b, c = faces.corners
            sags = (
                dot(offset_in_world(faces.placement, end.point - start.point), end.normal - start.normal)
                for start, end in ((a, b), (a, c), (b, c))
            )
            return normalize(normal_in_world(faces.placement, faces.face_normal) * faces.side), maximum(
                Vector(*sags), 0.0
            )

        with when(faces.has_shadows), self._scope():
            store_parts(receiver.bulge, as_vector(0.0))
            if faces.has_sides:
                normal.value, sags = self._of_face(shape_of_face, faces.has_shadows)
                with when((maximum(*sags) > 0).any()):
                    second, third = self._barycentrics(faces.has_shadows)
                    height = (1 - second - third) * (second * sags.x + third * sags.y) + second * third * sags.z
                    store_parts(receiver.bulge, self.normal * height)
            store_parts(receiver.point, self._from_eye if faces.has_sides else self._from_eye + self._on_ball.lift)
            store_parts(receiver.normal, normal.value)
            for plane, part in zip((receiver.x, receiver.y), self.screen, strict=True):
                plane.store(0, part)
        return as_vector(normal.value)

    def _with_shadows(self, spread: Callable[[Callable[[Any], Any]], Any], function: Callable[[Any], Any]) -> Any:
        """Corners are too far apart to show a shadow. So they work out a function with no light that can be blocked,
        with the ambient light too, and with all; and each pixel takes as much of the two differences as reaches it."""
        asked = self._variant.questions
        lit = spread(function)
        if self._variant.questions == asked or not self._is_shadowed():  # the function reads no light
            return lit
        dark, ambient = (
            spread(lambda point: function(point.without(*sources)))  # noqa: B023
            for sources in (("ambient", "casting"), ("casting",))
        )
        return _mixed(dark, ambient, lit, self.occlusion, self._share_of_casting_lights)

    @cached_property
    def _share_of_casting_lights(self) -> Vector:
        lights, _, total = self._context.lighting.lights, self._face_normal, Sum()
        with self._scope():
            for index in loop(0, lights.length):
                reach = reach_of(source := lights[index], self._scoped_from_eye)
                weight = maximum(dot(self.normal, reach.direction), 0.01) * reach.share
                light = abs(source.color.vector()) * lanes(where(source.shadow_maps.length > 0, weight, 0.0))
                total.add((light * (1 - self._unblocked(source, reach)), light))
        blocked, light = total.result()
        return as_vector(1 - blocked / maximum(light, 1e-30))


def _mixed(dark: Any, ambient: Any, lit: Any, occlusion: Lanes, share: Vector) -> Any:
    if not is_triple(lit) and isinstance(lit, tuple):
        return tuple(_mixed(*parts, occlusion, share) for parts in zip(dark, ambient, lit, strict=True))
    own_share = share if is_triple(lit) else lanes(dot(share, 1 / 3), FLOAT)
    return dark + (ambient - dark) * occlusion + (lit - ambient) * own_share
