"""The kernels that read equirectangular panoramas."""

import math

from engine3d.jit.control import Variable, loop
from engine3d.jit.functions import atan2, clamp, floor, fract, maximum, minimum, mix, sqrt, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, intrinsic, lane_numbers, lanes, shuffle
from engine3d.jit.memory import Span, Struct
from engine3d.jit.trace import width
from engine3d.jit.vectors import Vector
from engine3d.pipeline.environment import lane_by_lane
from engine3d.pipeline.tasks import claimed


def make_octahedral_map(job: Struct) -> None:
    """Fill a level. Each texel is the mean of a square of bilinear taps, so that a small sun keeps its energy."""
    side, taps = job.size + 1, job.taps.to(FLOAT)
    for row in claimed(job.tasks):
        for left in loop(0, side, width()):
            columns, total = minimum(left + lane_numbers(), job.size), Variable(Vector(0.0, 0.0, 0.0))
            for down in loop(0, job.taps):
                for across in loop(0, job.taps):
                    u, v = (
                        (texel.to(FLOAT) + (tap.to(FLOAT) + 0.5) / taps - 0.5) * (2 / job.size) - 1
                        for texel, tap in ((columns, across), (row, down))
                    )
                    total.value += _bilinear(job.source, _direction_in_map(u, v.spread()))
            mean = total.value * (1 / taps**2)
            for lane in loop(0, minimum(side - left, width())):
                for channel, part in enumerate(mean):
                    job.texels[(row * side + left + lane) * 3 + channel] = part.lane(lane)


def _direction_in_map(u: Lanes, v: Lanes) -> Vector:
    """The map runs from -1 to 1. Past an edge it goes on as that edge's other half, turned about."""
    u, v = where(abs(u) > 1, (intrinsic("copysign", lanes(2.0).spread(), u) - u, -v), (u, v))
    u, v = where(abs(v) > 1, (-u, intrinsic("copysign", lanes(2.0).spread(), v) - v), (u, v))
    z = 1 - abs(u) - abs(v)
    x, y = (part - intrinsic("copysign", maximum(-z, 0.0), part) for part in (u, v))
    return Vector(x, y, z)


def _place_in_panorama(panorama: Struct, direction: Vector) -> tuple[Lanes, Lanes]:
    """Return the turns round from the left edge, and the rows down from the middle of the first."""
    x, y, z = direction
    return atan2(x, y) * (1 / math.tau) + 0.5, clamp(
        atan2(sqrt(x * x + y * y), z) * (1 / math.pi)
    ) * panorama.height - 0.5


def _along_row(panorama: Struct, turns: Lanes, row: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Return where a row starts, the column left of a place in it, and the share of the way to the next column.

    A row beyond a pole is one on this side of it, half a turn round.
    """
    inside = clamp(maximum(minimum(row, 2 * panorama.height - 1 - row), -1 - row), 0, panorama.height - 1)
    place = clamp(fract(turns + where(inside == row, 0.0, 0.5) - 0.5 / panorama.width)) * panorama.width
    column = minimum(place.to(INT), panorama.width - 1)
    return inside * panorama.width, column, place - column


def _next_column(panorama: Struct, column: Lanes) -> Lanes:
    return lanes(where(column + 1 < panorama.width, column + 1, 0))


def _texel(texels: Span, index: Lanes) -> Lanes:
    color = texels.read(index.as_index() * 3, 3)
    return Lanes(shuffle(color, color, (0, 1, 2, 2)))


def _bilinear(panorama: Struct, direction: Vector) -> Vector:
    turns, down = _place_in_panorama(panorama, direction)
    taps: list[Lanes] = []
    for step in (0, 1):
        start, column, share = _along_row(panorama, turns, floor(down).to(INT) + step)
        taps += start + column, start + _next_column(panorama, column), share

    def blend(share_down: Lanes, *taps: Lanes) -> Lanes:
        upper, lower = (
            mix(_texel(panorama.texels, left), _texel(panorama.texels, right), share)
            for left, right, share in (taps[:3], taps[3:])
        )
        return lanes(mix(upper, lower, share_down))

    return lane_by_lane(blend, fract(down), *taps)
