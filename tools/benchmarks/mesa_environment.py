"""A panorama prepared for `pbr.frag`: a mipmapped octahedral map for reflections, and harmonics for diffuse light."""

import moderngl
import numpy as np

from engine3d.maths.equirectangular import resized, texel_directions
from engine3d.pipeline.flatten.prefilter import Pyramid
from engine3d.pipeline.layout.environment import MIRROR_ROOT

_SIZES = (1024, 512, 256, 128, 64, 32, 16)


def _octahedral(panorama: np.ndarray, size: int) -> np.ndarray:
    u, v = np.meshgrid(*[(np.arange(size) + 0.5) * (2 / size) - 1] * 2)
    z = 1 - abs(u) - abs(v)
    x, y = (part - np.copysign(np.maximum(-z, 0), part) for part in (u, v))
    rows = np.arctan2(np.hypot(x, y), z) * (1024 / np.pi)
    columns = (np.arctan2(x, y) + np.pi) * (1024 / np.pi)
    return np.asarray(resized(panorama, 2048, 1024)[rows.astype(int), columns.astype(int) % 2048])


def _harmonics(irradiance: np.ndarray) -> np.ndarray:
    """Fit the nine terms of the second order, weighting each texel by its solid angle."""
    x, y, z = texel_directions(*irradiance.shape[1::-1]).reshape(3, -1)
    terms, weights = np.stack([x**0, x, x * x, x * y, y, y * y, y * z, z, z * x], 1), np.hypot(x, y)[:, None] ** 0.5
    return np.asarray(np.linalg.lstsq(terms * weights, irradiance.reshape(-1, 3) * weights)[0])


def prepared(gl: moderngl.Context, panorama: np.ndarray) -> tuple[moderngl.Texture, str]:
    """Return the map, and the GLSL constants that go with it. It holds square roots, so that bytes are enough."""
    pyramid, brightest = Pyramid(panorama), float(panorama.max())
    levels = [panorama, *(pyramid.prefiltered(root**2) for root in np.linspace(MIRROR_ROOT, 1, len(_SIZES))[1:])]
    texture = gl.texture((_SIZES[0], _SIZES[0]), 4)
    texture.build_mipmaps(max_level=len(_SIZES) - 1)
    texture.repeat_x = texture.repeat_y = False
    for level, (light, size) in enumerate(zip(levels, _SIZES, strict=True)):
        roots = np.sqrt(np.minimum(_octahedral(light, size) / brightest, 1))
        texture.write(np.rint(255 * np.dstack([roots, np.ones((size, size))])).astype("u1"), level=level)
    harmonics = ", ".join(f"vec3({red}, {green}, {blue})" for red, green, blue in _harmonics(levels[-1]))
    return texture, (
        f"const float BRIGHTEST = {brightest}, MIRROR_ROOT = {MIRROR_ROOT};\n"
        f"const float LEVELS_PER_ROOT = {(len(_SIZES) - 1) / (1 - MIRROR_ROOT)};\n"
        f"const vec3 HARMONICS[9] = vec3[]({harmonics});\n"
    )
