"""The effects' formulas in float64, in their own frame: x right, y up, z along the tunnel."""

import numpy as np

from engine3d import Texture
from support.rays import pixel_rays

_COLUMNS, _ROWS = np.meshgrid(np.arange(256), np.arange(256)[::-1])
ADDRESSES = Texture(np.dstack([_COLUMNS, _ROWS, 255 + 0 * _ROWS]), filter="nearest")
"""Each texel's red is its u, and its green its v."""


def field(effect, points):
    """Return a function of (..., 3) points that is negative inside the effect and positive outside."""
    x, y, z = np.moveaxis(points, -1, 0)
    radius, ring = effect.radius, effect.ring_radius
    swell = 1 + effect.ripple * np.sin(2 * np.pi * z / effect.ripple_length)
    fields = {
        "tunnel": lambda: (x**2 + y**2) / radius**2 - swell**2,
        "sphere": lambda: (x**2 + y**2 + z**2) / radius**2 - 1,
        "planes": lambda: y**2 / effect.height**2 - 1,
        "torus": lambda: ((np.hypot(x - ring, z) - ring) ** 2 + y**2) / radius**2 - 1,
    }
    other = effect.blend_shape or effect.shape
    return fields[effect.shape]() * (1 - effect.blend) + fields[other]() * effect.blend


def texture_position(effect, shape, points):
    """Return (..., 2) u and v, in texels of a 256 × 256 texture."""
    x, y, z = np.moveaxis(points, -1, 0)
    ring = effect.ring_radius
    pairs = round(2 * np.pi * ring / 512)
    formulas = {
        "tunnel": lambda: (256 * np.arctan2(x, y) / np.pi, z),
        "sphere": lambda: (128 * np.arcsin(y / np.sqrt(x**2 + y**2 + z**2)) + 128, 256 * np.arctan2(z, x) / np.pi),
        "planes": lambda: (x, z),
        "torus": lambda: (
            256 * np.arctan2(ring - np.hypot(x - ring, z), y) / np.pi,
            256 * pairs * np.arctan2(z, ring - x) / np.pi,
        ),
    }
    return np.stack(formulas[shape](), axis=-1)


def cast(effect, camera, reach=8000.0, steps=800):
    """Return each pixel's depth and hit, by small steps along its ray and then by halving. NaN: none within `reach`."""
    matrix = effect.world_from_effect()
    starts, directions = pixel_rays(camera)
    inverse = np.linalg.inv(matrix[:3, :3]).T
    starts, directions = (starts - matrix[:3, 3]) @ inverse, directions @ inverse

    def outside(depth):
        return field(effect, starts + directions * depth[..., None]) > 0

    depths = np.linspace(camera.near or 0, reach * effect.scale, steps)
    sides = outside(depths[:, None, None])
    first = (sides != sides[0]).argmax(axis=0)
    low, high = depths[first - 1], depths[first]
    for _ in range(40):
        crossed = outside(middle := (low + high) / 2) != sides[0]
        low, high = np.where(crossed, low, middle), np.where(crossed, middle, high)
    depth = np.where(first > 0, low, np.nan)
    return depth, starts + directions * depth[..., None]


def apart(first, second):
    """Return how many texels apart two positions on the wrapping texture are, along u and along v."""
    return np.abs((np.subtract(first, second, dtype=float) + 128) % 256 - 128)
