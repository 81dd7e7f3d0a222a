"""Reading textures, in the layout that `flatten.mipmaps` gives them."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from engine3d.jit.control import Variable, either, loop
from engine3d.jit.functions import atan2, clamp, dot, fract, maximum, nearest_int, small_float, sqrt, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, Number, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.pixels import Split, mix_split, split, unsplit
from engine3d.jit.vectors import Vector
from engine3d.pipeline.projecting import evaluate
from engine3d.scene.texture import WRAPS

Pair: TypeAlias = tuple[Lanes, Lanes]

_REPEAT = WRAPS.index("repeat")


def mip_level(texture: Struct, along_x: Pair, along_y: Pair, scale: Number = 1.0) -> Lanes:
    """Return the level at which a texel is as large as a sample, given the steps of (u, v) over `scale`."""
    aspect = (texture.height / texture.width) ** 2
    squared = maximum(*(du * du + dv * dv * aspect for du, dv in (along_x, along_y))) * (texture.width * scale) ** 2
    return level_for(squared)


def level_for(squared_texels: Lanes) -> Lanes:
    """Return the mip level whose texels are so large."""
    # A float's bits, read as an integer, are its logarithm to within a tenth, and exactly at powers of two.
    return small_float(squared_texels.bits_as(INT) >> 8 & 0x7FFFFF) * (0.5 / (1 << 15)) - 127 / 2


class Footprint(NamedTuple):
    """Where a sample lies in a texture, and how far that moves to the next sample along x and along y."""

    uv: Pair
    along_x: Pair
    along_y: Pair


def _footprint(planes: Sequence[Vector], x: Lanes, y: Lanes) -> tuple[Footprint, Lanes]:
    """Return a footprint whose steps are still to be multiplied by the second value. They are analytic."""
    ones, u_plane, v_plane = planes
    scale = 1 / evaluate(ones, x, y)
    u, v = evaluate(u_plane, x, y) * scale, evaluate(v_plane, x, y) * scale
    along_x, along_y = ((u_plane[axis] - u * ones[axis], v_plane[axis] - v * ones[axis]) for axis in (0, 1))
    return Footprint((u, v), along_x, along_y), scale


def footprint_at(planes: Sequence[Vector], x: Lanes, y: Lanes, step: Number) -> Footprint:
    """Return the footprint of `step` × `step` samples, from `Interpolator.uv_planes`."""
    (uv, *steps), scale = _footprint(planes, x, y)
    scale *= step
    return Footprint(uv, *((du * scale, dv * scale) for du, dv in steps))


def uv_and_level(texture: Struct, planes: Sequence[Vector], x: Lanes, y: Lanes) -> tuple[Pair, Lanes]:
    """Return the UV and the mip level at samples, from `Interpolator.uv_planes`."""
    (uv, along_x, along_y), scale = _footprint(planes, x, y)
    return uv, mip_level(texture, along_x, along_y, scale)


def transformed(texture: Struct, uv: Sequence[Lanes], is_step: bool = False) -> Pair:
    """Take a mesh's UV, or a step in it, to the texture's own."""
    rows = texture.transform.vector(0), texture.transform.vector(3)
    u, v = (row.x * uv[0] + (row.y * uv[1] + (0.0 if is_step else row.z)) for row in rows)
    return u, v


def sample(texture: Struct, u: Number, v: Number, level: Number = 0.0) -> tuple[Vector, Lanes]:
    """Return the colour and the alpha at (u, v)."""
    inside = within_image(texture, u, v)
    texel = either(texture.nearest != 0, lambda: nearest(texture, *inside), lambda: _trilinear(texture, *inside, level))
    return unsplit(texel)


def within_image(texture: Struct, u: Number, v: Number) -> Pair:
    """Bring (u, v) to between 0 and 1, by the texture's wraps."""
    u, v = (lanes(part, FLOAT).spread() for part in (u, v))
    across, up = texture.wraps[0], texture.wraps[1]
    u, v = either(
        (across == _REPEAT) & (up == _REPEAT),
        lambda: (fract(u), fract(v)),
        lambda: (_wrapped(across, u), _wrapped(up, v)),
    )
    return clamp(u), clamp(v)  # also keeps NaN from becoming an address


def _wrapped(wrap: Lanes, part: Number) -> Lanes:
    mirrors = wrap == WRAPS.index("mirror")
    within = fract(part * where(mirrors, 0.5, 1.0))
    wrapped: Lanes = where(wrap == _REPEAT, within, where(mirrors, 1 - abs(2 * within - 1), part))
    return wrapped


def nearest(texture: Struct, u: Lanes, v: Lanes) -> Split:
    """Return the texel that holds a point `within_image`."""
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


def texel_place(level: Struct, u: Lanes, v: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Return the first of four texels round a point `within_image`, and the 128ths of a texel right and up of it."""
    # Counted from the centre of the border's corner.
    x, y = nearest_int(u * 128 * level.width, -64.0), nearest_int(v * 128 * level.height, -64.0)
    return (y >> 7) * level.stride + (x >> 7), x & 127, y & 127


def _bilinear(level: Struct, u: Lanes, v: Lanes) -> Split:
    starts, right, up = texel_place(level, u, v)
    lower, upper = (level.texels.after(skip).gather_pairs(starts) for skip in (0, level.stride))
    below, above = (mix_split(split(first), split(second), right) for first, second in (lower, upper))
    return mix_split(below, above, up)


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


def masked(surface: Struct, alpha: Lanes) -> Lanes:
    """Return an alpha as it counts: all or nothing, if the surface has a cutoff."""
    counted: Lanes = where(surface.alpha_cutoff > 0, where(alpha >= surface.alpha_cutoff, 1.0, 0.0), alpha)
    return counted
