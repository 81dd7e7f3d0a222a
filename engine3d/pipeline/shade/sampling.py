"""Reading textures, in the layout that `flatten.mipmaps` gives them."""

import math

from engine3d.jit.control import Variable, either, when
from engine3d.jit.functions import atan2, clamp, dot, fract, maximum, sqrt, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, Number, lanes
from engine3d.jit.memory import Struct, each_lane
from engine3d.jit.pixels import mix_packed, unpack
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
    packed = either(
        texture.nearest != 0,
        lambda: _nearest(texture, inside_u, inside_v),
        lambda: _trilinear(texture, inside_u, inside_v, level),
    )
    return unpack(packed)


def _unrepeated(texture: Struct, *parts: Number) -> tuple[Lanes, ...]:
    return tuple(
        where(texture.wrap == WRAPS.index("mirror"), 1 - abs(2 * fract(part * 0.5) - 1), part) for part in parts
    )


def _nearest(texture: Struct, u: Lanes, v: Lanes) -> Lanes:
    column, row = ((share * size).to(INT) + 1 for share, size in ((u, texture.width), (v, texture.height)))
    packed: Lanes = texture.texels[row * (texture.width + 2) + column]
    return packed


def _trilinear(texture: Struct, u: Lanes, v: Lanes, level: Number) -> Lanes:
    if not isinstance(level, Lanes) and level <= 0:
        return _bilinear(texture, u, v, lanes(0))
    fine_level = (clamp(lanes(level, FLOAT).spread(), 0.0, texture.last_level) * 256).to(INT)
    packed = Variable(_bilinear(texture, u, v, fine_level >> 8))
    with when((fine_level != 0).any()):
        packed.value = mix_packed(packed.value, _bilinear(texture, u, v, (fine_level + 255) >> 8), fine_level)
    result: Lanes = packed.value
    return result


def _bilinear(texture: Struct, u: Lanes, v: Lanes, level: Lanes) -> Lanes:
    stride, height = texture.width + 2, texture.height >> level
    # In 256ths of a texel, from the centre of the border's corner.
    x = (u * (maximum(texture.width >> level, 1) << 8) + 128.5).to(INT)
    y = (v * (maximum(height, 1) << 8) + 128.5).to(INT)
    first_row = 2 * (texture.height - height) + 3 * level
    starts = each_lane((first_row + (y >> 8)) * stride + (x >> 8))
    lower = texture.texels.gather_pairs(starts)
    upper = texture.texels.gather_pairs([start + stride for start in starts])
    return mix_packed(mix_packed(*lower, x), mix_packed(*upper, x), y)  # type: ignore[call-arg]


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
