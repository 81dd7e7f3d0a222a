"""The pixel that a mode is given. To what the classic modes see, it adds all that physical shading needs."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from engine3d.jit.control import Variable, either, every_branch, loop, when
from engine3d.jit.functions import dot, inverse_length, length, log2, maximum, minimum, sqrt, where
from engine3d.jit.lanes import FLOAT, Lanes, Number, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline import environment, tone
from engine3d.pipeline.layout.scene import OWN_COLOR
from engine3d.pipeline.projecting import rows_of
from engine3d.pipeline.sampling import sample
from engine3d.pipeline.shade.maps import MappedPoint
from engine3d.pipeline.shade.screen_point import planes_in
from engine3d.pipeline.shade.shadowing import ShadowedPoint
from engine3d.pipeline.shade.variants import Variant

Value = TypeVar("Value")

_FEATURE_OF = {"clearcoat": "layers", "sheen": "layers", "unlit": "layers", "transmission": "glass"}


class MaterialValues:
    """The numbers of a `PHYSICAL` by name. One whose feature the program lacks is Python's own 0."""

    def __init__(self, physical: Struct, variant: Variant) -> None:
        self._physical, self._variant = physical, variant

    def __getattr__(self, name: str) -> Any:
        if name not in (names := self._physical.dtype.names):
            raise AttributeError(f"a pixel's material has no {name!r}; it has {', '.join(names)}")
        if name in _FEATURE_OF and not self._variant.has(_FEATURE_OF[name]):
            return (0.0, 0.0, 0.0) if self._physical.dtype[name].shape else 0.0
        value = getattr(self._physical, name)
        return value if isinstance(value, Lanes) else value.vector()


class Pixel(ShadowedPoint, MappedPoint):
    """The point of a surface that is seen in a pixel: the first argument of every shading mode."""

    @property
    def material(self) -> MaterialValues:
        """The material's physical fields, with its colours as linear light."""
        self._variant.reads.add("material")
        return MaterialValues(self._surface.physical, self._variant)

    @cached_property
    def albedo(self) -> Vector:
        """The material's colour times the point colour and the texture, as linear light."""
        color, painted = Variable(self.material.color), self._faces.has_point_colors
        texel = self.map("color")
        with when(self._surface.color_source != OWN_COLOR, rare=True):
            color.value = tone.linear(self._ink_or_paper())
        with when(self._has_texture):
            color.value *= tone.linear(texel)
        with when(painted):
            weights = self._barycentrics(painted)
            color.value *= self._blend(lambda each: tone.linear(each.attribute("color", 1.0)), weights, painted)
        return as_vector(color.value)

    @cached_property
    def emission(self) -> Vector:
        """The linear light that the surface gives off. A mode that reads it must add it itself."""
        self._variant.reads.add("emission")
        light = Variable(self.material.emissive)
        if self._may_have("emissive"):
            _ = self._footprints
            with when(self._has("emissive")):
                light.value *= tone.linear(self.map("emissive"))
        return as_vector(light.value)

    @cached_property
    def curvature(self) -> Lanes:
        """How many radians the normal turns from one pixel to the next."""

        def turning(row: list[Lanes]) -> Lanes:
            scale = inverse_length(self._evaluate(row)) * samples
            steps = [Vector(*(plane[axis] for plane in planes_in(row))) * scale for axis in (0, 1)]
            return lanes(maximum(*(dot(step, step) - dot(step, normal) ** 2 for step in steps), 0.0))

        normal, samples = self.normal, self._step
        return lanes(sqrt(self._fetch(self._normal_planes, turning)))

    @cached_property
    def scale(self) -> Lanes:
        """How long one unit of the mesh is in the world, on average over its axes."""

        def mean_length() -> Lanes:
            rows = rows_of(self._faces.placement.eye_from_mesh, 3)
            return lanes(sum(length([row.slope[axis] for row in rows]) for axis in range(3)) / 3)

        return self._of_face(mean_length)

    def radiance(self, direction: Any, roughness: Number = 0.0) -> Vector:
        """Return the linear light from all round that a surface so rough mirrors along a unit direction."""
        along, blur = as_vector(direction), lanes(roughness, FLOAT)
        return self._surround(lambda light: environment.radiance(light, along, blur))

    def irradiance(self, normal: Any) -> Vector:
        """Return the linear light from all round that a white matte surface with that normal sends back."""
        return self._surround(lambda light: environment.irradiance(light, as_vector(normal)))

    def _surround(self, read: Callable[[Struct], Vector]) -> Vector:
        self._variant.reads.update(("surround", "light"))
        lighting = self._context.lighting
        light = Variable(lighting.surround.vector())
        with when(lighting.has_environment != 0):
            light.value += read(lighting.environment)
        return as_vector(light.value)

    @property
    def is_glass(self) -> bool:
        """Whether the material has `transmission`. It is known while the mode is traced, so an `if` on it is free."""
        return self._variant.has("glass")

    def behind(self, offset: Any = 0.0, blur: Number = 0.0) -> tuple[Vector, Lanes]:
        """Return the linear light and the alpha of the picture without its glass, at a step from this point.

        A `blur` of 1 spreads it over the whole picture. Only what `is_glass` sees anything.
        """
        if not self.is_glass:
            return as_vector(0.0), lanes(0.0)
        self._variant.reads.add("surround")
        lens, image = self._context.lens, self._context.lighting.behind
        point = self._from_eye + as_vector(offset)
        w = where(lens.orthographic != 0, 1.0, maximum(dot(point, lens.forward.vector()), 1e-3 * self.depth))
        x, y = (
            (dot(point, axis.vector()) / w * lens.focal[part] + lens.centre[part] + 0.5) / size
            for part, (axis, size) in enumerate(((lens.right, lens.width), (lens.down, lens.height)))
        )
        level = log2(maximum(image.width, image.height, 1.0)) * blur
        reach = minimum(level, 1.0) * 0.4 * 2**level  # four taps round off the corners of a coarse level's texels
        total = Variable((as_vector(0.0), 0.0))
        for tap in loop(0, where(image.levels.length > 0, 4, 0)):
            right, down = (tap & 1) * 2 - 1, (tap & 2) - 1
            u, v = x + reach * right / image.width, 1 - y + reach * down / image.height
            color, alpha = sample(image, u, v, level - 0.3)
            total.value = total.value[0] + color * alpha, total.value[1] + alpha
        color, alpha = total.value
        return tone.from_display(self._context.lighting.tone, color / maximum(alpha, 1e-6)), alpha * 0.25

    def display(self, light: Any) -> Vector:
        """Return linear light as a colour to show, by the world's exposure and tone curve."""
        self._variant.reads.add("surround")
        return tone.to_display(self._context.lighting.tone, light)

    def only_if(self, amount: Any, function: Callable[[], Value], otherwise: Value) -> Value:
        """Return `function()`, or skip its cost and return `otherwise` if a value of the material is 0 or black."""
        parts = [amount] if isinstance(amount, Lanes | float | int) else list(amount)
        if not any(isinstance(part, Lanes) for part in parts):
            return function() if any(parts) else otherwise
        if any(lanes(part).wide for part in parts):
            raise TypeError("only_if needs a value that the whole material shares: for others, use where")
        with self._scope():
            wanted = maximum(*(abs(lanes(part, FLOAT)) for part in parts)) > 0
            return either(wanted, lambda: every_branch(function), lambda: otherwise)
