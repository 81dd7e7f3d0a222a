"""glTF's materials, written with nothing but what any mode can use.

A GGX microfacet lobe lies over Lambert's diffuse light or, in glass, over what is behind. Sheen and a clear coat lie
over both. Light from all round comes by Karis's split sum. A light's `radiance` has π in it, so the lobes have none.
The path tracer reads a material through the same classes.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from engine3d.shading import (
    LightAtPoint,
    Pixel,
    Vector,
    clamp,
    dot,
    exp,
    linear,
    maximum,
    minimum,
    mix,
    normalize,
    reflect,
    sqrt,
)

Value = Any  # a number or a vector, for each pixel
Point = Any  # a pixel, or the point that a path has hit
LobeMaker = Callable[[Vector, Value], "Lobe"]  # of a normal and a roughness

SMOOTHEST = 0.05  # any smoother, and a light's glint falls between the pixels
COAT_REFLECTANCE = 0.04


def shade(pixel: Pixel) -> Vector | tuple[Vector, Value]:
    """Return a pixel's colour; for glass, with its alpha."""
    material, albedo, surface = pixel.material, pixel.albedo, Base(pixel, partial(_pixel_lobe, pixel))
    occlusion = pixel.occlusion * (1 + pixel.map_strength("occlusion") * (pixel.map("occlusion").r - 1))
    base, square_on, grazing, beneath = surface.lobe, surface.square_on, surface.grazing, surface.beneath
    once, again = base.reflected(square_on, grazing), base.again(square_on)

    irradiance = pixel.irradiance(base.normal) * occlusion
    falling, glints = pixel.sum_lights(lambda light: (base.diffuse(light), base.glint(light, square_on, grazing)))
    reflected = once * (base.mirrored(pixel) * occlusion + again * irradiance) + glints * (1 + again) + pixel.emission
    transmission = transmission_of(pixel)
    light = reflected + beneath * (irradiance + falling) * (1 - transmission)

    # Each layer adds light of its own, and lets a share through.
    through = 1.0
    for amount, layer in ((material.sheen, _sheen), (material.clearcoat, _clearcoat)):
        own, share = pixel.only_if(amount, lambda: layer(pixel, base, occlusion), (Vector(0.0, 0.0, 0.0), 1.0))  # noqa: B023
        light, through = own + light * share, through * share
    light = pixel.only_if(material.unlit, lambda: albedo, light)
    if not pixel.is_glass:
        return pixel.display(light)

    tint = beneath * (transmission * through)
    behind, is_there, tint = _refracted(pixel, base, tint)
    light += tint * behind * is_there
    # Before nothing, glass is as opaque as its reflections are bright, or as it is dark.
    alpha = clamp(maximum(1 - dot(tint, 1 / 3) * (1 - is_there), sqrt(maximum(*light))), 0.01)
    return pixel.display(light / alpha), alpha


class Base:
    """What lies under the sheen and the coat: facets, and the share of the light that gets beneath them."""

    def __init__(self, point: Point, lobe_of: LobeMaker) -> None:
        material, albedo = point.material, point.albedo
        _, roughness, metallic = point.map("metallic_roughness")
        self.metallic = metallic = metallic * material.metallic
        self.lobe = lobe_of(point.mapped_normal(), roughness * material.roughness)
        # Fresnel: what is reflected square on and at a grazing angle. A metal has its colour there, and no other.
        self.strength = strength = material.reflectance * point.map("reflectance").a
        tint = material.reflectance_color * linear(point.map("reflectance_color"))
        self.dielectric = minimum(tint * ((material.ior - 1) / (material.ior + 1)) ** 2, 1.0) * strength
        self.square_on, self.grazing = mix(self.dielectric, albedo, metallic), mix(strength, 1.0, metallic)
        self.beneath = albedo * ((1 - metallic) * (1 - self.lobe.reflected(maximum(*self.dielectric), strength)))


def transmission_of(point: Point) -> Value:
    """Return the share of the light beneath the facets that goes on through."""
    return point.material.transmission * point.map("transmission").r


def blur_of_glass(point: Point, roughness: Value) -> Value:
    """Return how rough glass looks to what goes through it. Facets that bend no light blur none."""
    return roughness * clamp(2 * point.material.ior - 2)


