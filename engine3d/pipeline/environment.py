"""Reading an `ENVIRONMENT`: image-based lighting by the split-sum approximation."""

from engine3d.jit.control import Variable, when
from engine3d.jit.functions import clamp, fract, maximum, mix, sqrt
from engine3d.jit.lane_loops import lane_by_lane
from engine3d.jit.lanes import FLOAT, INT, Lanes, from_lanes, intrinsic, lanes
from engine3d.jit.memory import Span, Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.environment import LAST_LEVEL, MIRROR_ROOT

_BELOW_ONE = 1 - 2**-20


def radiance(environment: Struct, direction: Vector, roughness: Lanes) -> Vector:
    """Return the light along a unit direction, prefiltered by the GGX lobe of a surface that is seen head-on."""
    root = sqrt(maximum(lanes(roughness, FLOAT), 0.0))
    level = clamp((root - MIRROR_ROOT) * (LAST_LEVEL / (1 - MIRROR_ROOT)), 0.0, LAST_LEVEL * _BELOW_ONE)

    def trilinear(u: Lanes, v: Lanes, index: Lanes, share: Lanes) -> Lanes:
        finer, coarser = (environment.levels[index.as_index() + step] for step in (0, 1))
        places = from_lanes([u, v, u, v]) * finer.sizes.load(0)
        light = Variable(_bilinear(environment.texels, finer, places, 0))
        with when(share > 0):  # spares a mirror half of its cache misses
            light.value = mix(light.value, _bilinear(environment.texels, coarser, places, 2), share)
        return lanes(light.value)

    light = lane_by_lane(trilinear, *_place_in_map(environment, direction), level.to(INT), fract(level))
    return light * lanes(environment.intensity)


def irradiance(environment: Struct, normal: Vector) -> Vector:
    """Return the cosine-weighted mean of the light round a unit normal. That is the GGX lobe at roughness 1."""
    roughest = environment.levels[LAST_LEVEL]

    def bilinear(u: Lanes, v: Lanes) -> Lanes:
        return _bilinear(environment.texels, roughest, from_lanes([u, v, u, v]) * roughest.sizes.load(0), 0)

    return lane_by_lane(bilinear, *_place_in_map(environment, normal)) * lanes(environment.intensity)


def _place_in_map(environment: Struct, direction: Vector) -> list[Lanes]:
    """Project onto the octahedron, and fold its lower half out to the corners. Even NaN lands within the map."""
    x, y, z = (lanes(part, FLOAT).spread() for part in direction)
    x, y = x * environment.cosine + y * environment.sine, y * environment.cosine - x * environment.sine
    scale, fold = 0.5 / (abs(x) + abs(y) + abs(z)), maximum(-z, 0.0)
    return [clamp((part + intrinsic("copysign", fold, part)) * scale + 0.5, 0.0, _BELOW_ONE) for part in (x, y)]


def _bilinear(texels: Span, level: Struct, places: Lanes, first_lane: int) -> Lanes:
    """Two lanes of `places` hold the column and the row."""
    cells, shares = places.to(INT), fract(places)
    start = level.start + cells.lane(first_lane + 1).as_index() * level.stride + cells.lane(first_lane).as_index() * 3
    rows = (texels.after(start + skip) for skip in (0, level.stride))
    return lanes(
        mix(*(mix(row.load(0), row.load(3), shares.lane(first_lane)) for row in rows), shares.lane(first_lane + 1))
    )
