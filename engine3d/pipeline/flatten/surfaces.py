"""Materials laid out for shading."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from engine3d.errors import ModeError
from engine3d.jit.memory import address_of
from engine3d.modes.registry import Mode
from engine3d.pipeline.flatten.mipmaps import mipmaps_of
from engine3d.pipeline.layout import FACES
from engine3d.scene.material import Material
from engine3d.scene.texture import Texture

_NO_TEXTURE = ((0, 0), 0, 0, 0, 0, 0)
_FAINTEST_HIGHLIGHT = 1 / 4096


class Variant(NamedTuple):
    """All that a shading program is specialised for. Everything else about a material is data."""

    mode: Mode
    primitive: int
    textured: bool
    point_colors: bool
    see_through: bool
    cut_out: bool


@dataclass(frozen=True)
class Surface:
    """A material's values as one mode draws them. Equal surfaces are shaded together."""

    variant: Variant
    two_sided: bool
    color: tuple[float, ...]
    specular: tuple[float, ...]
    emissive: tuple[float, ...]
    shininess: float
    opacity: float
    reflectivity: float
    line_width: float
    params: tuple[float, ...]
    texture: Texture | None
    environment: Texture | None

    def fields(self, program: int, blends: bool, mirrors: bool, alive: list[object]) -> tuple[Any, ...]:
        """Return the `SURFACE` struct, and add the arrays that it refers to to `alive`."""
        textures = self.texture, (self.environment or self.texture or studio()) if mirrors else None
        levels = [texture and mipmaps_of(texture) for texture in textures]
        params = np.array(self.params, np.float32)
        alive += [params, levels]
        brightest = max(self.specular)
        least_gloss = (_FAINTEST_HIGHLIGHT / brightest) ** (2 / max(self.shininess, 1)) if brightest > 1e-6 else 2
        return (
            *(program, self.variant.primitive, blends, self.two_sided, self.color, self.specular, self.emissive),
            *(self.shininess, least_gloss if self.shininess >= 1 else -1, self.opacity, self.reflectivity),
            *(self.line_width, *(each.fields if each else _NO_TEXTURE for each in levels), address_of(params)),
        )

    def rank(self) -> tuple[Any, ...]:
        """Return a key that orders surfaces by what they look like, not by when they were added."""
        sample = (
            b"" if self.texture is None else self.texture.pixels.reshape(-1)[:: 1 + self.texture.pixels.size // 999]
        )
        return (
            self.opacity,
            self.color,
            self.emissive,
            self.specular,
            self.variant.mode.name,
            self.params,
            bytes(sample),
        )


def surface_of(material: Material, mode: Mode, primitive: int, point_colors: bool, see_through: bool) -> Surface:
    """Return the surface that a mode makes of a material."""
    texture = material.texture
    cut_out = texture is not None and texture.has_alpha
    return Surface(
        Variant(mode, primitive, texture is not None, point_colors, see_through or material.opacity < 1, cut_out),
        material.two_sided or primitive != FACES,
        material.color,
        tuple(min(material.specular, 1e30) * part for part in material.specular_color),
        material.emissive,
        min(material.shininess, 1e30),
        material.opacity,
        material.reflectivity,
        material.line_width,
        _params(material, mode),
        texture,
        material.environment,
    )


def _params(material: Material, mode: Mode) -> tuple[float, ...]:
    numbers: list[float] = []
    for name, default in mode.params.items():
        given = material.params.get(name, default)
        if len(given) > len(default):
            raise ModeError(f"shading mode {mode.name!r} takes one number for {name!r}, not {given}")
        numbers += given * (len(default) // len(given))
    return tuple(numbers)


@cache
def studio() -> Texture:
    """Return the built-in environment: a panorama of a sky over a warm floor, with a few bright windows."""
    height, turn = np.meshgrid(np.linspace(90, -90, 256), np.linspace(-180, 180, 512, endpoint=False), indexing="ij")
    heights = [-90, -25, -1.5, 1.5, 20, 90]
    shades = [
        (0.16, 0.13, 0.11),
        (0.42, 0.33, 0.24),
        (0.2, 0.16, 0.13),
        (0.98, 0.95, 0.9),
        (0.55, 0.72, 0.95),
        (0.15, 0.3, 0.65),
    ]
    image = np.stack([np.interp(height, heights, part) for part in zip(*shades, strict=True)], axis=-1)
    windows = np.clip(8 * np.minimum(np.cos(np.radians(3 * turn + 60)) - 0.6, 1 - np.abs(height - 42) / 14), 0, 1)
    return Texture(image + (1 - image) * windows[..., None], name="studio")
