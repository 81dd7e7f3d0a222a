"""What a shading mode sees: a point on a surface, with the light that falls on it."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from engine3d.jit.control import Sum, Variable, either, every_branch, loop, when
from engine3d.jit.functions import clamp, dot, inverse_length, maximum, minimum, power, reflect, where
from engine3d.jit.lanes import FLOAT, Lanes, Number, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector, as_vector
from engine3d.pipeline.sampling import sample, sample_environment


class LightAtPoint:
    """One light, as it reaches one point."""

    def __init__(self, point: "SurfacePoint", surface: Struct, direction: Vector, color: Vector) -> None:
        self._point, self._surface = point, surface
        self.direction = direction
        """The unit vector towards the light."""
        self.color = color
        """Its colour and intensity here, after its cone and its fading."""
        self.facing = dot(point.normal, direction)
        """The cosine between the normal and `direction`."""

    @property
    def diffuse(self) -> Vector:
        """The light that falls on the surface."""
        return self.color * lanes(maximum(self.facing, 0.0))

    @property
    def highlight(self) -> Vector:
        """The light's glint, by the material's specular colour and shininess."""
        # The halfway vector is direction + to_eye. Both are of length 1, so it need not be worked out.
        along = self.facing + dot(self._point.normal, self._point.to_eye)
        half_squared_length = 1 + dot(self.direction, self._point.to_eye)
        surface, strength = self._surface, Variable(0.0)
        shows = (minimum(self.facing, along) > 0) & (along * along > half_squared_length * (2 * surface.least_gloss))
        with when(shows.any()):  # most samples are far from any highlight
            gloss = minimum(0.5 * along * along / abs(half_squared_length), 1.0)
            strength.value = where(shows, power(gloss, 0.5 * surface.shininess), 0.0)
        return self.color * as_vector(surface.specular.vector()) * lanes(strength.value)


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

    def __init__(self, context: Struct, surface: Struct, has_texture: Lanes, reads: set[str]) -> None:
        self._context, self._surface, self._has_texture, self._reads = context, surface, has_texture, reads

    @property
    def position(self) -> Vector:
        """Where the point is."""
        return self._from_eye + as_vector(self._context.lens.eye.vector())

    @property
    def frame(self) -> Lanes:
        """The frame being drawn, for modes that move."""
        self._reads.add("frame")
        time: Lanes = self._context.lighting.frame.to(FLOAT)
        return time

    @property
    def closeness(self) -> Lanes:
        """1 at the front of the box around the world, falling to 0 at its back; or from the view's near to its far."""
        self._reads.add("closeness")
        near, far = self._context.lighting.depth_range[0], self._context.lighting.depth_range[1]
        share: Lanes = 1 - clamp((self.depth - near) / (far - near))
        return share

    @property
    def ambient(self) -> Vector:
        """The world's ambient light."""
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
        lighting, total = self._context.lighting, Sum()
        _ = self.normal, self.to_eye  # once, not once a light
        known = dict(vars(self))
        for first, stop, arriving in (
            (0, lighting.directional, self._parallel_light),
            (lighting.directional, lighting.lights.length, self._local_light),
        ):
            for index in loop(first, stop):
                light = LightAtPoint(self, self._surface, *arriving(lighting.lights[index]))
                total.add(every_branch(partial(function, light)))
            self.__dict__ = dict(known)  # what was computed inside a loop does not exist outside it
        return total.result()

    def _parallel_light(self, light: Struct) -> tuple[Vector, Vector]:
        return light.vector.vector(), light.color.vector()

    def _local_light(self, light: Struct) -> tuple[Vector, Vector]:
        offset = light.vector.vector() - self._from_eye
        direction = offset * inverse_length(offset)
        cone = clamp((-dot(direction, light.axis.vector()) - light.cone_edge) * light.cone_slope)
        fade = clamp((light.fade_end - dot(offset, direction)) * light.fade_slope)
        return direction, light.color.vector() * (cone * fade)

    def texture_at(self, u: Number, v: Number, level: Number = 0.0) -> Vector:
        """Return the texture's colour at any UV, or white if there is none. Each mip `level` doubles the blur."""
        texture = self._surface.maps.texture
        return either(self._has_texture, lambda: sample(texture, u, v, level)[0], lambda: as_vector(1.0))

    def environment(self, direction: Any = None) -> Vector:
        """Return the environment map's colour along a unit direction: by default, the one that the surface mirrors."""
        self._reads.add("environment")
        along = reflect(-self.to_eye, self.normal) if direction is None else as_vector(direction)
        return sample_environment(self._surface.maps.environment, self._context.lens, along)
