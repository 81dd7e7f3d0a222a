"""The material at the points that paths have hit. It reads like a mode's pixel, so `pbr`'s classes take either."""

from collections.abc import Callable
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from engine3d.jit.calls import subroutine
from engine3d.jit.control import Variable, when
from engine3d.jit.functions import dot, maximum, mix, normalize, sqrt, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Struct, fill, local_array, struct
from engine3d.jit.trace import WIDTH, widened
from engine3d.jit.vectors import Vector, as_vector
from engine3d.modes.pbr import Base, Lobe, transmission_of
from engine3d.pipeline import tone
from engine3d.pipeline.blocks import load_parts, store_parts
from engine3d.pipeline.layout.scene import OWN_COLOR
from engine3d.pipeline.paths.albedo import MeasuredLobe
from engine3d.pipeline.sampling import level_for, masked, sample, transformed
from engine3d.pipeline.shade.maps import Texel, tangent_frame, tilted
from engine3d.pipeline.shade.pixel import MaterialValues
from engine3d.pipeline.shade.variants import MATERIAL_FEATURES, Variant
from engine3d.scene.material import MAPS

_LOOKUP = struct(places=("f4", 6 * WIDTH), texel=("f4", 4 * WIDTH))
_LEAST_FACING = 0.012
_SMOOTHEST = 0.003  # a lobe this narrow is a perfect mirror, and float32 still holds its density


class HitPoint:
    """Some points of one surface, from their `HIT`s."""

    def __init__(self, job: Struct, surface: Struct, hit: SimpleNamespace, to_eye: Vector) -> None:
        self._job, self._surface, self._hit, self.to_eye = job, surface, hit, to_eye
        self.material = MaterialValues(surface.physical, Variant(True, frozenset(MATERIAL_FEATURES)))
        self._lookup = local_array(_LOOKUP, 1)[0]
        with when((surface.texture.levels.length > 0) | (surface.map_bits != 0)):
            places = (hit.u, hit.v, hit.blur), (hit.second_u, hit.second_v, hit.second_blur)
            store_parts(self._lookup.places, places)

    def has(self, name: str) -> Lanes:
        """Tell whether the material has a map. "color" is its texture."""
        if name == "color":
            return lanes(self._surface.texture.levels.length != 0)
        return lanes(self._surface.map_bits >> MAPS.index(name) & 1 != 0)

    def _texture(self, name: str) -> Struct:
        texture: Struct = self._surface.texture if name == "color" else self._surface.maps[MAPS.index(name)]
        return texture

    def map(self, name: str) -> Texel:
        """Return the stored values of a map here, or ones if the material lacks it."""
        texel = Variable((1.0,) * 4)
        with when(self.has(name)):
            _read_map(self._texture(name), self._lookup)
            texel.value = tuple(load_parts(self._lookup.texel, 4))
        return Texel(*texel.value)

    def _times_map(self, color: Vector, name: str) -> Vector:
        product = Variable(color)
        with when(self.has(name)):
            product.value *= tone.linear(self.map(name))
        return as_vector(product.value)

    @cached_property
    def albedo(self) -> Vector:
        """The material's colour times the point colour and the texture, as linear light."""
        source = self._surface.color_source
        color = where(source == OWN_COLOR, self.material.color, self._job.ink_and_paper.vector(3 * source))
        return self._times_map(color * where(self._surface.point_colors != 0, self._hit.color, 1.0), "color")

    @property
    def emission(self) -> Vector:
        """The linear light that the surface gives off."""
        return self._times_map(self.material.emissive, "emissive")

    @property
    def alpha(self) -> Lanes:
        """The share of the rays that the surface stops."""
        surface = self._surface
        of_texture = where(surface.texture_alpha != 0, masked(surface, self.map("color").a), 1.0)
        of_points = where(surface.alpha_program != 0, masked(surface, self._hit.alpha), 1.0)
        return lanes(surface.opacity * of_texture * of_points)

    def mapped_normal(self, name: str = "normal") -> Vector:
        """Return the normal as a normal map tilts it."""
        hit, normal = self._hit, Variable(self._hit.normal)
        with when(self.has(name)):
            frame = tangent_frame(hit.normal, hit.tangent, hit.tangent_sign)
            normal.value = tilted(hit.normal, self.map(name), self._texture(name).strength, *frame)
        return as_vector(normal.value)

    def lobe(self, normal: Vector, roughness: Lanes) -> Lobe:
        """Return facets round a normal. One that faces away, as near an outline, is first turned until it is seen."""
        shortfall, seen = _LEAST_FACING - dot(normal, self.to_eye), Variable(normal)
        with when((shortfall > 0).any()):
            across = normalize(normal - self.to_eye * dot(normal, self.to_eye))
            seen.value = where(shortfall > 0, normalize(across + self.to_eye * _LEAST_FACING), normal)
        return MeasuredLobe(seen.value, self.to_eye, maximum(roughness, _SMOOTHEST))

    def glass_tint(self) -> Vector:
        """Return the colour that one face of glass gives. A solid has two, and gives the material's in all."""
        return as_vector(where(self.material.thickness > 0, sqrt(maximum(self.albedo, 0.0)), self.albedo))

    def reflected_by_glass(self, base: Base, cosine: Lanes, ratio: Lanes) -> Vector:
        """Fresnel's equations, stretched to what the material reflects square on and at a grazing angle.

        `ratio` is the index of refraction beyond the face over that before it.
        """
        squared_beyond = 1 - (1 - cosine * cosine) / (ratio * ratio)
        beyond, square_on = sqrt(maximum(squared_beyond, 0.0)), ((ratio - 1) / (ratio + 1)) ** 2
        across = (cosine - ratio * beyond) / (cosine + ratio * beyond)
        along = (beyond - ratio * cosine) / (beyond + ratio * cosine)
        edge = maximum((0.5 * (across * across + along * along) - square_on) / (1 - square_on), 0.0)
        in_air = ((self.material.ior - 1) / (self.material.ior + 1)) ** 2
        least = base.dielectric * lanes(where(square_on < in_air, square_on / in_air, 1.0))
        return as_vector(where(squared_beyond > 0, mix(least, base.strength, edge), 1.0))


