"""What a shading mode sees: a point on a surface, with the light that falls on it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from engine3d.jit.control import Sum, either, every_branch, loop
from engine3d.jit.functions import clamp, reflect, where
from engine3d.jit.lanes import FLOAT, Lanes, Number
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.layout.scene import IN_INK, OWN_COLOR
from engine3d.pipeline.sampling import sample, sample_environment
from engine3d.pipeline.shade.lights import LightAtPoint, Reach, local_reach, parallel_reach, reach_of
from engine3d.pipeline.shade.variants import Variant


class SurfacePoint:
    """A point on a surface. Vectors are in world space, and each value is computed only if a mode asks for it."""

    normal: Vector
    """The unit normal, on the side that is seen."""
    to_eye: Vector
    """The unit vector towards the viewer."""
    depth: Lanes
    """The distance along the view's axis."""
    uv: tuple[Lanes, Lanes]
    """The texture coordinates."""
    color: Vector
    """The material's colour times the mesh's point colour."""
    _from_eye: Vector

    def __init__(self, context: Struct, surface: Struct, has_texture: Lanes, variant: Variant) -> None:
        self._context, self._surface, self._has_texture, self._variant = context, surface, has_texture, variant

    @property
    def position(self) -> Vector:
        """Where the point is."""
        return self._from_eye + as_vector(self._context.lens.eye.vector())

    @property
    def frame(self) -> Lanes:
        """The frame being drawn, for modes that move."""
        self._variant.reads.add("frame")
        time: Lanes = self._context.lighting.frame.to(FLOAT)
        return time

    @property
    def closeness(self) -> Lanes:
        """1 at the front of the box around the world, falling to 0 at its back; or from the view's near to its far."""
        self._variant.reads.add("closeness")
        near, far = self._context.lighting.depth_range[0], self._context.lighting.depth_range[1]
        share: Lanes = 1 - clamp((self.depth - near) / (far - near))
        return share

    @property
    def ink(self) -> Vector:
        """Black if the picture's ground is light, and white if it is dark."""
        self._variant.reads.add("paper")
        return as_vector(self._context.lighting.paper.ink)

    @property
    def paper(self) -> Vector:
        """The colour of the picture's ground."""
        self._variant.reads.add("paper")
        return self._paper()

    def _paper(self) -> Vector:
        color: Vector = self._context.lighting.paper.color.vector()
        return color

    def _ink_or_paper(self) -> Vector:
        ground = self._context.lighting.paper
        return as_vector(where(self._surface.color_source == IN_INK, as_vector(ground.ink), ground.color.vector()))

    def _material_color(self) -> Vector:
        is_own = self._surface.color_source == OWN_COLOR
        return as_vector(where(is_own, self._surface.color.vector(), self._ink_or_paper()))

    @property
    def ambient(self) -> Vector:
        """The world's ambient light."""
        self._variant.reads.add("light")
        light: Vector = self._context.lighting.ambient.vector()
        return light

    @property
    def reflectivity(self) -> Lanes:
        """The share of its environment that the material mirrors."""
        share: Lanes = self._surface.reflectivity
        return share

    @cached_property
    def light(self) -> tuple[Vector, Vector]:
        """(`diffuse`, `highlight`)."""
        both: tuple[Vector, Vector] = self.sum_lights(lambda light: (light.diffuse, light.highlight))
        return both

    @property
    def diffuse(self) -> Vector:
        """All the light that falls on the surface, ambient light aside."""
        return self.light[0]

    @property
    def highlight(self) -> Vector:
        """The glints of all the lights."""
        return self.light[1]

    def lit(self, base: Any, light: tuple[Vector, Vector] | None = None) -> Vector:
        """Return `base × (ambient + diffuse) + highlight`, with this point's `light` unless another is given."""
        diffuse, highlight = light or self.light
        return (self.ambient + diffuse) * as_vector(base) + highlight

    def sum_lights(self, function: Callable[[LightAtPoint], Any]) -> Any:
        """Call a function for each light, and add up the numbers, colours or pairs of those that it returns."""
        self._variant.reads.add("light")
        lighting, total = self._context.lighting, Sum()
        _ = self.normal, self.to_eye  # once, not once a light
        loops: list[tuple[Number, Lanes, Callable[[Struct, Callable[[], Vector]], Reach]]] = [
            (0, lighting.directional, parallel_reach),
            (lighting.directional, lighting.lights.length, local_reach),
        ]
        if self._variant.has("shadows"):  # such programs are long, and one loop for both kinds compiles sooner
            loops = [(0, lighting.lights.length, reach_of)]
        for first, stop, reach in loops:
            with self._scope():
                for index in loop(first, stop):
                    light = self._light_at(source := lighting.lights[index], reach(source, self._scoped_from_eye))
                    total.add(every_branch(partial(function, light)))
        return total.result()

    def _light_at(self, source: Struct, reach: Reach) -> LightAtPoint:
        return LightAtPoint(self, self._surface, source, reach)

    @contextmanager
    def _scope(self) -> Iterator[None]:
        """Forget what is worked out in a loop or a branch of the compiled code, since it does not exist outside."""
        known = dict(vars(self))
        yield
        vars(self).clear()
        vars(self).update(known)

    def _scoped_from_eye(self) -> Vector:
        with self._scope():
            return self._from_eye

    def texture_at(self, u: Number, v: Number, level: Number = 0.0) -> Vector:
        """Return the texture's colour at any UV, or white if there is none. Each mip `level` doubles the blur."""
        texture = self._surface.texture
        return either(self._has_texture, lambda: sample(texture, u, v, level)[0], lambda: as_vector(1.0))

    def environment(self, direction: Any = None) -> Vector:
        """Return the environment map's colour along a unit direction: by default, the one that the surface mirrors."""
        self._variant.reads.update(("environment", "light"))
        along = reflect(-self.to_eye, self.normal) if direction is None else as_vector(direction)
        return sample_environment(self._surface.environment, self._context.lens, along)
