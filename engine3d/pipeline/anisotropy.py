"""The kernel that reads a material's map for a shading program, and keeps it sharp at a slant.

A footprint that is longer than wide takes several trilinear taps along its length, each from the level for its width.
"""

from engine3d.jit.control import Variable, loop, when
from engine3d.jit.functions import clamp, maximum, minimum, small_float, sqrt, where
from engine3d.jit.lanes import INT
from engine3d.jit.memory import Struct
from engine3d.jit.trace import widened, width
from engine3d.pipeline.blocks import load_parts, store_parts
from engine3d.pipeline.layout import SHADED_AT_ONCE
from engine3d.pipeline.sampling import level_for, sample_bytes, transformed

_MOST_TAPS = 8
_SHARPENING = 0.25  # mip levels: trilinear filtering spreads a texel over more than a pixel


def read_map(texture: Struct, lookup: Struct) -> None:
    """Fill in the texel of a `LOOKUP`."""
    with widened(SHADED_AT_ONCE):
        u, v, *steps = load_parts(lookup.footprints.after(6 * width() * texture.uv_set), 6)
        footprint = Variable(((u, v), ((steps[0], steps[1]), (steps[2], steps[3]))))
        with when(texture.is_transformed != 0):
            uv, (along_x, along_y) = footprint.value
            own_steps = transformed(texture, along_x, is_step=True), transformed(texture, along_y, is_step=True)
            footprint.value = transformed(texture, uv), own_steps
        (u, v), (along_x, along_y) = footprint.value
        across, down = ((du * texture.width) ** 2 + (dv * texture.height) ** 2 for du, dv in (along_x, along_y))
        area = abs(along_x[0] * along_y[1] - along_x[1] * along_y[0]) * (texture.width * texture.height)
        taps, share, squared_step, axis = (
            Variable(1),
            Variable(1.0),
            Variable(maximum(across, down)),
            Variable((0.0, 0.0)),
        )
        is_long = (across + down > 2.5 * area) & (across + down > 4)
        with when(is_long.any() & (texture.nearest == 0)):
            # The footprint is an ellipse, whose squared axes have the sum `across + down` and the product `area²`.
            mean = (across + down) * 0.5
            squared_length = mean + sqrt(maximum(mean * mean - area * area, 0.0))
            taps.value = where(
                is_long, clamp(minimum(squared_length / area, sqrt(squared_length)), 1.0, _MOST_TAPS).to(INT), 1
            )
            share.value, stretch = 1 / taps.value, sqrt(squared_length / squared_step.value)
            axis.value = tuple(where(is_long, part * stretch, 0.0) for part in where(across > down, along_x, along_y))
            squared_step.value = where(is_long, squared_length * share.value**2, squared_step.value)
        (du, dv), level, sums = axis.value, level_for(squared_step.value) - _SHARPENING, Variable((0, 0))
        for tap in loop(0, taps.value.extreme("max")):
            along = (tap + 0.5) * share.value - 0.5
            halves = where(taps.value > tap, sample_bytes(texture, u + du * along, v + dv * along, level), (0, 0))
            sums.value = sums.value[0] + halves[0], sums.value[1] + halves[1]
        scale = share.value * (1 / 255)
        red, blue, green, alpha = (
            small_float(part) * scale for half in sums.value for part in (half & 0xFFFF, half >> 16)
        )
        store_parts(lookup.texel, ((red, green), (blue, alpha)))
