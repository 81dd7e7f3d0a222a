"""What a surface looks like."""

from collections.abc import Iterator, Mapping
from operator import attrgetter
from typing import Any, TypeVar

from engine3d import checks
from engine3d.checks import ColorLike
from engine3d.maths.arrays import Vec3
from engine3d.scene.ink import PAPER, ground_color_name, material_color
from engine3d.scene.record import Field, Immutable, Record
from engine3d.scene.texture import Texture, TextureLike, as_texture

Value = TypeVar("Value")

MAPS = (
    "metallic_roughness",
    "normal",
    "bump",
    "occlusion",
    "emissive",
    "reflectance",
    "reflectance_color",
    "clearcoat",
    "clearcoat_roughness",
    "clearcoat_normal",
    "sheen",
    "sheen_roughness",
    "transmission",
    "thickness",
)
"""The names of a material's further textures. Their channels are glTF's; a bump map's brightness is a height."""
HIGHEST_DRAW_ORDER = 1_000_000


class _Named(Immutable, Mapping[str, Value]):
    """Checked values by name."""

    _values: dict[str, Value]

    def __getitem__(self, name: str) -> Value:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __or__(self, others: Mapping[str, Any]) -> dict[str, Any]:
        return {**self, **others}

    def __repr__(self) -> str:
        return repr(self._values)


class Parameters(_Named[tuple[float, ...]]):
    """Values for a user's shading mode, by name: each is one number, or three for a vector or a colour."""

    def __init__(self, values: Mapping[str, ColorLike]) -> None:
        if not isinstance(values, Mapping):
            raise TypeError(f"must be a mapping of names to numbers, not {values!r}")
        vars(self)["_values"] = {
            checks.text(name): checks.named(repr(name), _parameter, value) for name, value in values.items()
        }


class Maps(_Named[Texture]):
    """A material's further textures, by the names in `MAPS`. One that is None is left out."""

    def __init__(self, values: Mapping[str, TextureLike | None]) -> None:
        if not isinstance(values, Mapping):
            raise TypeError(f"must be a mapping of names to textures, not {values!r}")
        for name in values:
            if name not in MAPS:
                raise ValueError(f"has no place for {name!r}; there are {', '.join(MAPS)}")
        given = {name: values[name] for name in MAPS if values.get(name) is not None}
        vars(self)["_values"] = {name: checks.named(repr(name), as_texture, each) for name, each in given.items()}


def _parameter(value: ColorLike) -> tuple[float, ...]:
    if isinstance(value, str):
        return checks.color(value)
    return checks.numbers_of(value if hasattr(value, "__len__") else [value], 1, 3)  # type: ignore[arg-type]


_NO_PARAMETERS, _NO_MAPS = Parameters({}), Maps({})


def _parameters(values: Mapping[str, ColorLike] | None) -> Parameters:
    return values if type(values) is Parameters else Parameters(values) if values else _NO_PARAMETERS


def _maps(values: Mapping[str, TextureLike | None] | None) -> Maps:
    return values if type(values) is Maps else Maps(values) if values else _NO_MAPS


def _tint(value: ColorLike) -> Vec3:
    red, green, blue = map(checks.not_negative, checks.color(value) if isinstance(value, str) else checks.scale(value))
    return red, green, blue


