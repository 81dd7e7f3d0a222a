"""Materials laid out for shading."""

import difflib
import warnings
import zlib
from functools import cache, cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from engine3d.errors import ModeError
from engine3d.jit.instances import Instance
from engine3d.modes.registry import Mode, modes
from engine3d.pipeline.flatten.mipmaps import mipmaps_of
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.layout import BLENDED, CUT_OUT, DOTS, FACES, LINES, OPAQUE, SEGMENTS
from engine3d.pipeline.layout.scene import MAPS, SURFACE
from engine3d.pipeline.shade.program import program_for
from engine3d.scene.material import Material
from engine3d.scene.texture import Texture

NEEDS = {"transparency": 1, "frame": 2, "closeness": 4, "samples": 8}
_PRIMITIVES = {"faces": FACES, "edges": SEGMENTS, "points": DOTS}
_FAINTEST_HIGHLIGHT = 1 / 4096


class Surface:
    """A material's values as one mode draws them, as a `SURFACE`."""

    def __init__(
        self, mode: Mode, numbers: dict[str, Any], params: tuple[float, ...], maps: dict[str, Texture]
    ) -> None:
        program = program_for(mode)
        self.reads, self._looks, self._maps = program.reads, (mode.name, numbers, params), maps
        if numbers["opacity"] < 1 or program.has_alpha:
            self.queue = BLENDED
        elif mode.draws == "faces":
            self.queue = CUT_OUT if numbers["texture_alpha"] else OPAQUE
        else:
            self.queue = BLENDED if numbers["texture_alpha"] else LINES
        see_through = self.queue in (CUT_OUT, BLENDED)
        self.needs = sum(NEEDS.get(name, 0) for name in program.reads)
        self.needs |= NEEDS["transparency"] * see_through | NEEDS["samples"] * (see_through or numbers["per_sample"])
        with np.errstate(over="ignore"):
            self.struct = Instance(
                SURFACE,
                program=program.address,
                line_kernel=0 if mode.draws == "faces" else kernel("line"),
                primitive=_PRIMITIVES[mode.draws],
                affine="affine" in program.reads,
                maps={name: mipmaps_of(texture).fields for name, texture in maps.items()},
                params=np.array(params, np.float32),
                **numbers,
            )
        self.address = self.struct.address

    @cached_property
    def fingerprint(self) -> int:
        """A checksum of all that decides what it looks like."""
        maps = {name: mipmaps_of(texture).fingerprint for name, texture in self._maps.items()}
        return zlib.crc32(repr((self._looks, maps)).encode())


_surfaces: WeakValueDictionary[tuple[Any, ...], Surface] = WeakValueDictionary()


def surface_of(material: Material, mode: Mode, point_colors: bool, half_strength: bool) -> Surface:
    """Return the surface that a mode makes of a material. Equal ones are one, so that they are shaded together."""
    program = program_for(mode)
    texture_alpha = mode.texture_alpha and material.texture is not None and material.texture.has_alpha
    specular = tuple([min(material.specular, 1e30) * part for part in material.specular_color])
    numbers = {
        "two_sided": material.two_sided or mode.draws != "faces",
        "point_colors": point_colors,
        "texture_alpha": texture_alpha,
        "per_sample": mode.per_sample
        or texture_alpha
        or (material.texture is not None and material.texture.filter == "nearest"),
        "color": material.color,
        "specular": specular,
        "emissive": material.emissive,
        "shininess": min(material.shininess, 1e30),
        "least_gloss": _least_gloss(max(specular), material.shininess),
        "opacity": 0.5 if half_strength and not program.has_alpha else material.opacity,
        "reflectivity": material.reflectivity,
        "line_width": material.line_width,
    }
    maps = {name: getattr(material, name) for name in MAPS}
    maps["environment"] = (
        (material.environment or material.texture or studio()) if "environment" in program.reads else None
    )
    params = _params(material, mode)
    key = mode, *numbers.values(), params, *maps.values()
    if (surface := _surfaces.get(key)) is None:
        surface = _surfaces[key] = Surface(mode, numbers, params, {name: each for name, each in maps.items() if each})
    return surface


def _least_gloss(brightest: float, shininess: float) -> float:
    if shininess < 1:
        return -1.0
    return float((_FAINTEST_HIGHLIGHT / brightest) ** (2 / shininess)) if brightest > 1e-6 else 2.0


def _params(material: Material, mode: Mode) -> tuple[float, ...]:
    for name in material.params.keys() - mode.params.keys():
        _warn_if_unread(material, name)
    numbers: list[float] = []
    for name, default in mode.params.items():
        given = material.params.get(name, default)
        if len(given) > len(default):
            raise ModeError(f"shading mode {mode.name!r} takes one number for {name!r}, not {given}")
        numbers += given * (len(default) // len(given))
    return tuple(numbers)


def _warn_if_unread(material: Material, name: str) -> None:
    """A parameter of another mode is fine, since one material may be drawn in several."""
    if name not in (known := {each for mode in modes().values() for each in mode.params}):
        nearest = "".join(f"; nearest: {each!r}" for each in difflib.get_close_matches(name, known, n=1))
        owner = f"material {material.name!r}" if material.name else "a material"
        warnings.warn(f"{owner} has the parameter {name!r}, which no shading mode reads{nearest}", stacklevel=1)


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
