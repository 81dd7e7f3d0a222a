"""The ways in which a material sends light on. Each can be drawn from, and asked about a direction."""

import math
from typing import Any, NamedTuple, Protocol

from engine3d.jit.control import Variable, when
from engine3d.jit.functions import clamp, dot, maximum, minimum, mix, normalize, reflect, sqrt, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.vectors import Vector, as_vector
from engine3d.modes.pbr import Base, Lobe, Sheen, blur_of_glass
from engine3d.pipeline.paths.facets import at_least, masking_to_eye, mirror_density, visible_facet
from engine3d.pipeline.paths.point import HitPoint
from engine3d.pipeline.paths.sampler import by_cosine

CERTAIN = 1e15
"""The density of a direction that no other way of sampling finds."""
_LEAST_CHANCE = 0.25  # of a reflection off the first faces of glass, which is noisy if it is as rare as it is faint


class Bounce(NamedTuple):
    """A way on."""

    direction: Vector
    weight: Vector
    """The light that the lobe sends back from there, over `density`."""
    density: Lanes
    crosses: Lanes
    roughness: Lanes


class Draws(NamedTuple):
    """The random numbers of a bounce."""

    u: Lanes
    v: Lanes
    fate: Lanes
    """Whether glass reflects it."""
    is_early: Lanes
    """Whether it is at one of the first faces that the eye sees sharply."""


class Scatterer(Protocol):
    """One lobe of a material."""

    albedo: Vector
    """About how much of an even light it sends back."""
    roughness: Lanes

    def draw(self, draws: Draws) -> Bounce:
        """Return a way on, about as likely as the lobe is strong there."""

    def towards(self, direction: Vector, least_roughness: Lanes, is_early: Lanes) -> Bounce:
        """Return the way along a direction, as `draw` would if the lobe were at least so rough."""


class Matte:
    """Lambert's lobe, with any sheen over it, whose colour is `sheen_color`."""

    def __init__(self, normal: Vector, color: Vector, sheen: Sheen | None = None, sheen_color: Any = 0.0) -> None:
        self._normal, self._color, self._sheen, self._sheen_color = normal, color, sheen, sheen_color
        self.albedo, self.roughness = color + sheen_color * sheen.reflected if sheen else color, lanes(1.0)

    def draw(self, draws: Draws) -> Bounce:
        return self._bounce(*by_cosine(self._normal, draws.u, draws.v))

    def towards(self, direction: Vector, least_roughness: Lanes, is_early: Lanes) -> Bounce:
        return self._bounce(direction, maximum(dot(self._normal, direction), 0.0))

    def _bounce(self, direction: Vector, cosine: Lanes) -> Bounce:
        weight = Variable(self._color)
        if self._sheen:
            with when((maximum(*self._sheen_color) > 0).any()):
                weight.value += self._sheen_color * (self._sheen.glow(direction) / maximum(cosine, 1e-6))
        return Bounce(direction, weight.value, cosine * (1 / math.pi), lanes(False), self.roughness)


class Gloss:
    """Facets that reflect: those of a metal, of paint, or of a clear coat."""

    def __init__(self, lobe: Lobe, square_on: Any, grazing: Any, gain: Any) -> None:
        self._lobe, self._fresnel, self._gain, self.roughness = lobe, (square_on, grazing), gain, lobe.roughness
        self.albedo = as_vector(lobe.reflected(square_on, grazing) * gain)

    def draw(self, draws: Draws) -> Bounce:
        facet = visible_facet(self._lobe, draws.u, draws.v)
        return self._bounce(self._lobe, reflect(-self._lobe.to_eye, facet), facet)

    def towards(self, direction: Vector, least_roughness: Lanes, is_early: Lanes) -> Bounce:
        return self._bounce(at_least(self._lobe, least_roughness), direction, normalize(direction + self._lobe.to_eye))

    def _bounce(self, lobe: Lobe, direction: Vector, facet: Vector) -> Bounce:
        lit = maximum(dot(lobe.normal, direction), 0.0)
        weight = as_vector(lobe.fresnel(facet, *self._fresnel) * self._gain)
        weight *= lit * masking_to_eye(lobe) / lobe.masking(lit)
        return Bounce(direction, weight, mirror_density(lobe, facet), lanes(False), self.roughness)


