"""Materials laid out for shading."""

import difflib
import warnings
import zlib
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from engine3d.errors import ModeError
from engine3d.jit.instances import Instance, separate_rows
from engine3d.maths.arrays import Floats, Ints
from engine3d.modes.registry import Mode, modes
from engine3d.pipeline.flatten.mipmaps import mipmaps_of
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.layout import BLENDED, CUT_OUT, DOTS, FACES, LINES, OPAQUE, SEGMENTS
from engine3d.pipeline.layout.scene import MAPS, SURFACE
from engine3d.pipeline.shade.program import program_for
from engine3d.scene.material import Material
from engine3d.scene.record import column_of
from engine3d.scene.texture import Texture

NEEDS = {"transparency": 1, "frame": 2, "closeness": 4, "samples": 8}
"""What a picture must prepare for a surface."""

_PRIMITIVES = {"faces": FACES, "edges": SEGMENTS, "points": DOTS}
_FAINTEST_HIGHLIGHT = 1 / 4096


class Finish:
    """All of a `SURFACE` but a material's plain numbers. Many materials have the same."""

    def __init__(self, material: Material, mode: Mode, point_colors: bool, half_strength: bool) -> None:
        program, texture, params = program_for(mode), material.texture, _params(material, mode)
        texture_alpha = mode.texture_alpha and texture is not None and texture.has_alpha
        per_sample = mode.per_sample or texture_alpha or (texture is not None and texture.filter == "nearest")
        maps = {name: getattr(material, name) for name in MAPS}
        maps["environment"] = (material.environment or texture or studio()) if "environment" in program.reads else None
        self._maps = {name: mipmaps_of(each) for name, each in maps.items() if each}
        self._looks = mode.name, point_colors, params
        self.half_strength = half_strength and not program.has_alpha
        if mode.draws == "faces":
            self.queue = BLENDED if program.has_alpha else CUT_OUT if texture_alpha else OPAQUE
        else:
            self.queue = BLENDED if program.has_alpha or texture_alpha else LINES
        self.needs = sum(NEEDS.get(name, 0) for name in program.reads) | NEEDS["samples"] * per_sample
        self._struct = Instance(
            SURFACE,
            program=program.address,
            line_kernel=0 if mode.draws == "faces" else kernel("line"),
            primitive=_PRIMITIVES[mode.draws],
            point_colors=point_colors,
            texture_alpha=texture_alpha,
            per_sample=per_sample,
            affine="affine" in program.reads,
            maps={name: mipmaps.fields for name, mipmaps in self._maps.items()},
            params=_interned(params),
        )
        self.row = self._struct.bytes.tobytes()

    @cached_property
    def fingerprint(self) -> int:
        """A checksum of all that it adds to a surface's looks."""
        return zlib.crc32(repr((self._looks, {name: each.fingerprint for name, each in self._maps.items()})).encode())


class Surfaces(NamedTuple):
    """Some `SURFACE`s, and what each gives a `DRAW`."""

    memory: list[bytes]
    queues: Ints
    needs: Ints
    fingerprints: Ints
    """Of all that decides what each looks like, if it is see-through."""


def surfaces_of(materials: Sequence[Material], finishes: list[Finish]) -> Surfaces:
    """Return the surface that each material has with its finish, which must be kept alive."""
    rows = np.frombuffer(bytearray().join([finish.row for finish in finishes]), SURFACE)
    numbers = {name: column_of(materials, name, 3) for name in ("color", "emissive", "specular_color")}
    for name in ("specular", "shininess", "opacity", "reflectivity", "line_width", "two_sided"):
        numbers[name] = column_of(materials, name)
    numbers["specular"] = np.minimum(numbers["specular"], 1e30)[:, None] * numbers.pop("specular_color")
    numbers["least_gloss"] = _least_gloss(numbers["specular"].max(axis=1), numbers["shininess"])
    numbers["shininess"] = np.minimum(numbers["shininess"], 1e30)
    numbers["opacity"] = np.where([finish.half_strength for finish in finishes], 0.5, numbers["opacity"])
    numbers["two_sided"] = np.maximum(numbers["two_sided"], rows["primitive"] != FACES)
    for name, values in numbers.items():
        rows[name] = values

    queues = np.where(numbers["opacity"] < 1, BLENDED, [finish.queue for finish in finishes])
    see_through, fingerprints = (queues == CUT_OUT) | (queues == BLENDED), np.zeros(len(rows), np.uint32)
    needs = np.array([finish.needs for finish in finishes]) | see_through * (NEEDS["transparency"] | NEEDS["samples"])
    if see_through.any():
        looks = np.column_stack([*numbers.values()])
        for row in np.flatnonzero(see_through).tolist():
            fingerprints[row] = zlib.crc32(looks[row].tobytes(), finishes[row].fingerprint)
    return Surfaces(separate_rows(rows), queues, needs, fingerprints)


def _least_gloss(brightest: Floats, shininess: Floats) -> Floats:
    least = (_FAINTEST_HIGHLIGHT / np.maximum(brightest, 1e-6)) ** (2 / np.maximum(shininess, 1))
    return np.where(shininess < 1, -1.0, np.where(brightest > 1e-6, least, 2.0))


@lru_cache(maxsize=256)  # so that equal surfaces have equal bytes
def _interned(params: tuple[float, ...]) -> Floats:
    with np.errstate(over="ignore"):
        return np.array(params, np.float32)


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
