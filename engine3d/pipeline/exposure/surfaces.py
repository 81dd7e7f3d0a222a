"""What the draws' surfaces are to paths: their flags, their priorities, their kernels and their media."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Floats, Ints
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.layout import rays
from engine3d.pipeline.layout.exposure import MEDIUM, SHADER
from engine3d.pipeline.layout.rays import FRONT
from engine3d.pipeline.layout.scene import NEEDS
from engine3d.scene.material import MAPS


def flags_of(draws: NDArray[Any], surfaces: NDArray[Any]) -> Ints:
    """Return those of each draw's `INSTANCE`."""

    def has_map(*names: str) -> NDArray[Any]:
        return np.asarray(surfaces["map_bits"] & sum(1 << MAPS.index(name) for name in names) != 0)

    physical, casts = surfaces["physical"], draws["coverage"] > 0
    is_glass = (physical["transmission"] > 0) & (physical["unlit"] == 0)
    has_alpha = (surfaces["opacity"] < 1) | (surfaces["texture_alpha"] != 0) | (surfaces["alpha_program"] != 0)
    has_images = (surfaces["texture"]["levels"]["length"] > 0) | (surfaces["map_bits"] != 0)
    conditions = {
        rays.SEEN: True,
        rays.STOPS_BOUNCES: casts | physical["emissive"].any(axis=1),
        rays.STOPS_LIGHT: casts,
        rays.ONE_SIDED: surfaces["two_sided"] == 0,
        rays.HAS_ALPHA: has_alpha,
        rays.IS_GLASS: is_glass,
        rays.IS_MEDIUM: is_glass & (physical["thickness"] > 0),
        rays.FACETED: draws["needs"] & NEEDS["facets"] != 0,
        rays.PAINTED: has_images | (surfaces["point_colors"] != 0) | (surfaces["alpha_program"] != 0),
        rays.TILTED: has_map("normal", "clearcoat_normal"),
        rays.GLOW_VARIES: has_alpha | has_map("emissive"),
        rays.IS_FLAT: (draws["half_size"] == 0).any(axis=1),
    }
    return np.asarray(sum(flag * holds for flag, holds in conditions.items()))


def priorities_of(draws: NDArray[Any], flags: Ints, sizes: Floats) -> Ints:
    """Rank coincident faces by the rasteriser's rules, but for glass.

    What is opaque beats it, so that no light gets past; and a medium beats a pane, so that no path misses its way out.
    """
    kinds = np.select([flags & rays.HAS_ALPHA != 0, flags & rays.IS_GLASS == 0, flags & rays.IS_MEDIUM != 0], [3, 2, 1])
    steps = np.floor(8 * np.log2(np.maximum(sizes, 1e-300) * 1.0471))  # so that sizes which are nearly equal tie
    places = np.lexsort((np.arange(len(draws)), -steps)).argsort()
    priorities: Ints = (4 * draws["rank"].astype(np.int64) + kinds) * (2 * FRONT) + places
    return priorities


def shaders_of(addresses: Ints, surfaces: NDArray[Any]) -> NDArray[Any]:
    """Return a `SHADER` for each key."""
    physical, shaders = surfaces["physical"], np.zeros(len(surfaces) + 1, SHADER)
    conditions = {
        "unlit": physical["unlit"] != 0,
        "layered": (physical["clearcoat"] > 0) | physical["sheen"].any(axis=1) | (physical["transmission"] > 0),
        "glossy": (physical["reflectance"] > 0) | (physical["metallic"] > 0),
    }
    finishes = np.select([*conditions.values()], [*conditions], "matte")
    shaders["surface"][1:], shaders["stage"][1:] = addresses, [kernel(f"path {each}") for each in finishes.tolist()]
    return shaders


def media_of(surfaces: NDArray[Any]) -> NDArray[Any]:
    """Return a `MEDIUM` for each key."""
    media = np.zeros(len(surfaces) + 1, MEDIUM)
    media["absorption"][1:], media["ior"] = surfaces["physical"]["absorption"], [1, *surfaces["physical"]["ior"]]
    return media
