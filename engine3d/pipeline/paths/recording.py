"""What a film records besides light, and the variances that come of it.

A sample's light is `glow` + `albedo` × *lighting*. Only the lighting is very noisy, and it alone is smooth across a
texture. The rest, with the coverage, is summed up in one number, the sample's *look*.
"""

from types import SimpleNamespace

from engine3d.jit.functions import clamp, dot, maximum, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector, as_vector

UNKNOWN = 1e20
"""The variance of one sample."""
BRIGHTEST = 1e6
"""Of the light that the filter works with, after the exposure."""
_LEAST_ALBEDO = 0.004
_UNEVEN = 0.5, 0.35, 0.15  # weights by which few colours look alike


def squares_of(sample: Struct, light: Vector, exposure: Lanes) -> dict[str, Lanes]:
    """Return a sample's squares. That of the lighting is weighted by the albedo, as its mean is."""
    triples = {name: getattr(sample, name).vector() for name in ("albedo", "glow")}
    own = SimpleNamespace(light=light, covered=sample.covered, **triples)
    lighting, weight = lighting_of(own, exposure), dot(albedo_of(own), 1 / 3)
    return {"squared_lighting": dot(lighting, lighting) * weight, "squared_look": _look(own, exposure) ** 2}


def lighting_of(means: SimpleNamespace, exposure: Lanes) -> Vector:
    """Return the light without the glow and the albedo, after the exposure."""
    return as_vector(clamp((means.light - means.glow) * exposure / albedo_of(means), -BRIGHTEST, BRIGHTEST))


def albedo_of(means: SimpleNamespace) -> Vector:
    """Return an albedo that light can be divided by."""
    return as_vector(maximum(means.albedo, 0.0) + maximum(means.covered, 1e-3) * _LEAST_ALBEDO)


def variance_of_lighting(means: SimpleNamespace, exposure: Lanes, samples: Lanes) -> Lanes:
    """Return that of a pixel's mean, summed over three colours, as if its samples were independent."""
    lighting, count = lighting_of(means, exposure), means.covered * samples
    spread = means.squared_lighting / dot(albedo_of(means), 1 / 3) - dot(lighting, lighting)
    return lanes(where(count > 1.5, clamp(spread / (count - 1), 0.0, UNKNOWN), UNKNOWN))


def variance_of_look(means: SimpleNamespace, exposure: Lanes, samples: Lanes) -> Lanes:
    """Return about that of a pixel's mean, which falls faster for the strata. It is never 0: few samples say little."""
    spread = clamp(means.squared_look - _look(means, exposure) ** 2, 1e-12)
    return lanes(2 * spread / samples**1.5 + 0.05 / (samples * samples) ** 2)


def _look(means: SimpleNamespace, exposure: Lanes) -> Lanes:
    glow = clamp(dot(means.glow, _UNEVEN) * exposure, -BRIGHTEST, BRIGHTEST)
    return lanes(dot(means.albedo, _UNEVEN) + glow + 0.5 * means.covered)
