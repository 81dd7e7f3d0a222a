"""Reading textures, in the layout that `flatten.mipmaps` gives them."""

import math
from collections.abc import Sequence

from engine3d.jit.control import Variable, either, loop
from engine3d.jit.functions import atan2, clamp, dot, fract, maximum, nearest_int, small_float, sqrt, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, Number, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.pixels import Split, mix_split, split, unsplit
from engine3d.jit.vectors import Vector
from engine3d.pipeline.projecting import evaluate
from engine3d.scene.texture import WRAPS


def mip_level(
    texture: Struct, along_x: tuple[Lanes, Lanes], along_y: tuple[Lanes, Lanes], scale: Number = 1.0
) -> Lanes:
    """Return the level at which a texel is as large as a sample, given the steps of (u, v) over `scale`."""
    aspect = (texture.height / texture.width) ** 2
    squared = maximum(*(du * du + dv * dv * aspect for du, dv in (along_x, along_y))) * (texture.width * scale) ** 2
    # A float's bits, read as an integer, are its logarithm to within a tenth, and exactly at powers of two.
    return small_float(squared.bits_as(INT) >> 8 & 0x7FFFFF) * (0.5 / (1 << 15)) - 127 / 2


def uv_and_level(texture: Struct, planes: Sequence[Vector], x: Lanes, y: Lanes) -> tuple[tuple[Lanes, Lanes], Lanes]:
    """Return the UV and the mip level at samples, from `Interpolator.uv_planes`. The derivatives are analytic."""
    ones, u_plane, v_plane = planes
    scale = 1 / evaluate(ones, x, y)
    u, v = evaluate(u_plane, x, y) * scale, evaluate(v_plane, x, y) * scale
    along_x, along_y = ((u_plane[axis] - u * ones[axis], v_plane[axis] - v * ones[axis]) for axis in (0, 1))
    return (u, v), mip_level(texture, along_x, along_y, scale)


def sample(texture: Struct, u: Number, v: Number, level: Number = 0.0) -> tuple[Vector, Lanes]:
    """Return the colour and the alpha at (u, v)."""
    u, v = (lanes(part, FLOAT).spread() for part in (u, v))
    u, v = either(
        texture.wrap == WRAPS.index("repeat"), lambda: (fract(u), fract(v)), lambda: _unrepeated(texture, u, v)
    )
    inside_u, inside_v = clamp(u), clamp(v)  # also keeps NaN from becoming an address
    color = either(
        texture.nearest != 0,
        lambda: _nearest(texture, inside_u, inside_v),
        lambda: _trilinear(texture, inside_u, inside_v, level),
    )
    return unsplit(color)


def _unrepeated(texture: Struct, *parts: Number) -> tuple[Lanes, ...]:
    return tuple(
        where(texture.wrap == WRAPS.index("mirror"), 1 - abs(2 * fract(part * 0.5) - 1), part) for part in parts
    )


def _nearest(texture: Struct, u: Lanes, v: Lanes) -> Split:
    level = texture.levels[0]
    return split(level.texels[((v * level.height).to(INT) + 1) * level.stride + (u * level.width).to(INT) + 1])


def _trilinear(texture: Struct, u: Lanes, v: Lanes, level: Number) -> Split:
    """Visit each level that any lane needs, which is mostly one or two. A lane takes nothing from the others."""
    fine = nearest_int(clamp(lanes(level, FLOAT), 0.0, texture.last_level) * 128).spread()
    first, last = fine.extreme("min") >> 7, (fine.extreme("max") + 127) >> 7
    color = Variable(_bilinear(texture.levels[first], u, v))
    for index in loop(first, last):
        share = clamp(fine - (index << 7), 0, 128)
        color.value = mix_split(color.value, _bilinear(texture.levels[index + 1], u, v), share)
    result: Split = color.value
    return result


def _bilinear(level: Struct, u: Lanes, v: Lanes) -> Split:
    # In 128ths of a texel, from the centre of the border's corner.
    x, y = nearest_int(u * 128 * level.width, -64.0), nearest_int(v * 128 * level.height, -64.0)
    starts = (y >> 7) * level.stride + (x >> 7)
    lower, upper = (level.texels.after(skip).gather_pairs(starts) for skip in (0, level.stride))
    below, above = (mix_split(split(left), split(right), x & 127) for left, right in (lower, upper))
    return mix_split(below, above, y & 127)


def sample_environment(image: Struct, lens: Struct, direction: Vector) -> Vector:
    """Return what lies along a unit direction: in a panorama of the world, or in a sphere map that faces the eye."""

    def panorama() -> tuple[Lanes, Lanes]:
        height = atan2(direction.z, sqrt(direction.x**2 + direction.y**2)) / math.pi + 0.5
        half_texel = 0.5 / image.height
        return atan2(direction.x, direction.y) / math.tau + 0.5, clamp(height, half_texel, 1 - half_texel)

    def sphere_map() -> tuple[Lanes, Lanes]:
        right, down, away = (dot(direction, axis.vector()) for axis in (lens.right, lens.down, lens.forward))
        scale = 0.5 / sqrt(maximum(2 - 2 * away, 1e-12))
        return 0.5 + right * scale, 0.5 - down * scale

    return sample(image, *either(2 * image.width >= 3 * image.height, panorama, sphere_map))[0]
