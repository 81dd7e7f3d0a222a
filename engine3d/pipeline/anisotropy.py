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
        longer, (du, dv) = maximum(across, down), where(across > down, along_x, along_y)
        # The area over the length is the width, even if the footprint is long on a diagonal of the screen.
        area = abs(along_x[0] * along_y[1] - along_x[1] * along_y[0]) * (texture.width * texture.height)
        taps, share = Variable(1), Variable(1.0)
        with when(((longer > 2 * area) & (longer > 4)).any() & (texture.nearest == 0)):
            taps.value = clamp(minimum(longer / area, sqrt(longer)), 1.0, _MOST_TAPS).to(INT)
            share.value = 1 / taps.value
        level, sums = level_for(longer * share.value**2) - _SHARPENING, Variable((0, 0))
        for tap in loop(0, taps.value.extreme("max")):
            along = (tap + 0.5) * share.value - 0.5
            halves = where(taps.value > tap, sample_bytes(texture, u + du * along, v + dv * along, level), (0, 0))
            sums.value = sums.value[0] + halves[0], sums.value[1] + halves[1]
        scale = share.value * (1 / 255)
        red, blue, green, alpha = (
            small_float(part) * scale for half in sums.value for part in (half & 0xFFFF, half >> 16)
        )
        store_parts(lookup.texel, ((red, green), (blue, alpha)))
