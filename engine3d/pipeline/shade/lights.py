"""One light, as it reaches a point."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from engine3d.jit.control import Variable, either, when
from engine3d.jit.functions import clamp, dot, inverse_length, maximum, minimum, power, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector, as_vector

if TYPE_CHECKING:
    from engine3d.pipeline.shade.point import SurfacePoint


class Reach(NamedTuple):
    """The unit vector towards a light, and how much of it arrives."""

    direction: Vector
    share: Lanes


def parallel_reach(light: Struct, point: Callable[[], Vector]) -> Reach:
    """Return how a directional light reaches any point."""
    return Reach(light.vector.vector(), lanes(1.0))


def local_reach(light: Struct, point: Callable[[], Vector]) -> Reach:
    """Return how a point or spot light reaches a point, which is measured from the eye."""
    offset = light.vector.vector() - point()
    direction = offset * (nearness := inverse_length(offset))
    cone = clamp((-dot(direction, light.axis.vector()) - light.cone_edge) * light.cone_slope)
    fade = clamp((light.fade_end - dot(offset, direction)) * light.fade_slope)
    return Reach(direction, cone * fade * where(light.inverse_square != 0, nearness * nearness, 1.0))


def reach_of(light: Struct, point: Callable[[], Vector]) -> Reach:
    """Return how a light of either kind reaches a point."""
    return Reach(*either(light.is_local != 0, lambda: local_reach(light, point), lambda: parallel_reach(light, point)))


def unfaded(light: Struct, reach: Reach, point: Vector) -> Lanes:
    """Return the share of a light that its cone and its `fade` leave at a point, whatever the inverse square takes."""
    offset = light.vector.vector() - point
    return lanes(reach.share * where(light.inverse_square != 0, dot(offset, offset), 1.0))


class LightAtPoint:
    """One light, as it reaches one point."""

    def __init__(self, point: "SurfacePoint", surface: Struct, source: Struct, reach: Reach) -> None:
        self._point, self._surface, self._source, self._share = point, surface, source, reach.share
        self.direction = reach.direction
        """The unit vector towards the light."""
        self.color: Vector = source.color.vector() * reach.share
        """Its colour and intensity here, after its cone, its fading and its shadows."""
        self.facing = dot(point.normal, reach.direction)
        """The cosine between the normal and `direction`."""

    @property
    def radiance(self) -> Vector:
        """Its `color` as linear light: what a white matte face that looks at it sends back."""
        light: Vector = self._source.radiance.vector() * self._share
        return light

    @property
    def casts_shadows(self) -> Lanes:
        """Whether anything can block it in this picture."""
        casts: Lanes = self._source.shadow_maps.length > 0
        return casts

    @property
    def diffuse(self) -> Vector:
        """The light that falls on the surface."""
        return self.color * lanes(maximum(self.facing, 0.0))

    @property
    def highlight(self) -> Vector:
        """The light's glint, by the material's specular colour and shininess."""
        # The halfway vector is direction + to_eye. Both are of length 1, so it need not be worked out.
        along = self.facing + dot(self._point.normal, self._point.to_eye)
        half_squared_length = 1 + dot(self.direction, self._point.to_eye)
        surface, strength = self._surface, Variable(0.0)
        shows = (minimum(self.facing, along) > 0) & (along * along > half_squared_length * (2 * surface.least_gloss))
        with when(shows.any()):  # most samples are far from any highlight
            gloss = minimum(0.5 * along * along / abs(half_squared_length), 1.0)
            strength.value = where(shows, power(gloss, 0.5 * surface.shininess), 0.0)
        return self.color * as_vector(surface.specular.vector()) * lanes(strength.value)