class Material(Record):
    """The colour and finish of a surface. Any number of objects can share one, and all show a change to it.

    `color` is multiplied by the mesh's point colours and by `texture`. A highlight is `specular` × `specular_color`,
    as tight as the exponent `shininess`. `emissive` is added whatever the light. `environment` is the sphere map
    (or panorama, if at least 1.5 times as wide as high) that the surface mirrors, by the share `reflectivity`.
    A material that is not `two_sided` is invisible from behind. With an `alpha_cutoff`, it is solid where its alpha
    reaches that, and a hole elsewhere. `line_width` is the width of lines and dots in pixels. `mode` shades objects
    that name no mode themselves, and `params` holds the values that a user's own mode reads. `missing_texture` names
    an image that a model file asked for and that was not found.

    `color` may be "ink" or "paper", which follow the picture's ground. Of faces, lines and dots that lie in one plane,
    those of the higher `draw_order` are on top.

    `point_size` is the diameter of a cloud's points, times the mesh's `sizes` if it has any. Its `point_unit` is
    "pixels" or "world". Without it, `sizes` are in world units; without either, the size follows the cloud's density.
    In the unit "relative", it multiplies the size that they would have without it.

    The fields from `metallic` to `maps` are glTF's, and the `pbr` mode draws them. The manual's page on light has each.
    """

    name = Field(checks.text)
    color = Field(material_color)
    specular = Field(checks.not_negative)
    specular_color = Field(checks.color)
    shininess = Field(checks.not_negative)
    emissive = Field(checks.color)
    opacity = Field(checks.fraction)
    alpha_cutoff = Field(checks.optional(checks.not_negative))
    two_sided = Field(checks.flag)
    texture = Field(checks.optional(as_texture))
    environment = Field(checks.optional(as_texture))
    reflectivity = Field(checks.fraction)
    line_width = Field(checks.between(0, 1024, ends=False))
    draw_order = Field(checks.whole(0, HIGHEST_DRAW_ORDER))
    point_size = Field(checks.optional(checks.between(0, 1e30, ends=False)))
    point_unit = Field(checks.one_of("pixels", "world", "relative"))
    mode = Field(checks.optional(checks.mode_name))
    params = Field(_parameters)
    missing_texture = Field(checks.text)

    metallic = Field(checks.optional(checks.fraction))
    roughness = Field(checks.optional(checks.fraction))
    ior = Field(checks.between(1))
    reflectance = Field(checks.fraction)
    reflectance_color = Field(_tint)
    emissive_strength = Field(checks.not_negative)
    clearcoat = Field(checks.fraction)
    clearcoat_roughness = Field(checks.fraction)
    sheen = Field(checks.color)
    sheen_roughness = Field(checks.fraction)
    transmission = Field(checks.fraction)
    thickness = Field(checks.not_negative)
    attenuation_color = Field(checks.color)
    attenuation_distance = Field(checks.optional(checks.positive))
    unlit = Field(checks.flag)
    maps = Field(_maps)

    def __init__(
        self,
        color: ColorLike = (1.0, 1.0, 1.0),
        *,
        specular: float = 0.0,
        specular_color: ColorLike = (1.0, 1.0, 1.0),
        shininess: float = 32.0,
        emissive: ColorLike = (0.0, 0.0, 0.0),
        opacity: float = 1.0,
        alpha_cutoff: float | None = None,
        two_sided: bool = True,
        texture: TextureLike | None = None,
        environment: TextureLike | None = None,
        reflectivity: float = 1.0,
        line_width: float = 1.0,
        draw_order: int = 0,
        point_size: float | None = None,
        point_unit: str = "pixels",
        mode: str | None = None,
        params: Mapping[str, ColorLike] | None = _NO_PARAMETERS,
        name: str = "",
        missing_texture: str = "",
        metallic: float | None = None,
        roughness: float | None = None,
        ior: float = 1.5,
        reflectance: float = 1.0,
        reflectance_color: ColorLike = (1.0, 1.0, 1.0),
        emissive_strength: float = 1.0,
        clearcoat: float = 0.0,
        clearcoat_roughness: float = 0.0,
        sheen: ColorLike = (0.0, 0.0, 0.0),
        sheen_roughness: float = 0.5,
        transmission: float = 0.0,
        thickness: float = 0.0,
        attenuation_color: ColorLike = (1.0, 1.0, 1.0),
        attenuation_distance: float | None = None,
        unlit: bool = False,
        maps: Mapping[str, TextureLike | None] | None = _NO_MAPS,
    ) -> None:
        self._fill(Material.__init__, locals())

    @property
    def transparent(self) -> bool:
        """Whether anything shows through: the opacity is below 1, or the texture has alpha; and no cutoff undoes it."""
        return self.alpha_cutoff != 0 and (self.opacity < 1 or (self.texture is not None and self.texture.has_alpha))

    @property
    def is_physical(self) -> bool:
        """Whether it asks for `pbr`: by metal, roughness, a coat, transmission, a map or the like."""
        return _physical_fields(self) != _NOT_PHYSICAL

    @property
    def shows_exact_color(self) -> bool:
        """Whether it asks for neither light nor a tone curve: it is `unlit` or paper, and not physical."""
        return (self.unlit or self.color is PAPER) and not self.is_physical

    @property
    def glows_by_its_texture(self) -> bool:
        """Whether its texture is its emissive map too, as in the classic modes."""
        return self.texture is not None and any(self.emissive) and not self.is_physical

    @property
    def metal_and_roughness(self) -> tuple[float, float]:
        """`metallic` and `roughness` as they are drawn. Without the one, only its map makes it metal; without the
        other, it is as rough as its map or its classic highlight is wide."""
        has_map, roughness = "metallic_roughness" in self.maps, self.roughness
        if roughness is None:
            roughness = (2 / (self.shininess + 2)) ** 0.25 if self.specular and not has_map else 1.0
        return float(has_map) if self.metallic is None else self.metallic, roughness

    def __repr__(self) -> str:
        red, green, blue = self.color
        color = repr(name) if (name := ground_color_name(self.color)) else f"({red:.3g}, {green:.3g}, {blue:.3g})"
        return f"Material({color}, name={self.name!r}, texture={self.texture!r})"


_physical_fields = attrgetter(
    "metallic", "roughness", "clearcoat", "sheen", "transmission", "emissive_strength", "maps._values"
)
_NOT_PHYSICAL = _physical_fields(Material())