class Lobe:
    """GGX facets round a normal, with Smith's height-correlated masking."""

    def __init__(self, normal: Vector, to_eye: Vector, roughness: Value) -> None:
        self.normal, self.to_eye, self.roughness = normal, to_eye, roughness
        self.facing = clamp(dot(normal, self.to_eye), 0.01)
        self.energy, self._edge = self.integrals()

    def integrals(self) -> tuple[Value, Value]:
        """Return fits to its integrals over all light: that of a white lobe, and of Schlick's term alone."""
        x, y = self.facing, self.roughness**2
        lost = x * (0.2397 + 3.479 * y - 0.554 * x - 0.1773 * y * y) + 0.02982 * y
        energy = clamp(1 - y * lost / (x * (x + 3.769 * y - 2.077 * x * y) + y * (1.2 * y + 0.2806)), 0.3)
        edge = (1 - x) ** 3 * ((1 - x) ** 2 * x + y * (0.8658 - 0.4979 * x))
        return energy, edge / (x + y * (1.118 + 19.05 * y - 0.5802 * x))

    def reflected(self, square_on: Value, grazing: Value) -> Value:
        """Return the share of an even light that leaves after one bounce."""
        return square_on * (self.energy - self._edge) + grazing * self._edge

    def again(self, square_on: Value) -> Value:
        """Return how much more leaves after several bounces, after Turquin. With it, white metal loses nothing."""
        return square_on * (1 / self.energy - 1)

    def masking(self, lit: Value) -> Value:
        """Return 2 × `lit` × `facing`, over the share of the facets that the eye and a light at that cosine see."""
        spread, seen = self.roughness**4, self.facing
        return lit * sqrt(mix(seen * seen, 1.0, spread)) + seen * sqrt(mix(lit * lit, 1.0, spread))

    def fresnel(self, halfway: Vector, square_on: Value, grazing: Value) -> Value:
        """Return the share that a facet reflects, by Schlick's approximation."""
        return mix(square_on, grazing, clamp(1 - dot(halfway, self.to_eye)) ** 5)

    def mirrored(self, pixel: Pixel) -> Vector:
        """Return the light from all round that it mirrors. A rough lobe leans towards its normal."""
        direction = mix(reflect(-self.to_eye, self.normal), self.normal, self.roughness**4)
        return pixel.radiance(normalize(direction), self.roughness)

    def diffuse(self, light: LightAtPoint) -> Value:
        """Return what falls on it from a light."""
        return light.radiance * maximum(dot(self.normal, light.direction), 0.0)

    def glint(self, light: LightAtPoint, square_on: Value, grazing: Value) -> Value:
        """Return what it reflects of a light."""
        halfway, lit = normalize(light.direction + self.to_eye), maximum(dot(self.normal, light.direction), 0.0)
        spread = self.roughness**4
        distribution = maximum(1 - dot(self.normal, halfway) ** 2 * (1 - spread), spread)
        share = 0.5 * spread * lit / (distribution * distribution * self.masking(lit))
        return light.radiance * share * self.fresnel(halfway, square_on, grazing)


def _pixel_lobe(pixel: Pixel, normal: Vector, roughness: Value) -> Lobe:
    """A pixel sees all the normals that a curved surface has within it, which is roughness too."""
    return Lobe(normal, pixel.to_eye, clamp(maximum(roughness, sqrt(0.5 * pixel.curvature)), SMOOTHEST))


class Coat:
    """Clear lacquer, which lets the share `through` pass."""

    def __init__(self, point: Point, lobe_of: LobeMaker) -> None:
        self.amount = point.material.clearcoat * point.map("clearcoat").r
        roughness = point.material.clearcoat_roughness * point.map("clearcoat_roughness").g
        self.lobe = lobe_of(point.mapped_normal("clearcoat_normal"), roughness)
        self.reflected = self.lobe.reflected(COAT_REFLECTANCE, 1.0)
        self.through = 1 - self.amount * self.reflected


def _clearcoat(pixel: Pixel, _: Lobe, occlusion: Value) -> tuple[Vector, Value]:
    coat = Coat(pixel, partial(_pixel_lobe, pixel))
    light = coat.lobe.mirrored(pixel) * (coat.reflected * occlusion)
    light += pixel.sum_lights(lambda light: coat.lobe.glint(light, COAT_REFLECTANCE, 1.0))
    return light * coat.amount, coat.through


class Sheen:
    """Fibres that stand up: Estevez and Kulla's distribution, with Neubelt and Pettineo's masking."""

    def __init__(self, point: Point, base: Lobe) -> None:
        self._base, self.color = base, point.material.sheen * linear(point.map("sheen"))
        self._roughness = maximum(point.material.sheen_roughness * point.map("sheen_roughness").a, 0.07)
        self.reflected = exp(-0.3 - base.facing * (1.3 + 0.2 / self._roughness**2))  # a rough fit to its integral
        self.through = 1 - maximum(*self.color) * self.reflected

    def glow(self, direction: Vector) -> Value:
        """Return what white fibres reflect of a light that comes from a direction."""
        base, exponent = self._base, 0.5 / self._roughness**2
        halfway, lit = normalize(direction + base.to_eye), maximum(dot(base.normal, direction), 0.0)
        distribution = (1 + exponent) * (1 - dot(base.normal, halfway) ** 2) ** exponent
        return distribution * lit / (4 * (lit + base.facing - lit * base.facing))


def _sheen(pixel: Pixel, base: Lobe, occlusion: Value) -> tuple[Vector, Value]:
    sheen = Sheen(pixel, base)
    light = pixel.irradiance(base.normal) * (sheen.reflected * occlusion)
    light += pixel.sum_lights(lambda light: light.radiance * sheen.glow(light.direction))
    return sheen.color * light, sheen.through


def _refracted(pixel: Pixel, base: Lobe, tint: Vector) -> tuple[Vector, Value, Vector]:
    """Return the light from behind, its alpha, and the tint after Beer's law. Snell's law bends the view on entry."""
    material, ratio = pixel.material, 1 / pixel.material.ior
    path = material.thickness * pixel.map("thickness").g * pixel.scale
    inward = base.normal * (ratio * base.facing - sqrt(1 - ratio**2 * (1 - base.facing**2))) - pixel.to_eye * ratio
    blur = blur_of_glass(pixel, material.roughness * pixel.map("metallic_roughness").g)
    return *pixel.behind(inward * path, blur), tint * exp(-material.absorption * path)
