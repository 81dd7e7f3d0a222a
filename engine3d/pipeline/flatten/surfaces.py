"""Materials laid out for shading."""

import difflib
import warnings
import zlib
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import compress
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine3d.errors import ModeError
from engine3d.jit.instances import Instance, separate_rows, table
from engine3d.maths.arrays import Floats, Ints
from engine3d.modes.registry import Mode, modes
from engine3d.pipeline.flatten.mipmaps import Sampler
from engine3d.pipeline.flatten.physical import glassiness, maps_of, physical_rows
from engine3d.pipeline.flatten.pieces import WINGED
from engine3d.pipeline.flatten.traced import FACETED, TRACED, UNTONED
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.layout import BALLS, BLENDED, CREASES, CUT_OUT, DOTS, FACES, LINES, OPAQUE, OUTLINES, SEGMENTS
from engine3d.pipeline.layout.scene import (
    CLUSTER_SIZES,
    IN_INK,
    IN_PAPER,
    NEEDS,
    NO_SIZES,
    OWN_COLOR,
    POINT_SIZES,
    SURFACE,
    TEXTURE,
)
from engine3d.pipeline.shade.program import program_for
from engine3d.pipeline.shade.variants import MATERIAL_FEATURES
from engine3d.scene.balls import Sizing
from engine3d.scene.ink import INK, PAPER, GroundColor
from engine3d.scene.material import MAPS, Material
from engine3d.scene.record import column_of
from engine3d.scene.texture import Texture

_PRIMITIVES = {"faces": FACES, "segments": SEGMENTS, "edges": SEGMENTS, "points": DOTS, "balls": BALLS}
_PRIMITIVES |= {"creases": CREASES, "outlines": OUTLINES, "intersections": FACES}
_LINE_KERNELS = {SEGMENTS: "line", DOTS: "line", BALLS: "ball", CREASES: "edge", OUTLINES: "edge"}
_SIZES = {"one": NO_SIZES, "sizes": POINT_SIZES, "estimate": CLUSTER_SIZES}
_FAINTEST_HIGHLIGHT = 1 / 4096
_STOPPED_BY_GLASS = 0.25  # the share of light. It stands for all that clear glass reflects and bends away


class Setting(NamedTuple):
    """What a surface owes to its mode, its mesh, its object and the picture."""

    mode: Mode
    kind: str
    """That of its `Part`."""
    point_colors: bool
    point_alphas: bool
    sizing: Sizing | None
    half_strength: bool
    takes_shadows: bool


class Finish:
    """All of a `SURFACE` but a material's plain numbers. Many materials have the same."""

    def __init__(self, material: Material, setting: Setting, features: frozenset[str]) -> None:
        mode, texture, cutoff = setting.mode, material.texture, material.alpha_cutoff
        program, params = program_for(mode, features), _params(material, mode)
        texture_alpha = mode.texture_alpha and texture is not None and texture.has_alpha and cutoff != 0
        point_alphas, self.is_physical = setting.point_alphas and cutoff != 0, "material" in program.reads
        self.has_holes, refracts = texture_alpha or point_alphas, "glass" in features & program.reads
        is_nearest = texture is not None and texture.filter == "nearest"
        per_sample = mode.per_sample or is_nearest or (texture_alpha and not self.is_physical)

        self._samplers = {} if texture is None else {"texture": Sampler(texture, alpha_counts=cutoff != 0)}
        if "environment" in program.reads:
            self._samplers["environment"] = Sampler(material.environment or texture or studio())
        maps = maps_of(material) if "maps" in features and not program.reads.isdisjoint(MATERIAL_FEATURES) else {}
        self._maps = {name: Sampler(each, alpha_counts=False) for name, each in maps.items()}
        self._looks = mode.name, setting.point_colors, params, *(setting.sizing or ())
        self.lacks_emissive_map = "emissive" in material.maps and "emission" not in program.reads
        """Then it does not glow, since the colour alone would make all of it glow."""
        self.is_lit = "light" in program.reads or (mode.draws == "faces" and "closeness" in program.reads)
        self.half_strength = setting.half_strength and not program.has_alpha
        self.blocks_light = setting.kind == "faces" or (setting.sizing is not None and not setting.sizing.in_pixels)
        if setting.kind == "faces":
            self.queue = BLENDED if program.has_alpha else CUT_OUT if self.has_holes else OPAQUE
        else:
            self.queue = BLENDED if program.has_alpha or self.has_holes else LINES
        self.needs = sum(NEEDS.get(name, 0) for name in program.reads)
        self.needs |= NEEDS["samples"] * per_sample | NEEDS["refraction"] * refracts | NEEDS["holes"] * self.has_holes
        self.needs |= NEEDS["edges"] * (setting.kind in (*WINGED, "intersections"))
        self.needs |= NEEDS["paths"] * (mode in TRACED) | NEEDS["facets"] * (mode is FACETED)
        self._struct = Instance(
            SURFACE,
            program=program.address,
            line_kernel=0 if mode.draws == "faces" else kernel(_LINE_KERNELS[_PRIMITIVES[setting.kind]]),
            map_kernel=kernel("map") if "map" in program.reads and (texture or maps) else 0,
            alpha_program=kernel("face alpha" if mode.draws == "faces" else "line alpha") if point_alphas else 0,
            primitive=_PRIMITIVES[setting.kind],
            point_colors=setting.point_colors,
            texture_alpha=texture_alpha,
            per_sample=per_sample,
            affine="affine" in program.reads,
            takes_shadows=setting.takes_shadows,
            refracts=refracts,
            keeps_color=mode is UNTONED,
            has_second_uvs=any(each.uv_set for each in (texture, *maps.values()) if each),
            params=_interned(params),
            **{name: sampler.fields for name, sampler in self._samplers.items()},
        )
        if sizing := setting.sizing:
            self._struct.fill(point_size=sizing.factor, point_in_pixels=sizing.in_pixels, sizes=_SIZES[sizing.times])
        if maps:
            rows = [Instance(TEXTURE, **self._maps[name].fields if name in maps else {}) for name in MAPS]
            self._struct.fill(maps=table(TEXTURE, rows), map_bits=sum(1 << MAPS.index(name) for name in maps))
        self.row = self._struct.bytes.tobytes()

    @cached_property
    def fingerprint(self) -> int:
        """A checksum of all that it adds to a surface's looks."""
        samplers = {name: each.fingerprint for name, each in (self._samplers | self._maps).items()}
        return zlib.crc32(repr((self._looks, samplers)).encode())