@subroutine
def _read_map(texture: Struct, lookup: Struct) -> None:
    """The mip level goes by the cone's area. A pixel's many samples do the rest of the filtering."""
    places = load_parts(lookup.places, 6)
    u, v, blur = where(texture.uv_set != 0, Vector(*places[3:]), Vector(*places[:3]))
    matrix = texture.transform
    texels = blur * (texture.width * texture.height * abs(matrix[0] * matrix[4] - matrix[1] * matrix[3]))
    store_parts(lookup.texel, sample(texture, *transformed(texture, (u, v)), level_for(texels)))


def _answering(question: Callable[[HitPoint], tuple[Any, Any]]) -> Callable[[Struct, Struct, Struct], None]:
    """Return the kernel that gives a `PROBE` a colour and an alpha."""

    def answer(job: Struct, surface: Struct, probe: Struct) -> None:
        with widened(4):
            hit = probe.hits.gather_structs([lanes(0)] * 4)
            color, alpha = question(HitPoint(job, surface, hit, hit.face_normal))
            fill(probe, value=[lanes(part).lane(0) for part in (*as_vector(color), alpha)])

    return answer


def _tint(point: HitPoint) -> tuple[Vector, Lanes]:
    """What gets through to a shadow ray that glass does not bend. The probe's face normal is the way to its origin."""
    base, alpha = Base(point, point.lobe), point.alpha
    cosine = abs(dot(point.to_eye, point.mapped_normal()))
    through = (1 - point.reflected_by_glass(base, cosine, point.material.ior)) * point.glass_tint()
    return mix(1.0, through * ((1 - base.metallic) * transmission_of(point)), alpha), alpha


find_alpha = _answering(lambda point: (0.0, point.alpha))
find_glow = _answering(lambda point: (point.emission * point.alpha, 1.0))
find_tint = _answering(_tint)
