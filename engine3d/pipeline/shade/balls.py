"""What shows a cloud's shape: the surface that a point lies on, or else its own ball, or else its depth."""

from functools import cached_property
from typing import NamedTuple

from engine3d.jit.control import Variable, otherwise, when
from engine3d.jit.functions import clamp, dot, length, normalize, where
from engine3d.jit.lanes import FLOAT, Lanes, lanes
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.balls import Ball, ball_at, slant_at
from engine3d.pipeline.layout.scene import POINT_SIZES
from engine3d.pipeline.projecting import rows_of
from engine3d.pipeline.shade.screen_point import ScreenPoint

_RIM = 0.4  # the sine of the angle from edge-on within which a ball shows both sides of its surface
_CLEARANCE = 1.5  # radii above its surface: more than one, for the noise of a scan


class _OnBall(NamedTuple):
    normal: Vector
    lift: Vector
    """The step to where light is looked for: above the balls of its surface, so that they do not shadow each other."""
    plainness: Lanes
    """1 where the normal only faces the eye, for want of anything better."""


class PointOnBall(ScreenPoint):
    """A point on the screen that may lie on a ball."""

    @cached_property
    def normal(self) -> Vector:  # type: ignore[override]
        if self._variant.has_balls is not None:
            return self._on_ball.normal if self._variant.has_balls else self._blended_normal()
        normal = Variable(as_vector(0.0))
        with when(self._faces.has_balls), self._scope():
            normal.value = self._on_ball.normal
        with otherwise(), self._scope():
            normal.value = self._blended_normal()
        return as_vector(normal.value)

    @cached_property
    def recess(self) -> Lanes:
        """How far back in its cloud a ball lies, from 0 to 1, if it has no normal and is too small to shade."""
        if not self._variant.has_balls:
            return lanes(0.0)
        faces = self._faces

        def share_of_box() -> Lanes:
            forward, draw, (x, y, z) = self._view_axes()[2], faces.draw, rows_of(faces.placement.eye_from_mesh, 3)
            along = x.slope * forward.x + y.slope * forward.y + z.slope * forward.z
            behind_middle = dot(along, faces.corners[0].point - draw.centre.vector())
            return lanes(clamp(0.5 + 0.5 * behind_middle / dot(abs(along), draw.half_size.vector())))

        return self._on_ball.plainness * self._of_face(share_of_box)

    @cached_property
    def _on_ball(self) -> _OnBall:
        faces, lens, surface = self._faces, self._context.lens, self._surface

        def of_point() -> tuple[Ball, Vector]:
            corner = faces.corners[0]
            size = where(surface.sizes == POINT_SIZES, corner.attribute("size", 0.0)[0], faces.cluster_sizes())
            ball = ball_at(self._context.lens, faces.tile, surface, faces.placement, corner.point, size)
            return ball, corner.normal * length(corner.mesh_normal)  # an estimated one is as long as it is sure

        numbers, given = self._of_face(of_point, faces.has_balls)
        ball, doubt = Ball(*numbers), 1 - length(given)
        _, in_view = ball.front(self._x, self._y, slant_at(lens, faces.tile, surface, self._x, self._y))
        right, down, forward = self._view_axes()
        # Where in a tiny ball a sample falls is chance, which would show as noise.
        roundness: Lanes = clamp(ball.radius_y / faces.tile.pixel_size - 0.6)
        outward = (right * in_view.x + down * in_view.y + forward * in_view.z) * roundness
        outward += self.to_eye * (1 - roundness)
        # A scan's normals may point to either side, so they are turned to the one that is seen.
        given = where(dot(given, self.to_eye + outward * _RIM) < 0, -given, given)
        lift = given * (ball.radius * (_CLEARANCE - dot(given, outward)))
        return _OnBall(normalize(given + outward * doubt), lift, doubt * (1 - roundness))

    def _view_axes(self) -> list[Vector]:
        lens = self._context.lens
        return [Vector(*(part.to(FLOAT) for part in axis.vector())) for axis in (lens.right, lens.down, lens.forward)]
