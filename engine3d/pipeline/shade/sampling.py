"""Reading textures, in the layout that `flatten.mipmaps` gives them."""

import math

from engine3d.jit.control import either
from engine3d.jit.functions import atan2, clamp, dot, fract, maximum, sqrt, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, Number, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.pixels import Split, mix_split, split, unsplit
from engine3d.jit.vectors import Vector
from engine3d.scene.texture import WRAPS


def mip_level(texture: Struct, along_x: tuple[Lanes, Lanes], along_y: tuple[Lanes, Lanes]) -> Lanes:
    """Return the level at which a texel is as large as a sample, given how u and v change from sample to sample."""
    width, height = texture.width.to(FLOAT), texture.height.to(FLOAT)
    squared = maximum(*((du * width) ** 2 + (dv * height) ** 2 for du, dv in (along_x, along_y)))
    # A float's bits, read as an integer, are its logarithm to within a twentieth.
    level: Lanes = squared.bits_as(INT).to(FLOAT) * (0.5 / (1 << 23)) - 126.96 / 2
    return level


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
    column, row = ((share * size).to(INT) + 1 for share, size in ((u, texture.width), (v, texture.height)))
    return split(texture.texels[row * (texture.width + 2) + column])


def _trilinear(texture: Struct, u: Lanes, v: Lanes, level: Number) -> Split:
    if not isinstance(level, Lanes) and level <= 0:
        return _bilinear(texture, u, v, lanes(0))
    fine = (clamp(lanes(level, FLOAT).spread(), 0.0, texture.last_level) * 128).to(INT)

    def between_levels() -> Split:
        return mix_split(_bilinear(texture, u, v, fine >> 7), _bilinear(texture, u, v, (fine + 127) >> 7), fine & 127)

    color: Split = either((fine != 0).any(), between_levels, lambda: _bilinear(texture, u, v, lanes(0)))
    return color


def _bilinear(texture: Struct, u: Lanes, v: Lanes, level: Lanes) -> Split:
    stride, height = texture.width + 2, texture.height >> level
    # In 128ths of a texel, from the centre of the border's corner.
    x = (u * (maximum(texture.width >> level, 1) << 7) + 64.5).to(INT)
    y = (v * (maximum(height, 1) << 7) + 64.5).to(INT)
    first_row = 2 * (texture.height - height) + 3 * level
    starts = (first_row + (y >> 7)) * stride + (x >> 7)
    lower, upper = (texture.texels.after(skip).gather_pairs(starts) for skip in (0, stride))
    return mix_split(*(mix_split(split(left), split(right), x & 127) for left, right in (lower, upper)), y & 127)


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
