"""The kernel that reads a light's shadow maps: percentage-closer filtering, and soft shadows after Fernando's PCSS.

All is measured in texels, heights towards the light too, so it works alike at any scale. There is no depth bias to
tune. A texel blocks the light only if it stands above the receiver's own plane, and within a cone that opens from the
receiver to the light: so neither a slope nor the wall of a lit crease shadows itself.
"""

import math
from collections.abc import Iterator

from engine3d.jit.control import Scalar, Variable, continue_if, loop, when
from engine3d.jit.functions import clamp, cos, dot, fract, maximum, minimum, mix, sin, smoothstep, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lanes
from engine3d.jit.memory import Struct, constant_array, each_lane
from engine3d.jit.trace import widened
from engine3d.jit.vectors import Vector
from engine3d.pipeline.blocks import load_parts
from engine3d.pipeline.layout import SHADED_AT_ONCE
from engine3d.pipeline.projecting import ClipMatrix, rows_of

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_SEARCH_TAPS, _FILTER_TAPS = 16, 32
_CONE = 2.0  # height over width
_NORMAL_OFFSET, _LEAST_HEIGHT = 0.3, 0.1  # texels
_ROUNDING = 6e-7  # of float32, as a share of a distance
_SNAPPING = 1 / 64  # how far a point may lie off its face, in samples


def filter_shadow(context: Struct, light: Struct, receiver: Struct, is_local: bool, is_soft: bool) -> None:
    """Fill in the share of a light that reaches each point of a `RECEIVER`. It is 0 where that was not asked.

    In each layer, a point takes the first map that it lies in and, near that one's edge, some of the next.
    """
    with widened(SHADED_AT_ONCE):
        unsettled, layer = Variable(0.0), Scalar(0.0)  # the light that reaches this layer, and that no map has taken
        for index in loop(0, light.shadow_maps.length):
            shadow_map, so_far = light.shadow_maps[index], receiver.share.load(0)
            unsettled.value = where(shadow_map.coverage == layer.value, unsettled.value, so_far)
            layer.value = shadow_map.coverage
            continue_if(~(unsettled.value > 0).any())
            place = _Place(context.lens, light, shadow_map, receiver, is_local)
            taken = unsettled.value * place.weight
            continue_if(~(taken > 0).any())
            unsettled.value -= taken
            share = place.narrow_share()
            share = place.soft_share(share, taken > 0) if is_soft else share
            receiver.share.store(0, maximum(so_far - where(taken > 0, taken * (1 - share), 0.0) * layer.value, 0.0))


