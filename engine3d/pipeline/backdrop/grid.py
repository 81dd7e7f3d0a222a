"""The classic speed-up: a ray at each corner of cells of 8 × 8 samples, and u and v interpolated in 16.16 between them.

Interpolation is what smeared the classic effect. Here u and v are carried across their seams first, and a cell that
still cannot be interpolated, as at the horizon, a pole or an outline, gets a ray for each sample.
"""

from collections.abc import Callable
from functools import reduce
from operator import and_

from engine3d.jit.calls import call
from engine3d.jit.control import loop, otherwise, when
from engine3d.jit.functions import exp2, minimum, mix
from engine3d.jit.lanes import INT, Lanes, lane_numbers
from engine3d.jit.memory import fill
from engine3d.jit.trace import WIDTH, widened
from engine3d.pipeline.backdrop.casting import Appearance, Caster, Hit
from engine3d.pipeline.backdrop.table import PERIOD, REPEAT
from engine3d.pipeline.blocks import Block, blocks, lane_x, lane_y
from engine3d.pipeline.layout import TILE_SIDE
from engine3d.pipeline.layout.tile import BACKDROP_NUMBERS
from engine3d.scene.effect import GRID_BITS

_ONE = REPEAT << 16  # one repeat of the texture, as texels in 16.16
_WIDEST = 30  # repeats across a cell; more could overflow
_TOLERANCE = 0.5  # of the stretch of texture that one sample covers
_SIDE = 1 << GRID_BITS
_STRIDE = TILE_SIDE // _SIDE + 1  # a row of a tile's cells fills the lanes
_NODES = _STRIDE**2 + WIDTH


class _Nodes:
    """What the rays at a tile's cell corners found: a plane of numbers for each quantity."""

    def __init__(self, caster: Caster) -> None:
        self._numbers, self._planes = caster.tile.backdrop_nodes, 0
        for first in loop(0, _STRIDE**2, WIDTH):
            index = lane_numbers() + first
            row = (index + 0.5) // _STRIDE
            hit = Hit(caster, (index - row * _STRIDE) * _SIDE - 0.5, row * _SIDE - 0.5)
            appearance = hit.appearance(ramps := hit.ramps())
            self.ramps = [[self._keep(first, part) for part in ramp[:3]] for ramp in ramps]
            seams = [None if ramp.seam is None else self._keep(first, ramp.seam) for ramp in ramps]
            self.levels = [self._keep(first, level) for level in appearance.levels]
            self.fog, self.inverse_depth, self.solid = (
                self._keep(first, part) for part in (appearance.fog, hit.inverse_depth, hit.solid)
            )
        self.seams = [None if plane is None else self._numbers[plane * _NODES] for plane in seams]

    def _keep(self, first: Lanes, numbers: Lanes) -> int:
        assert (self._planes + 1) * _NODES <= BACKDROP_NUMBERS
        self._numbers.store(self._planes * _NODES + first, numbers)
        self._planes += 1
        return self._planes - 1

    def corners(self, plane: int, node: Lanes, *, wide: bool = False) -> list[Lanes]:
        """Read a cell's top left, top right, bottom left and bottom right; if `wide`, those of a row of cells."""
        read = self._numbers.load if wide else self._numbers.__getitem__
        return [read(plane * _NODES + node + step) for step in (0, 1, _STRIDE, _STRIDE + 1)]


def draw_grid(caster: Caster) -> None:
    """Draw a tile cell by cell."""
    nodes, tile = _Nodes(caster), caster.tile
    for row in loop(0, ((tile.height - 1) >> GRID_BITS) + 1):
        smooth_cells = _smooth(caster, nodes, row * _STRIDE).as_bits()
        for column in loop(0, ((tile.width - 1) >> GRID_BITS) + 1):
            left, top, smooth = column * _SIDE, row * _SIDE, (smooth_cells >> column & 1) != 0
            area = left, top, minimum(left + _SIDE, tile.width) - 1, minimum(top + _SIDE, tile.height) - 1
            with when(smooth), widened(2 * WIDTH):
                appearance_at = _interpolator(nodes, row * _STRIDE + column)
                for block in blocks(*area):
                    caster.paint(block, appearance_at(block))
            with otherwise():
                fill(tile.region, **dict(zip(("left", "top", "right", "bottom"), area, strict=True)))
                call(caster.effect.exact_program, caster.context, tile, caster.effect)


def _across_seam(corners: list[Lanes], seam: Lanes | None) -> list[Lanes]:
    """Move each corner's u or v by whole turns, to lie nearest to the first."""
    return corners if seam is None else [each - round((each - corners[0]) / seam) * seam for each in corners]


def _smooth(caster: Caster, nodes: _Nodes, node: Lanes) -> Lanes:
    """Tell which cells of a row can be interpolated: those whose corners' slopes agree with their differences."""
    texture = caster.effect.texture
    fits = [solid > 0 for solid in nodes.corners(nodes.solid, node, wide=True)]
    for index, (planes, seam) in enumerate(zip(nodes.ramps, nodes.seams, strict=True)):
        values, along_x, along_y = (nodes.corners(plane, node, wide=True) for plane in planes)
        values = _across_seam(values, seam)
        level = minimum(*nodes.corners(nodes.levels[index // 2], node, wide=True))
        allowed = _TOLERANCE * exp2(level) / (texture.width, texture.height)[index % 2]
        for start, end, slopes in ((0, 1, along_x), (2, 3, along_x), (0, 2, along_y), (1, 3, along_y)):
            change = values[end] - values[start]
            # A curve sags from its chord by a quarter of what its slope misses by, and both axes add to the error.
            fits += [abs(slopes[corner] * _SIDE - change) < 2 * allowed for corner in (start, end)]
            fits.append(abs(change) < _WIDEST)
    smooth: Lanes = reduce(and_, fits)
    return smooth


def _interpolator(nodes: _Nodes, node: Lanes) -> Callable[[Block], Appearance]:
    """Read a cell's corners, and return the function that gives the appearance of each block in it."""
    fixed = []
    for planes, seam in zip(nodes.ramps, nodes.seams, strict=True):
        corners = _across_seam(nodes.corners(planes[0], node), seam)
        fixed.append([((each - corners[0] // PERIOD * PERIOD) * _ONE).to(INT) for each in corners])
    floats = [nodes.corners(plane, node) for plane in (*nodes.levels, nodes.fog, nodes.inverse_depth)]

    def appearance_at(block: Block) -> Appearance:
        # In half samples, because the corners lie between samples.
        x, y = (2 * (each & _SIDE - 1) + 1 for each in (lane_x() + block.left, lane_y() + block.top))

        def step(start: Lanes, end: Lanes, count: Lanes) -> Lanes:
            return start + (end - start >> GRID_BITS + 1) * count

        uvs = [step(step(a, c, y), step(b, d, y), x) * (1 / _ONE) for a, b, c, d in fixed]
        right, down = x * (0.5 / _SIDE), y * (0.5 / _SIDE)
        *levels, fog, inverse_depth = (mix(mix(a, c, down), mix(b, d, down), right) for a, b, c, d in floats)
        return Appearance(uvs, levels, fog, inverse_depth)

    return appearance_at
