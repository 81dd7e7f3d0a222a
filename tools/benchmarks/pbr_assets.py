"""Maps, tangents and a panorama for the benchmark scenes, as plain arrays. Row 0 of an image is its top."""

import numpy as np
import scenes

from engine3d.maths.equirectangular import texel_directions

MAP_SIZE = 1024
SUN_RADIANCE = 0.7


def material_maps(seed: int) -> dict[str, np.ndarray]:
    """Return glTF's five maps of bevelled tiles, each with its own colour and finish; a few have a lamp."""
    random, tiles = np.random.default_rng(seed), 8
    side = MAP_SIZE // tiles

    def by_tile(values: np.ndarray) -> np.ndarray:
        return values.repeat(side, axis=0).repeat(side, axis=1)

    down, across = (np.indices((MAP_SIZE, MAP_SIZE)) % side + 0.5) * (2 / side) - 1  # from -1 to 1 in each tile
    grain = np.sin(4 * np.pi * across) * np.sin(3 * np.pi * down)
    groove, ones = np.maximum(across**6, down**6), np.ones_like(grain)
    slope_down, slope_across = np.gradient(0.6 * grain - 4 * groove)
    normal = np.dstack([-slope_across, slope_down, ones])
    roughness = by_tile(random.uniform(0.25, 0.8, (tiles, tiles))) + 0.05 * grain
    lamps = by_tile(random.random((tiles, tiles)) < 0.15) * np.exp(-8 * (across**2 + down**2))
    maps = {
        "color": by_tile(random.uniform(0.4, 0.9, (tiles, tiles, 3))) + 0.05 * grain[..., None],
        "metallic_roughness": np.dstack([ones, roughness, by_tile(random.random((tiles, tiles)) < 0.4)]),
        "normal": 0.5 + 0.5 * normal / np.linalg.norm(normal, axis=2, keepdims=True),
        "occlusion": np.dstack([1 - 0.5 * groove] * 3),
        "emissive": lamps[..., None] * [1.0, 0.7, 0.3],
    }
    return {name: np.rint(255 * values).astype("u1") for name, values in maps.items()}


def panorama() -> np.ndarray:
    """Return 1024 x 512 texels of linear light: a sky over brown ground, with three bright lamps."""
    directions = texel_directions(1024, 512).transpose(1, 2, 0)
    sky = 0.5 + 0.5 * np.tanh(12 * directions[..., 2:])
    light = sky * [0.35, 0.45, 0.65] + (1 - sky) * [0.25, 0.2, 0.15]
    for towards, color in (((0.6, 0, 0.8), (6, 5, 4)), ((-0.8, -0.48, 0.36), (2, 3, 4)), ((0, 1, 0), (3, 2, 1))):
        light += np.exp(40 * (directions @ towards - 1))[..., None] * color
    return np.asarray(light, "f4")


def tangents(part: scenes.Part) -> np.ndarray:
    """Return glTF's tangents. On every `scenes.surface`, v runs along normal × tangent."""
    sides, steps = (values[part.faces[:, 1:]] - values[part.faces[:, :1]] for values in (part.points, part.uvs))
    along = np.zeros_like(part.points)
    np.add.at(along, part.faces, (sides[:, 0] * steps[:, 1, 1:] - sides[:, 1] * steps[:, 0, 1:])[:, None])
    along -= part.normals * (along * part.normals).sum(axis=1, keepdims=True)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    return np.column_stack([along, np.ones(len(along))]).astype("f4")
