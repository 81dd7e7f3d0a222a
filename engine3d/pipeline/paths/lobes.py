"""The ways in which a material sends light on. Each can be drawn from, and asked about a direction."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from engine3d.jit.control import Variable, when
from engine3d.jit.functions import clamp, cross, dot, maximum, minimum, mix, normalize, reflect, sqrt, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.vectors import Vector, as_vector
from engine3d.modes.pbr import COAT_REFLECTANCE, SMOOTHEST, Base, Coat, Lobe, Sheen, blur_of_glass, transmission_of
from engine3d.pipeline.layout.paths import FINISHES
from engine3d.pipeline.paths.point import HitPoint
from engine3d.pipeline.paths.sampler import around, by_cosine, on_circle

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
    is_early: Lanes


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


def _visible_facet(lobe: Lobe, u: Lanes, v: Lanes) -> Vector:
    """Draw a facet's normal by how much of it the eye sees: Dupuy and Benyoub's spherical caps."""
    normal, alpha = lobe.normal, lobe.roughness**2
    rise = lobe.facing / (length := sqrt(mix(lobe.facing**2, 1.0, alpha * alpha)))
    height = (1 - u) * (1 + rise) - rise
    across = around(normal, *on_circle(sqrt(clamp(1 - height * height)), v))
    across += (lobe.to_eye - normal * lobe.facing) * (alpha / length)
    return normalize(across * alpha + normal * maximum(height + rise, 1e-6))


def _masking_to_eye(lobe: Lobe) -> Lanes:
    """Return 2 × `facing`, over the share of the facets that the eye sees."""
    return lanes(lobe.facing + sqrt(mix(lobe.facing**2, 1.0, lobe.roughness**4)))


def _mirror_density(lobe: Lobe, facet: Vector) -> Lanes:
    """Return how likely the reflection off a facet is drawn. The sine keeps the digits that the cosine loses."""
    alpha, sine, cosine = lobe.roughness**2, cross(lobe.normal, facet), dot(lobe.normal, facet)
    root = alpha / (dot(sine, sine) + (alpha * cosine) ** 2)
    return lanes(where(cosine > 0, root * root / (math.tau * _masking_to_eye(lobe)), 0.0))


def _at_least(lobe: Lobe, roughness: Lanes) -> Lobe:
    return Lobe(lobe.normal, lobe.to_eye, maximum(lobe.roughness, roughness))


class Gloss:
    """Facets that reflect: those of a metal, of paint, or of a clear coat."""

    def __init__(self, lobe: Lobe, square_on: Any, grazing: Any, gain: Any) -> None:
        self._lobe, self._fresnel, self._gain, self.roughness = lobe, (square_on, grazing), gain, lobe.roughness
        self.albedo = as_vector(lobe.reflected(square_on, grazing) * gain)

    def draw(self, draws: Draws) -> Bounce:
        facet = _visible_facet(self._lobe, draws.u, draws.v)
        return self._bounce(self._lobe, reflect(-self._lobe.to_eye, facet), facet)

    def towards(self, direction: Vector, least_roughness: Lanes, is_early: Lanes) -> Bounce:
        return self._bounce(_at_least(self._lobe, least_roughness), direction, normalize(direction + self._lobe.to_eye))

    def _bounce(self, lobe: Lobe, direction: Vector, facet: Vector) -> Bounce:
        lit = maximum(dot(lobe.normal, direction), 0.0)
        weight = as_vector(lobe.fresnel(facet, *self._fresnel) * self._gain)
        weight *= lit * _masking_to_eye(lobe) / lobe.masking(lit)
        return Bounce(direction, weight, _mirror_density(lobe, facet), lanes(False), self.roughness)


class Glass:
    """Facets that reflect or refract, after Walter. None shades another, so rough glass loses no light.

    A pane does not refract: what gets through it spreads as its reflection does.
    """

    def __init__(self, point: HitPoint, base: Base, share: Lanes, ratio: Lanes) -> None:
        self._point, self._base, self._share, self._ratio = point, base, share, ratio
        self._is_solid, self._tint, own = point.material.thickness > 0, point.glass_tint(), base.lobe
        self._lobe = point.lobe(own.normal, blur_of_glass(point, own.roughness))
        self.albedo, self.roughness = mix(self._tint, 1.0, 0.04) * share, self._lobe.roughness

    def _reflected(self, facet: Vector, is_early: Lanes) -> tuple[Vector, Lanes]:
        """Return what a facet reflects, and the chance of drawing that."""
        share = self._point.reflected_by_glass(self._base, clamp(dot(facet, self._lobe.to_eye), 1e-6), self._ratio)
        most = maximum(*share)
        return share, where(is_early & (most > 0), maximum(most, _LEAST_CHANCE), most)

    def _through_pane(self, direction: Vector) -> Vector:
        return reflect(direction, self._lobe.normal)

    def draw(self, draws: Draws) -> Bounce:
        lobe, facet = self._lobe, _visible_facet(self._lobe, draws.u, draws.v)
        reflected = self._reflected(facet, draws.is_early)
        mirrored, cosine, ratio = reflect(-lobe.to_eye, facet), dot(facet, lobe.to_eye), 1 / self._ratio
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
        lobe = _at_least(self._lobe, least_roughness)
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
        (share, chance), seen, lit = reflected, dot(facet, lobe.to_eye), self._ratio * dot(facet, direction)
        crowding = 4 * self._ratio * abs(seen * lit) / maximum((seen + lit) ** 2, 1e-12)  # against a reflection's
        share, chance = where(crosses, ((1 - share) * self._tint, 1 - chance), (share, chance))
        density = _mirror_density(lobe, facet) * chance * where(crosses & self._is_solid, crowding, 1.0)
        weight = share * (self._share / maximum(chance, 1e-12))
        return Bounce(direction, weight, minimum(density, CERTAIN), crosses, self.roughness)


def _gain(point: HitPoint, base: Base) -> Vector:
    """Return what bounces between facets add. In a blend with metal, nearly all that is reflected is the metal's."""
    share = base.metallic / mix(maximum(*base.dielectric, 1e-3), 1.0, base.metallic)
    return as_vector(1 + base.lobe.again(mix(base.dielectric, point.albedo, share)))


