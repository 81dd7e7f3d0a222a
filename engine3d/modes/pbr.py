"""glTF's materials, written with nothing but what any mode can use.

A GGX microfacet lobe lies over Lambert's diffuse light or, in glass, over what is behind. Sheen and a clear coat lie
over both. Light from all round comes by Karis's split sum. A light's `radiance` has π in it, so the lobes have none.
"""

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

_SMOOTHEST = 0.05  # any smoother, and a light's glint falls between the pixels
_COAT_REFLECTANCE = 0.04


def shade(pixel: Pixel) -> Vector | tuple[Vector, Value]:
    """Return a pixel's colour; for glass, with its alpha."""
    material, albedo = pixel.material, pixel.albedo
    _, roughness, metallic = pixel.map("metallic_roughness")
    metallic, roughness = metallic * material.metallic, roughness * material.roughness
    occlusion = pixel.occlusion * (1 + pixel.map_strength("occlusion") * (pixel.map("occlusion").r - 1))
    base = Lobe(pixel, pixel.mapped_normal(), roughness)

    # Fresnel: what is reflected square on and at a grazing angle. A metal has its colour there, and no other.
    strength = material.reflectance * pixel.map("reflectance").a
    tint = material.reflectance_color * linear(pixel.map("reflectance_color"))
    dielectric = minimum(tint * ((material.ior - 1) / (material.ior + 1)) ** 2, 1.0) * strength
    square_on, grazing = mix(dielectric, albedo, metallic), mix(strength, 1.0, metallic)
    beneath = albedo * ((1 - metallic) * (1 - base.reflected(maximum(*dielectric), strength)))
    # What leaves only after several bounces between the facets, after Turquin. With it, white metal loses nothing.
    once, again = base.reflected(square_on, grazing), square_on * (1 / base.energy - 1)

    irradiance = pixel.irradiance(base.normal) * occlusion
    falling, glints = pixel.sum_lights(lambda light: (base.diffuse(light), base.glint(light, square_on, grazing)))
    reflected = once * (base.mirrored(pixel) * occlusion + again * irradiance) + glints * (1 + again) + pixel.emission
    transmission = material.transmission * pixel.map("transmission").r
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


class Lobe:
    """GGX facets round a normal, with Smith's height-correlated masking."""

    def __init__(self, pixel: Pixel, normal: Vector, roughness: Value) -> None:
        # A pixel sees all the normals that a curved surface has within it, which is roughness too.
        self.roughness = clamp(maximum(roughness, sqrt(0.5 * pixel.curvature)), _SMOOTHEST)
        self.normal, self.to_eye = normal, pixel.to_eye
        self.facing = clamp(dot(normal, self.to_eye), 0.01)
        # Fits to the lobe's integrals over all light: of a white one, and of Schlick's term alone.
        x, y = self.facing, self.roughness**2
        lost = x * (0.2397 + 3.479 * y - 0.554 * x - 0.1773 * y * y) + 0.02982 * y
        self.energy = clamp(1 - y * lost / (x * (x + 3.769 * y - 2.077 * x * y) + y * (1.2 * y + 0.2806)), 0.3)
        self._edge = (
            (1 - x) ** 3 * ((1 - x) ** 2 * x + y * (0.8658 - 0.4979 * x)) / (x + y * (1.118 + 19.05 * y - 0.5802 * x))
        )

    def reflected(self, square_on: Value, grazing: Value) -> Value:
        """Return the share of an even light that leaves after one bounce."""
        return square_on * (self.energy - self._edge) + grazing * self._edge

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
        spread, seen = self.roughness**4, self.facing
        distribution = maximum(1 - dot(self.normal, halfway) ** 2 * (1 - spread), spread)
        masking = lit * sqrt(mix(seen * seen, 1.0, spread)) + seen * sqrt(mix(lit * lit, 1.0, spread))
        fresnel = mix(square_on, grazing, clamp(1 - dot(halfway, self.to_eye)) ** 5)
        return light.radiance * (0.5 * spread * lit / (distribution * distribution * masking)) * fresnel


def _clearcoat(pixel: Pixel, _: Lobe, occlusion: Value) -> tuple[Vector, Value]:
    amount = pixel.material.clearcoat * pixel.map("clearcoat").r
    roughness = pixel.material.clearcoat_roughness * pixel.map("clearcoat_roughness").g
    coat = Lobe(pixel, pixel.mapped_normal("clearcoat_normal"), roughness)
    reflected = coat.reflected(_COAT_REFLECTANCE, 1.0)
    light = coat.mirrored(pixel) * (reflected * occlusion)
    light += pixel.sum_lights(lambda light: coat.glint(light, _COAT_REFLECTANCE, 1.0))
    return light * amount, 1 - amount * reflected


def _sheen(pixel: Pixel, base: Lobe, occlusion: Value) -> tuple[Vector, Value]:
    """Fibres that stand up: Estevez and Kulla's distribution, with Neubelt and Pettineo's masking."""
    color = pixel.material.sheen * linear(pixel.map("sheen"))
    roughness = maximum(pixel.material.sheen_roughness * pixel.map("sheen_roughness").a, 0.07)

    def glow(light: LightAtPoint) -> Value:
        halfway, lit = normalize(light.direction + pixel.to_eye), maximum(dot(base.normal, light.direction), 0.0)
        distribution = (1 + 0.5 / roughness**2) * (1 - dot(base.normal, halfway) ** 2) ** (0.5 / roughness**2)
        return light.radiance * (distribution * lit / (4 * (lit + base.facing - lit * base.facing)))

    reflected = exp(-0.3 - base.facing * (1.3 + 0.2 / roughness**2))  # a rough fit to its integral
    light = pixel.irradiance(base.normal) * (reflected * occlusion) + pixel.sum_lights(glow)
    return color * light, 1 - maximum(*color) * reflected


def _refracted(pixel: Pixel, base: Lobe, tint: Vector) -> tuple[Vector, Value, Vector]:
    """Return the light from behind, its alpha, and the tint after Beer's law. Snell's law bends the view on entry."""
    material, ratio = pixel.material, 1 / pixel.material.ior
    path = material.thickness * pixel.map("thickness").g * pixel.scale
    inward = base.normal * (ratio * base.facing - sqrt(1 - ratio**2 * (1 - base.facing**2))) - pixel.to_eye * ratio
    blur = material.roughness * pixel.map("metallic_roughness").g * clamp(2 * material.ior - 2)
    return *pixel.behind(inward * path, blur), tint * exp(-material.absorption * path)
