"""Environments laid out for lighting: see `layout.environment`."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from engine3d.jit.instances import Instance
from engine3d.maths.arrays import Floats
from engine3d.maths.equirectangular import resized
from engine3d.pipeline import threads
from engine3d.pipeline.flatten.prefilter import Pyramid
from engine3d.pipeline.flatten.studio import studio_light
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout.environment import LEVEL, LEVEL_ROUGHNESS, OCTAHEDRAL_JOB
from engine3d.scene.environment import Environment
from engine3d.scene.panorama import Panorama

_SMALLEST, _LARGEST = 64, 1024  # cells along a map
_STUDIO_SIZES = (192, 128, 96, 96, 64, 48, 48, 32, 32, 32, 32, 32, 32)
_MOST_THREADS = 4  # the sharpest levels are most of the work
_FOR_A_TAP = 0.015  # microseconds


def environment_fields(environment: Environment) -> dict[str, Any]:
    """Return the fields of an `ENVIRONMENT`. A panorama is prefiltered once, and that lives as long as it does."""
    angle = math.radians(environment.rotation % 360)
    maps = _studio_maps() if environment.panorama is None else _panorama_maps(environment.panorama)
    return maps | {"cosine": math.cos(angle), "sine": math.sin(angle), "intensity": environment.intensity}


def panorama_fields(pixels: Floats) -> dict[str, Any]:
    """Return the fields of a `PANORAMA`."""
    return {"texels": pixels, "width": pixels.shape[1], "height": len(pixels)}


def _blank_maps(sizes: Sequence[int]) -> tuple[dict[str, Any], list[Floats]]:
    """Return the fields that refer to levels of some sizes, and each level's part of the texels."""
    sides = np.add(sizes, 1)
    ends = np.cumsum(3 * sides**2)
    levels, texels = np.zeros(len(sizes), LEVEL), np.zeros(ends[-1] + 1, np.float32)
    levels["sizes"] = np.column_stack([sizes, sizes, np.roll(sizes, -1), np.roll(sizes, -1)])
    levels["start"], levels["stride"] = ends - 3 * sides**2, 3 * sides
    return {"texels": texels, "levels": levels}, np.split(texels, ends)[:-1]


@cache
def _studio_maps() -> dict[str, Any]:
    fields, levels = _blank_maps(_STUDIO_SIZES)
    for level, size, roughness in zip(levels, _STUDIO_SIZES, (0, *LEVEL_ROUGHNESS[1:]), strict=True):
        level[0::3] = level[1::3] = level[2::3] = studio_light(_map_directions(size), roughness).ravel()
    return fields


def _map_directions(size: int) -> Floats:
    u = np.linspace(-1, 1, size + 1, dtype=np.float32)
    z = 1 - abs(u) - abs(v := u[:, None])
    x, y = (part - np.copysign(np.maximum(-z, 0), part) for part in (u, v))
    directions: Floats = np.stack([x, y, z]) / np.sqrt(x * x + y * y + z * z)
    return directions


def _panorama_maps(panorama: Panorama) -> dict[str, Any]:
    if "maps" not in panorama.cache:
        panorama.cache.setdefault("maps", _prefiltered_maps(panorama.pixels))
    maps: dict[str, Any] = panorama.cache["maps"]
    return maps


def _prefiltered_maps(pixels: Floats) -> dict[str, Any]:
    mirror = resized(pixels, min(pixels.shape[1], 2 * _LARGEST), min(len(pixels), _LARGEST))
    sources = [mirror, *_on_all_threads(Pyramid(mirror).prefiltered, LEVEL_ROUGHNESS[1:])]
    sizes = [max(3 * len(source) // 2, _SMALLEST) for source in sources]
    sizes[0] = min(max(2 * max(mirror.shape[:2]), 2 * _SMALLEST), _LARGEST)
    fields, levels = _blank_maps(sizes)
    for source, level, size in zip(sources, levels, sizes, strict=True):
        taps = math.ceil(2.5 * len(source) / size) if source is mirror else 1
        job = Instance(OCTAHEDRAL_JOB, source=panorama_fields(source), texels=level, size=size, taps=taps)
        run_tasks("octahedral map", job, size + 1, (size * taps) ** 2 * _FOR_A_TAP)
    return fields


def _on_all_threads(prefilter: Callable[[float], Floats], roughnesses: Sequence[float]) -> list[Floats]:
    """numpy lets go of the interpreter's lock for most of the work."""
    waiting, done = list(roughnesses), {}
    unclaimed = iter(waiting)  # each is taken once, whichever thread asks

    def work() -> None:
        for roughness in unclaimed:
            done[roughness] = prefilter(roughness)

    threads.share(work, _MOST_THREADS, cancel=waiting.clear)
    return [done[roughness] for roughness in roughnesses]
