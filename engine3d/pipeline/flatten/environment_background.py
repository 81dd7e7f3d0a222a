"""An environment as a picture's background."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from engine3d.jit.instances import Instance, table
from engine3d.maths.arrays import Floats, Ints
from engine3d.maths.equirectangular import resized, texel_directions
from engine3d.maths.transforms import plane_turn
from engine3d.pipeline.flatten.environment import panorama_fields
from engine3d.pipeline.flatten.prefilter import Pyramid
from engine3d.pipeline.flatten.studio import studio_light
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout.environment import BACKGROUND_JOB, BACKGROUND_LAYER, LEVEL_ROUGHNESS, NORMAL_LENS
from engine3d.scene.environment import Environment
from engine3d.scene.panorama import Panorama
from engine3d.scene.projection import Projection

_LEAST_BLUR = LEVEL_ROUGHNESS[1]  # that is prefiltered. Less is a mix of this and none
_FOR_A_LAYER = 0.03  # microseconds for each pixel


class _Layer(NamedTuple):
    pixels: Floats
    weight: float
    is_sharp: bool


def environment_image(environment: Environment, lens: Projection, tone: dict[str, Any]) -> Ints:
    """Return (h, w) packed display colours, whose alpha is 0. `tone` holds the fields of a `TONE`.

    Parallel rays would all see one point of the panorama, so an orthographic view shows it through a normal lens.
    """
    (width, height), focal, centre = lens.size, lens.focal, lens.centre
    if lens.orthographic:
        focal, centre = (NORMAL_LENS * max(width, height),) * 2, (width / 2, height / 2)
    axes = np.array(lens.axes)
    right, down, forward = np.column_stack([axes[:, :2] @ plane_turn(environment.rotation % 360), axes[:, 2]])
    right, down = right / focal[0], down / focal[1]
    layers = [
        Instance(
            BACKGROUND_LAYER, panorama=panorama_fields(pixels), weight=weight * environment.intensity, is_sharp=sharp
        )
        for pixels, weight, sharp in _layers(environment, pixel_angle=1 / min(map(abs, focal)))
        if weight
    ]
    image, first_ray = (
        np.empty((height, width), np.int32),
        forward + right * (0.5 - centre[0]) + down * (0.5 - centre[1]),
    )
    job = Instance(BACKGROUND_JOB, layers=table(BACKGROUND_LAYER, layers), tone=tone, pixels=image, width=width)
    job.fill(first_ray=first_ray, step_right=right, step_down=down)
    job.hold(layers)
    run_tasks("environment background", job, height, image.size * len(layers) * _FOR_A_LAYER)
    return image


def pixels_of(environment: Environment) -> Floats:
    """Return the one panorama that is nearest to how an environment looks, with its blur."""
    return max(_layers(environment, pixel_angle=1e-9), key=lambda layer: layer.weight).pixels


def _layers(environment: Environment, pixel_angle: float) -> list[_Layer]:
    panorama, blur = environment.panorama, environment.blur
    if panorama is None:
        return [_Layer(_studio(blur), 1, False)]
    blurred_share, layers = min(blur / _LEAST_BLUR, 1) ** 2, []
    if blurred_share > 0:
        layers.append(_Layer(_blurred(panorama, max(blur, _LEAST_BLUR)), blurred_share, False))
    if blurred_share < 1:  # between the two mip levels whose texels are nearest to a pixel in size
        level, share = divmod(min(max(math.log2(pixel_angle * panorama.size[1] / math.pi), 0), 30), 1)
        for each, weight in ((int(level), 1 - share), (int(level) + 1, share)):
            if weight:
                layers.append(_Layer(_mip_level(panorama, each), weight * (1 - blurred_share), True))
    return layers


@lru_cache(maxsize=2)
def _studio(blur: float) -> Floats:
    width = 512 if blur < 0.3 else 128
    return np.stack([studio_light(texel_directions(width, width // 2), blur)] * 3, axis=-1, dtype=np.float32)


def _blurred(panorama: Panorama, blur: float) -> Floats:
    """Only the last one is kept, as a film may change the blur on every frame."""
    pixels: Floats
    known_blur, pixels = panorama.cache.get("blurred", (None, None))
    if known_blur != blur:
        pixels = Pyramid(panorama.pixels).prefiltered(blur)
        panorama.cache["blurred"] = blur, pixels
    return pixels


def _mip_level(panorama: Panorama, level: int) -> Floats:
    if level == 0:
        return panorama.pixels
    if ("mip level", level) not in panorama.cache:
        width, height = (max(side >> level, 1) for side in panorama.size)
        panorama.cache["mip level", level] = resized(panorama.pixels, width, height)
    pixels: Floats = panorama.cache["mip level", level]
    return pixels