class Glass:
    """Facets that reflect or refract, after Walter. None shades another, so rough glass loses no light.

    A pane does not refract: what gets through it spreads as its reflection does.
    """

    def __init__(self, point: HitPoint, base: Base, share: Lanes, ratio: Lanes) -> None:
        self._point, self._base, self._share, self._ratio = point, base, share, ratio
        self._is_solid, self._tint = point.material.thickness > 0, point.glass_tint()
        self._lobe = point.lobe(base.lobe.normal, blur_of_glass(point, base.lobe.roughness))
        self.albedo, self.roughness = mix(self._tint, 1.0, 0.04) * share, self._lobe.roughness

    def _reflected(self, facet: Vector, is_early: Lanes) -> tuple[Vector, Lanes]:
        """Return what a facet reflects, and the chance of drawing that."""
        share = self._point.reflected_by_glass(self._base, clamp(dot(facet, self._lobe.to_eye), 1e-6), self._ratio)
        most = maximum(*share)
        return share, where(is_early & (most > 1e-6), maximum(most, _LEAST_CHANCE), most)

    def _through_pane(self, direction: Vector) -> Vector:
        return reflect(direction, self._lobe.normal)

    def draw(self, draws: Draws) -> Bounce:
        lobe, facet = self._lobe, visible_facet(self._lobe, draws.u, draws.v)
        reflected = self._reflected(facet, draws.is_early)
        mirrored = reflect(-lobe.to_eye, facet)
        cosine, ratio = dot(facet, lobe.to_eye), 1 / self._ratio
        beyond = sqrt(maximum(1 - ratio * ratio * (1 - cosine * cosine), 0.0))
        refracted = facet * (ratio * cosine - beyond) - lobe.to_eye * ratio  # Snell's law
        crosses = draws.fate >= reflected[1]
        direction = where(crosses, where(self._is_solid, refracted, self._through_pane(mirrored)), mirrored)
        bounce = self._bounce(lobe, direction, facet, crosses, reflected)
        # One that goes to the wrong side would meet another facet. It is folded back, and no light sample finds that.
        is_astray = (dot(direction, lobe.normal) < 0) != crosses
        return bounce._replace(
            direction=where(is_astray, reflect(direction, lobe.normal), direction),
            density=where(is_astray, CERTAIN, bounce.density),
        )

    def towards(self, direction: Vector, least_roughness: Lanes, is_early: Lanes) -> Bounce:
        lobe = at_least(self._lobe, least_roughness)
        crosses = dot(direction, lobe.normal) < 0
        beyond = where(self._is_solid, direction * self._ratio, self._through_pane(direction))
        facet = normalize(lobe.to_eye + where(crosses, beyond, direction))
        facet = where(dot(facet, lobe.normal) < 0, -facet, facet)
        bounce = self._bounce(lobe, direction, facet, crosses, self._reflected(facet, is_early))
        is_possible = (dot(facet, lobe.to_eye) > 0) & (~(crosses & self._is_solid) | (dot(facet, direction) < 0))
        return bounce._replace(density=where(is_possible, bounce.density, 0.0))

    def _bounce(
        self, lobe: Lobe, direction: Vector, facet: Vector, crosses: Lanes, reflected: tuple[Vector, Lanes]
    ) -> Bounce:
        share, chance = reflected
        seen, lit = dot(facet, lobe.to_eye), self._ratio * dot(facet, direction)
        crowding = 4 * self._ratio * abs(seen * lit) / maximum((seen + lit) ** 2, 1e-12)  # against a reflection's
        share, chance = where(crosses, ((1 - share) * self._tint, 1 - chance), (share, chance))
        density = mirror_density(lobe, facet) * chance * where(crosses & self._is_solid, crowding, 1.0)
        weight = share * (self._share / maximum(chance, 1e-12))
        return Bounce(direction, weight, minimum(density, CERTAIN), crosses, self.roughness)
