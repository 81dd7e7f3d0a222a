"""The kernel that reads a material's map for a shading program, and keeps it sharp at a slant.

A footprint's width chooses one mip level, or two to blend. Each takes as many bilinear taps as the footprint's length
needs in it, so the coarser one takes half as many. A material's maps mostly lie alike, and then share one list of taps.
"""

from engine3d.jit.control import Scalar, Variable, either, loop, otherwise, when
from engine3d.jit.functions import clamp, maximum, minimum, nearest_int, small_float, sqrt, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.pixels import Split, mix_split, split
from engine3d.jit.trace import widened, width
from engine3d.pipeline.blocks import load_parts, store_parts
from engine3d.pipeline.layout import SHADED_AT_ONCE
from engine3d.pipeline.layout.tile import MOST_TAPS
from engine3d.pipeline.sampling import Footprint, Pair, level_for, nearest, texel_place, transformed, within_image

_SPACING = 1.3  # texels from one tap to the next
_LEEWAY = 0.2  # of a tap, so that a round footprint never takes two
_SHARPENING = 0.25  # mip levels: a bilinear tap spreads a texel over more than a pixel
_ALONE = 0.25  # so near to a level, no other is blended with it
_WEIGHTS = 248  # what the taps' weights add up to. With their rounding it stays within a byte


def read_map(texture: Struct, lookup: Struct) -> None:
    """Fill in the texel of a `LOOKUP`."""
    with widened(SHADED_AT_ONCE):
        with when(texture.nearest != 0):
            texel = nearest(texture, *within_image(texture, *_footprint(texture, lookup).uv))
            _store_texel(lookup, texel, 1 / 255)
        with otherwise():
            with when(lookup.placing != texture.placing):
                _list_taps(texture, lookup)
            _store_texel(lookup, _sum_of_taps(texture, lookup), lookup.scale.load(0))


def _footprint(texture: Struct, lookup: Struct) -> Footprint:
    u, v, *steps = load_parts(lookup.footprints.after(6 * width() * texture.uv_set), 6)
    footprint = Variable(((u, v), (steps[0], steps[1]), (steps[2], steps[3])))
    with when(texture.is_transformed != 0):
        footprint.value = tuple(transformed(texture, pair, place > 0) for place, pair in enumerate(footprint.value))
    return Footprint(*footprint.value)


def _store_texel(lookup: Struct, sums: Split, scale: Lanes | float) -> None:
    red, blue, green, alpha = (small_float(part & 0xFFFF) * scale for half in sums for part in (half, half >> 16))
    store_parts(lookup.texel, ((red, green), (blue, alpha)))


def _list_taps(texture: Struct, lookup: Struct) -> None:
    footprint = _footprint(texture, lookup)
    (u, v), ((du, dv), length, squared_width) = footprint.uv, _ellipse(texture, footprint)
    is_sparse = lookup.is_sparse != 0  # then one tap, in the one level whose texels have the footprint's area
    squared_texel = either(is_sparse, lambda: length * sqrt(squared_width), lambda: squared_width)
    level = clamp(level_for(squared_texel) - _SHARPENING, 0.0, texture.last_level)
    level, length = where(is_sparse, (round(level), 0.0), (level, length))
    first, last = (level + _ALONE).to(INT).extreme("min"), (level + (1 - _ALONE)).to(INT).extreme("max")
    listed, total = Scalar(0), Variable(0)
    for index in loop(first, last + 1):
        share = clamp((1 - _ALONE - abs(level - index.to(FLOAT))) * (1 / (1 - 2 * _ALONE)))
        taps = round(clamp(length * (1 / _SPACING / (lanes(1) << index).to(FLOAT)) - _LEEWAY, 1.0, MOST_TAPS))
        step = 1 / taps
        weight = nearest_int(share * step * _WEIGHTS)
        count = where(weight > 0, nearest_int(taps), 0)
        total.value += weight * count
        for number in loop(0, count.extreme("max")):
            along, tap, own = (number + 0.5) * step - 0.5, lookup.taps[listed.value], where(count > number, weight, 0)
            inside = within_image(texture, u + du * along, v + dv * along)
            starts, right, up = texel_place(texture.levels[index], *inside)
            upper = own * up + 64 >> 7
            tap.level = index
            tap.starts.store(0, starts)
            tap.right.store(0, right)
            store_parts(tap.weights, (own - upper, upper))
            listed.value += 1
    lookup.scale.store(0, 1 / (small_float(total.value) * 255))
    lookup.tap_count, lookup.placing = listed.value, texture.placing


def _sum_of_taps(texture: Struct, lookup: Struct) -> Split:
    sums = Variable((0, 0))
    for number in loop(0, lookup.tap_count):
        level = texture.levels[(tap := lookup.taps[number]).level]
        for skip, weight in zip((0, level.stride), load_parts(tap.weights, 2), strict=True):
            left, right = level.texels.after(skip).gather_pairs(tap.starts.load(0))
            halves = mix_split(split(left), split(right), tap.right.load(0))
            sums.value = sums.value[0] + halves[0] * weight, sums.value[1] + halves[1] * weight
    result: Split = sums.value
    return result


def _ellipse(texture: Struct, footprint: Footprint) -> tuple[Pair, Lanes, Lanes]:
    """Return a footprint's long axis in UV and, in texels, its length and its squared width."""
    _, along_x, along_y = footprint
    across, down = ((du * texture.width) ** 2 + (dv * texture.height) ** 2 for du, dv in (along_x, along_y))
    area = (along_x[0] * along_y[1] - along_x[1] * along_y[0]) * (texture.width * texture.height)
    # Its squared axes have the sum `across + down` and the product `area²`.
    mean = (across + down) * 0.5
    half_difference = sqrt(maximum(mean * mean - area * area, 0.0))
    squared_length = minimum(mean + half_difference, 1e30)
    stretch = sqrt(squared_length / maximum(across, down, 1e-30))
    du, dv = where(across > down, along_x, along_y)
    squared_width = maximum(mean - half_difference, squared_length * (1 / MOST_TAPS**2))
    return (du * stretch, dv * stretch), sqrt(squared_length), squared_width
