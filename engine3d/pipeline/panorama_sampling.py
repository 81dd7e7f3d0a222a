"""Reading a `PANORAMA`. Filters go round its seam and over its poles."""

import math

from engine3d.jit.functions import atan2, clamp, floor, fract, maximum, minimum, mix, sqrt, where
from engine3d.jit.lane_loops import lane_by_lane
from engine3d.jit.lanes import INT, Lanes, lane_numbers, lanes, select, shuffle
from engine3d.jit.memory import Span, Struct, constant_array
from engine3d.jit.vectors import Vector

# For each power of the share, lowest first, its part in the weights of four texels.
_B_SPLINE = [part / 6 for part in (1, 4, 1, 0, -3, 0, 3, 0, 3, -6, 3, 0, -1, 3, -3, 1)]
_CATMULL_ROM = [part / 2 for part in (0, 2, 0, 0, -1, 0, 1, 0, 2, -5, 4, -1, -1, 3, -3, 1)]


def place_in_panorama(direction: Vector) -> tuple[Lanes, Lanes]:
    """Return the shares of the way across and of the way down, for a direction of any length."""
    x, y, z = direction
    return atan2(x, y) * (1 / math.tau) + 0.5, clamp(atan2(sqrt(x * x + y * y), z) * (1 / math.pi))


def bilinear(panorama: Struct, across: Lanes, down: Lanes) -> Vector:
    """Return the light at a place, from 2 × 2 texels."""
    rows = down * panorama.height - 0.5
    taps: list[Lanes] = []
    for step in (0, 1):
        start, is_over_pole = _row_start(panorama, floor(rows).to(INT) + step)
        column, share = _column(panorama, across + where(is_over_pole, 0.5, 0.0))
        taps += start + column, start + where(column + 1 < panorama.width, column + 1, 0), share

    def blend(share_down: Lanes, *taps: Lanes) -> Lanes:
        upper, lower = (
            mix(_texel(panorama.texels, left), _texel(panorama.texels, right), share)
            for left, right, share in (taps[:3], taps[3:])
        )
        return lanes(mix(upper, lower, share_down))

    return lane_by_lane(blend, fract(rows), *taps)


def bicubic(panorama: Struct, across: Lanes, down: Lanes, is_sharp: Lanes) -> Vector:
    """Return the light at a place, from 4 × 4 texels: by a sharp Catmull-Rom spline, or a smooth B-spline."""
    splines = constant_array("f4", [*_B_SPLINE, *_CATMULL_ROM]).after(select(is_sharp, len(_B_SPLINE), 0))
    rows, width = down * panorama.height - 0.5, panorama.width

    def weights(share: Lanes) -> Lanes:
        return ((splines.load(12) * share + splines.load(8)) * share + splines.load(4)) * share + splines.load(0)

    def blend(row: Lanes, share_down: Lanes, column: Lanes, share: Lanes) -> Lanes:
        starts, is_over_pole = _row_start(panorama, row + (lane_numbers() - 1))
        texels = []
        for step in range(-1, 3):
            columns = column + step + select(is_over_pole, width >> 1, 0)
            columns = clamp(columns + select(columns < 0, width, select(columns < width, 0, -width)), 0, width - 1)
            texels.append([_texel(panorama.texels, (starts + columns).lane(lane)) for lane in range(4)])
        light = _weighted([_weighted(each, weights(share_down)) for each in texels], weights(share))
        nearest = *texels[1][1:3], *texels[2][1:3]  # Catmull-Rom overshoots, which would put rings round the sun
        return select(is_sharp, clamp(light, minimum(*nearest), maximum(*nearest)), light)

    return lane_by_lane(blend, floor(rows).to(INT), fract(rows), *_column(panorama, across))


def _weighted(colors: list[Lanes], weights: Lanes) -> Lanes:
    first, *rest = (color * weights.lane(lane) for lane, color in enumerate(colors))
    return sum(rest, first)


def _row_start(panorama: Struct, row: Lanes) -> tuple[Lanes, Lanes]:
    """Also tell whether the row lies beyond a pole. It is then one on this side, half a turn round."""
    inside = clamp(maximum(minimum(row, 2 * panorama.height - 1 - row), -1 - row), 0, panorama.height - 1)
    return inside * panorama.width, inside != row


def _column(panorama: Struct, across: Lanes) -> tuple[Lanes, Lanes]:
    """Return the column to the left of a place, and the share of the way to the next."""
    place = clamp(fract(across - 0.5 / panorama.width)) * panorama.width
    column = minimum(place.to(INT), panorama.width - 1)
    return column, place - column


def _texel(texels: Span, index: Lanes) -> Lanes:
    color = texels.read(index.as_index() * 3, 3)
    return Lanes(shuffle(color, color, (0, 1, 2, 2)))