def _matte(point: HitPoint, base: Base, ratio: Lanes) -> list[Scatterer]:
    return [Matte(base.lobe.normal, point.albedo)]


def _glossy(point: HitPoint, base: Base, ratio: Lanes) -> list[Scatterer]:
    return [Matte(base.lobe.normal, base.beneath), Gloss(base.lobe, base.square_on, base.grazing, _gain(point, base))]


def _layered(point: HitPoint, base: Base, ratio: Lanes) -> list[Scatterer]:
    """The share of it that is glass does its own reflecting."""
    lobe, coat, sheen, transmission = (
        base.lobe,
        Coat(point, point.lobe),
        Sheen(point, base.lobe),
        transmission_of(point),
    )
    through, glass = coat.through * sheen.through, (1 - base.metallic) * transmission
    square_on, grazing = base.square_on - base.dielectric * glass, base.grazing - base.strength * glass
    return [
        Matte(lobe.normal, base.beneath * ((1 - transmission) * through), sheen, sheen.color * coat.through),
        Gloss(lobe, square_on, grazing, _gain(point, base) * through),
        Gloss(coat.lobe, COAT_REFLECTANCE, 1.0, coat.amount),
        Glass(point, base, glass * through, ratio),
    ]


_LOBES = dict(zip(FINISHES, (_matte, _glossy, _layered), strict=True))


class Lobes:
    """All those of a material at some points. Each has a chance of being drawn."""

    def __init__(self, point: HitPoint, ratio: Lanes, is_seen: Lanes, finish: str) -> None:
        """`ratio` is that of `Glass`. Where a path `is_seen` sharply, faint lobes get more than their share."""
        base = Base(point, point.lobe)
        self.normal, self._all = base.lobe.normal, _LOBES[finish](point, base, ratio)
        self.albedo = sum((each.albedo for each in self._all), as_vector(0.0))
        strengths = [maximum(*each.albedo, 0.0) for each in self._all]
        sharp = sum(
            where(each.roughness <= 2 * SMOOTHEST, own, 0.0) for each, own in zip(self._all, strengths, strict=True)
        )
        self.is_clear = lanes(sharp > 0.9 * sum(strengths))
        """Whether it is a mirror or clear glass, which shows other things and little of its own."""
        strengths = [where(is_seen, sqrt(each), each) for each in strengths]
        scale = 1 / maximum(sum(strengths), 1e-30)
        self._chances = [lanes(each * scale if len(strengths) > 1 else 1.0) for each in strengths]

    def each(self) -> Iterator[tuple[Scatterer, Lanes]]:
        """Give each lobe with its chance. What is done with one that no lane has is skipped."""
        for lobe, chance in zip(self._all, self._chances, strict=True):
            with when((chance > 0).any()):
                yield lobe, chance