class _Place:
    """Where a block of points lies in one map."""

    def __init__(self, lens: Struct, light: Struct, shadow_map: Struct, receiver: Struct, is_local: bool) -> None:
        self._light, self._map, self._receiver = light, shadow_map, receiver
        point, self._normal, bulge = (
            Vector(*load_parts(each, 3)) for each in (receiver.point, receiver.normal, receiver.bulge)
        )
        matrix = ClipMatrix(*rows_of(shadow_map.map_from_eye, 4))
        w = matrix.w(point) if is_local else lanes(1.0)
        # From the light, and one unit of depth long.
        ray = (point - light.vector.vector()) * (1 / w) if is_local else -light.vector.vector()
        self._facing = dot(self._normal, ray)

        reach = maximum(*abs(point))
        sample = where(lens.orthographic != 0, 1.0, reach) * (1 / lens.focal[1]).to(FLOAT)
        offset = shadow_map.texel * w * _NORMAL_OFFSET + (reach * _ROUNDING + sample * _SNAPPING)
        # Where light grazes a curved mesh, its flat faces would shadow each other in steps: Hanika's terminator fix.
        point += self._normal * offset + bulge * clamp(1.5 + 3 * self._facing)
        w = matrix.w(point) if is_local else w
        self._x, self._y, self._z = (row(point) * (1 / w) for row in (matrix.x, matrix.y, matrix.z))
        self._texel, self._to_texels = shadow_map.texel * (1 / w), w / shadow_map.texel
        """From a height in texels to the map's units, and back."""
        within = minimum(self._x - 1, self._y - 1, shadow_map.width - 2 - self._x, shadow_map.height - 2 - self._y)
        self.weight = where(w > 0, clamp(within * shadow_map.fading), 0.0)

    def narrow_share(self) -> Lanes:
        """Return the lit share of a square three texels wide, from the 4 × 4 texels that it touches."""
        x, y = clamp(self._x, 1.0, self._map.width - 2.01), clamp(self._y, 1.0, self._map.height - 2.01)
        starts = each_lane((y.to(INT) - 1) * self._map.width + x.to(INT) - 1)
        x, y, share = fract(x), fract(y), Variable(1.0)
        level = self._z + self._least_height()
        with when((self._map.depths.most_of_squares(starts, self._map.width) > level).any()):  # mostly, all is below
            # The same test as in `_taps`, but in the map's own units, and with its sums shared by rows and columns.
            (slope_x, slope_y), cone = (slope * self._texel for slope in self._slopes()), _CONE * self._texel
            columns = [(level + slope_x * (right - x), level + cone * abs(right - x)) for right in range(-1, 3)]
            for row in loop(0, 4):
                down, depths = row - 1 - y, self._map.depths.after(row * self._map.width).gather_fours(starts)
                rise, row_cone = slope_y * down, level + cone * abs(down)
                blocked = [
                    where(depth > maximum(plane + rise, column_cone, row_cone), weight, 0.0)
                    for depth, (plane, column_cone), weight in zip(depths, columns, (1 - x, 1.0, 1.0, x), strict=True)
                ]
                share.value -= sum(blocked[1:], blocked[0]) * clamp(2 - abs(down)) * (1 / 9)
        return lanes(maximum(share.value, 0.0))

    def _least_height(self) -> Lanes:
        """Return how far above the points something may be by rounding alone, in the map's units."""
        return lanes(_LEAST_HEIGHT * self._texel + abs(self._z) * _ROUNDING)

    def _slopes(self) -> list[Lanes]:
        """Return how the receiver's plane rises along the map's axes."""
        steepness = where(self._facing < 0, self._facing / (self._facing * self._facing + 1e-4), 0.0)
        return [dot(self._normal, axis.vector()) * steepness for axis in (self._map.right, self._map.down)]

    def soft_share(self, narrow: Lanes, wanted: Lanes) -> Lanes:
        """Search for what blocks the light, and filter as widely as its mean height spreads the penumbra."""
        softness, widest = self._light.softness, self._map.widest
        # The taps turn from pixel to pixel, so that their steps become fine grain: interleaved gradient noise.
        turn = math.tau * fract(
            52.9829189 * fract(0.06711056 * self._receiver.x.load(0) + 0.00583715 * self._receiver.y.load(0))
        )
        axis = cos(turn), sin(turn)
        reach = clamp((self._map.nearest - self._z) * self._to_texels * softness, 0.0, widest)
        cone = 0.8 / softness  # a little wider than the light, as the points see it
        blockers, share = Variable((0.0, 0.0)), Variable(narrow)
        for height, blocks in self._taps(_SEARCH_TAPS, 1.0, axis, reach, cone):
            blockers.value = where(blocks, (blockers.value[0] + height, blockers.value[1] + 1), blockers.value)
        heights, count = blockers.value
        radius = minimum(heights / maximum(count, 1.0) * softness, widest)
        is_soft = (radius > 1) & (count < _SEARCH_TAPS)
        with when((is_soft & wanted).any()):
            lit = Variable(0.0)  # low things count too here, since the high ones hide parts of them in the map
            for _, blocks in self._taps(_FILTER_TAPS, 0.6, axis, radius, minimum(cone, _CONE)):
                lit.value += where(blocks, 0.0, 1 / _FILTER_TAPS)
            share.value = where(is_soft, mix(narrow, lit.value, smoothstep(1, 3, radius)), narrow)
        return lanes(share.value)

    def _taps(
        self, count: int, power: float, axis: tuple[Lanes, Lanes], radius: Lanes, cone: Lanes
    ) -> Iterator[tuple[Lanes, Lanes]]:
        """Loop over a spiral within a radius, with each tap's height and whether it blocks. A `power` above a half
        crowds the taps towards the middle."""
        spiral = [((tap + 0.5) / count) ** power * part for tap in range(count) for part in _direction(tap)]
        table, (along, across) = constant_array("f4", spiral), (part * radius for part in axis)
        rim, last_x, last_y = radius * cone, self._map.width - 1.0, self._map.height - 1.0
        (slope_x, slope_y), level = self._slopes(), self._z + self._least_height()
        for place in loop(0, 3 * count, 3):
            first, second, distance = table.vector(place)
            x = round(clamp(self._x + (along * first - across * second), 0.0, last_x))
            y = round(clamp(self._y + (across * first + along * second), 0.0, last_y))
            height = (self._map.depths[y.to(INT) * self._map.width + x.to(INT)] - level) * self._to_texels
            yield height, height > maximum(slope_x * (x - self._x) + slope_y * (y - self._y), rim * distance + 1)


def _direction(tap: int) -> tuple[float, float, float]:
    return math.cos(tap * _GOLDEN_ANGLE), math.sin(tap * _GOLDEN_ANGLE), 1.0
