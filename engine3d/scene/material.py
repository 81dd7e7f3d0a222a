"""What a surface looks like."""

from collections.abc import Iterator, Mapping

from engine3d import checks
from engine3d.checks import ColorLike
from engine3d.scene.record import Field, Immutable, Record
from engine3d.scene.texture import TextureLike, as_texture


class Parameters(Immutable, Mapping[str, tuple[float, ...]]):
    """Values for a user's shading mode, by name: each is one number, or three for a vector or a colour."""

    _values: dict[str, tuple[float, ...]]

    def __init__(self, values: Mapping[str, ColorLike]) -> None:
        if not isinstance(values, Mapping):
            raise TypeError(f"must be a mapping of names to numbers, not {values!r}")
        vars(self)["_values"] = {
            checks.text(name): checks.named(repr(name), _parameter, value) for name, value in values.items()
        }

    def __getitem__(self, name: str) -> tuple[float, ...]:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


def _parameter(value: ColorLike) -> tuple[float, ...]:
    if isinstance(value, str):
        return checks.color(value)
    return checks.numbers_of(value if hasattr(value, "__len__") else [value], 1, 3)  # type: ignore[arg-type]


_NO_PARAMETERS = Parameters({})


def _parameters(values: Mapping[str, ColorLike]) -> Parameters:
    return values if type(values) is Parameters else Parameters(values)


class Material(Record):
    """The colour and finish of a surface. Any number of objects can share one, and all show a change to it.

    `color` is multiplied by the mesh's point colours and by `texture`. A highlight is `specular` × `specular_color`,
    as tight as the exponent `shininess`. `emissive` is added whatever the light. `environment` is the sphere map
    (or panorama, if at least 1.5 times as wide as high) that the surface mirrors, by the share `reflectivity`.
    A material that is not `two_sided` is invisible from behind. `line_width` is the width of lines and dots in
    pixels. `mode` shades objects that name no mode themselves, and `params` holds the values that a user's own mode
    reads. `missing_texture` names an image that a model file asked for and that was not found.
    """

    name = Field(checks.text)
    color = Field(checks.color)
    specular = Field(checks.not_negative)
    specular_color = Field(checks.color)
    shininess = Field(checks.not_negative)
    emissive = Field(checks.color)
    opacity = Field(checks.fraction)
    two_sided = Field(checks.flag)
    texture = Field(checks.optional(as_texture))
    environment = Field(checks.optional(as_texture))
    reflectivity = Field(checks.fraction)
    line_width = Field(checks.between(0, 1024, ends=False))
    mode = Field(checks.optional(checks.mode_name))
    params = Field(_parameters)
    missing_texture = Field(checks.text)

    def __init__(
        self,
        color: ColorLike = (1.0, 1.0, 1.0),
        *,
        specular: float = 0.0,
        specular_color: ColorLike = (1.0, 1.0, 1.0),
        shininess: float = 32.0,
        emissive: ColorLike = (0.0, 0.0, 0.0),
        opacity: float = 1.0,
        two_sided: bool = True,
        texture: TextureLike | None = None,
        environment: TextureLike | None = None,
        reflectivity: float = 1.0,
        line_width: float = 1.0,
        mode: str | None = None,
        params: Mapping[str, ColorLike] | None = None,
        name: str = "",
        missing_texture: str = "",
    ) -> None:
        params = params or _NO_PARAMETERS
        self._fill(Material.__init__, locals())

    @property
    def transparent(self) -> bool:
        """Whether anything shows through: the opacity is below 1, or the texture has alpha."""
        return self.opacity < 1 or (self.texture is not None and self.texture.has_alpha)

    def __repr__(self) -> str:
        red, green, blue = self.color
        return f"Material(({red:.3g}, {green:.3g}, {blue:.3g}), name={self.name!r}, texture={self.texture!r})"
