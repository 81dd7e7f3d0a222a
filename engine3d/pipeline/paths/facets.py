"""Drawing the normals of a GGX lobe's facets, and how likely each is."""

import math

from engine3d.jit.functions import clamp, cross, dot, maximum, mix, normalize, sqrt, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.vectors import Vector
from engine3d.modes.pbr import Lobe
from engine3d.pipeline.paths.sampler import around, on_circle


def visible_facet(lobe: Lobe, u: Lanes, v: Lanes) -> Vector:
    """Draw a facet's normal by how much of it the eye sees: Dupuy and Benyoub's spherical caps."""
    normal, alpha = lobe.normal, lobe.roughness**2
    rise = lobe.facing / (length := sqrt(mix(lobe.facing**2, 1.0, alpha * alpha)))
    height = (1 - u) * (1 + rise) - rise
    across = around(normal, *on_circle(sqrt(clamp(1 - height * height)), v))
    across += (lobe.to_eye - normal * lobe.facing) * (alpha / length)
    return normalize(across * alpha + normal * maximum(height + rise, 1e-6))


def masking_to_eye(lobe: Lobe) -> Lanes:
    """Return 2 × `facing`, over the share of the facets that the eye sees."""
    return lanes(lobe.facing + sqrt(mix(lobe.facing**2, 1.0, lobe.roughness**4)))


def mirror_density(lobe: Lobe, facet: Vector) -> Lanes:
    """Return how likely the reflection off a facet is drawn. The sine keeps the digits that the cosine loses."""
    alpha, sine, cosine = lobe.roughness**2, cross(lobe.normal, facet), dot(lobe.normal, facet)
    root = alpha / (dot(sine, sine) + (alpha * cosine) ** 2)
    return lanes(where(cosine > 0, root * root / (math.tau * masking_to_eye(lobe)), 0.0))


def at_least(lobe: Lobe, roughness: Lanes) -> Lobe:
    """Return a lobe that is at least so rough."""
    return Lobe(lobe.normal, lobe.to_eye, maximum(lobe.roughness, roughness))