class Surfaces(NamedTuple):
    """Some `SURFACE`s, and what each gives a `DRAW`."""

    rows: NDArray[Any]
    memory: list[bytes]
    """Of each row by itself."""
    queues: Ints
    needs: Ints
    coverages: Floats
    draw_orders: Ints | int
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
    numbers["two_sided"] = np.maximum(numbers["two_sided"], rows["primitive"] != FACES)
    distinct = set(finishes)
    if any(finish.lacks_emissive_map for finish in distinct):
        numbers["emissive"] = numbers["emissive"] * [[not finish.lacks_emissive_map] for finish in finishes]
    if set(map(attrgetter("alpha_cutoff"), materials)) != {None}:
        numbers["opacity"], numbers["alpha_cutoff"] = np.transpose(list(map(_masking, materials, finishes)))
    if any(finish.half_strength for finish in distinct):
        numbers["opacity"] = np.where([finish.half_strength for finish in finishes], 0.5, numbers["opacity"])
    for name, values in numbers.items():
        rows[name] = values
    if any(finish.is_physical for finish in distinct):
        is_physical = [finish.is_physical for finish in finishes]
        rows["physical"][is_physical] = physical_rows(list(compress(materials, is_physical)))

    queues = np.where(numbers["opacity"] < 1, BLENDED, [finish.queue for finish in finishes])
    see_through, fingerprints = (queues == CUT_OUT) | (queues == BLENDED), np.zeros(len(rows), np.uint32)
    needs = np.array([finish.needs for finish in finishes]) | see_through * (NEEDS["transparency"] | NEEDS["samples"])
    if GroundColor in set(map(type, map(attrgetter("color"), materials))):
        rows["color_source"] = list(map(_color_source, materials, finishes))
        needs |= (rows["color_source"] != OWN_COLOR) * NEEDS["paper"]
    draw_orders: Ints | int = 0
    if any(orders := list(map(attrgetter("draw_order"), materials))):
        is_ordered = np.array(orders) > 0
        draw_orders = (2 * np.array(orders) + (rows["primitive"] != FACES)) * is_ordered
        rows["stacking_kernel"][is_ordered] = kernel("stacking")
        needs |= is_ordered * NEEDS["ranks"]
    if see_through.any():
        plain = ("color", "emissive", "specular", "shininess", "opacity", "reflectivity", "line_width", "two_sided")
        looks = np.column_stack([numbers[name] for name in plain])
        for row in np.flatnonzero(see_through).tolist():
            own = looks[row].tobytes() + rows["physical"][row].tobytes()
            fingerprints[row] = zlib.crc32(own, finishes[row].fingerprint)
    coverages = np.where([finish.blocks_light for finish in finishes], numbers["opacity"], 0.0)
    for row in np.flatnonzero(rows["refracts"]).tolist():
        coverages[row] *= 1 - glassiness(materials[row]) * (1 - _STOPPED_BY_GLASS)
    return Surfaces(rows, separate_rows(rows), queues, needs, coverages, draw_orders, fingerprints)


def _color_source(material: Material, finish: Finish) -> int:
    """Ink that is lit stays white, since black would hide the shading."""
    is_unlit = not finish.is_lit or (material.unlit and finish.is_physical)
    return IN_PAPER if material.color is PAPER else IN_INK if material.color is INK and is_unlit else OWN_COLOR


def _masking(material: Material, finish: Finish) -> tuple[float, float]:
    """Return the opacity, and the cutoff for the alpha of the texture and the points alone."""
    opacity, cutoff = material.opacity, material.alpha_cutoff
    if cutoff is None or opacity < cutoff:
        return opacity if cutoff is None else 0.0, 0.0
    return 1.0, cutoff / opacity if finish.has_holes else 0.0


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
