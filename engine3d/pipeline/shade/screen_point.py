"""The pixel stage of a shading program: a block of samples, and what their faces hand them."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

from engine3d.jit.calls import subroutine
from engine3d.jit.control import either, every_branch, loop
from engine3d.jit.functions import clamp, normalize, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, lanes, select
from engine3d.jit.memory import Struct, each_lane
from engine3d.jit.pixels import unpack
from engine3d.jit.trace import width
from engine3d.jit.vectors import Vector, as_vector, map_parts, parts_of
from engine3d.pipeline.blocks import Block, lane_x, lane_y
from engine3d.pipeline.layout.scene import IN_PAPER
from engine3d.pipeline.layout.tile import CENTROID_LAYER
from engine3d.pipeline.projecting import evaluate
from engine3d.pipeline.raster.lines import depth_bias
from engine3d.pipeline.sampling import Pair, sample, uv_and_level
from engine3d.pipeline.shade.corners import Corner, FaceCentre
from engine3d.pipeline.shade.face_rows import FaceRows, Places
from engine3d.pipeline.shade.point import SurfacePoint

Value = TypeVar("Value")

_SHARPENING = 0.75  # mip levels. A bilinear read of texels that much smaller than a pixel is as wide as the pixel


class Rays(NamedTuple):
    """Vectors at a tile's first sample, each with its change along x and along y."""

    off_axis: list[Vector]
    """From the camera's axis to the sample, at a depth of 1."""
    to_eye: list[Vector]
    """It is not of unit length."""


def rays_of(lens: Struct, tile: Struct) -> Rays:
    """Return the rays through a tile."""
    along_x, along_y = lens.right.vector() * (1 / lens.focal[0]), lens.down.vector() * (1 / lens.focal[1])
    off_axis = along_x * (tile.left - lens.centre[0]) + along_y * (tile.top - lens.centre[1]), along_x, along_y
    first, *steps = (each * (lens.orthographic - 1) for each in off_axis)
    vectors = off_axis, (first - lens.forward.vector(), *steps)
    return Rays(*([Vector(*(part.to(FLOAT) for part in each)) for each in three] for three in vectors))


class ScreenPoint(SurfacePoint):
    """The point of a surface that is seen in a pixel, with all that is interpolated from its face's row."""

    def __init__(
        self,
        faces: FaceRows,
        rays: Rays,
        layer: Struct,
        block: Block,
        rows: Lanes,
        one_face: Lanes,
        mask: Lanes,
    ) -> None:
        super().__init__(faces.context, faces.surface, faces.has_texture, faces.variant)
        self._faces, self._rays, self._layer, self._block = faces, rays, layer, block
        self._rows, self._one_face, self._mask = rows, one_face, mask
        tile = faces.tile
        self._x, self._y = either(
            tile.layer == CENTROID_LAYER,
            lambda: (block.load(tile.centroids.x), block.load(tile.centroids.y)),
            lambda: (lane_x().to(FLOAT) + block.left, lane_y().to(FLOAT) + block.top),
        )
        self.last_texel: tuple[Vector, Lanes] | None = None
        """The colour and alpha that `texture` last read."""

    @property
    def screen(self) -> tuple[Lanes, Lanes]:
        """(x, y) in the picture, in pixels from its top left corner."""
        tile, size = self._faces.tile, 1 / (lanes(1) << self._context.lens.sample_bits)
        return (self._x + tile.left + 0.5) * size, (self._y + tile.top + 0.5) * size

    def _blended_normal(self) -> Vector:
        return normalize(self._fetch(self._normal_planes, self._evaluate))

    @cached_property
    def _normal_planes(self) -> Places:
        with self._faces.gap.filling():  # normalising makes the perspective division needless
            parts = zip(*(corner.unscaled_normal for corner in self._faces.corners), strict=True)
            return self._faces.add(number for values in parts for number in self._faces.interpolator.plane(values))

    @property
    def _is_centroid(self) -> Lanes:
        """Whether a lane stands for a pixel's samples. A probe is in the same list, but is one sample."""
        is_centroid: Lanes = (self._faces.tile.layer == CENTROID_LAYER) & (self._context.lens.sample_bits > 0)
        return is_centroid

    @cached_property
    def _step(self) -> Lanes:
        """How many samples lie along the side of what one lane shades."""
        lens = self._context.lens
        return lanes(where(self._is_centroid, lanes(1) << lens.sample_bits, lens.stride), FLOAT)

    @cached_property
    def uv(self) -> tuple[Lanes, Lanes]:  # type: ignore[override]
        pair: tuple[Lanes, Lanes] = self.at_corners(lambda corner: corner.uv)
        return pair

    @cached_property
    def color(self) -> Vector:  # type: ignore[override]
        painted = self._faces.has_point_colors

        def point_colors() -> Vector:
            color: Vector = self._blend(lambda corner: corner.color, self._barycentrics(painted), painted)
            return color

        return either(painted, point_colors, self._material_color)

    @property
    def unlit_color(self) -> Vector:
        """`color`, but with paper as the background has it at this very pixel."""
        is_paper, color = (self._surface.color_source == IN_PAPER) & ~self._faces.has_point_colors, self.color
        return either(is_paper, self._paper, lambda: color)

    def _paper(self) -> Vector:
        """Paper follows a background that varies, so that it leaves no patch on it."""
        lens, tile, image = self._context.lens, self._faces.tile, self._context.lighting.paper.image

        def at_pixels() -> Vector:
            x, y = (
                (own.to(INT) + first) >> lens.sample_bits for own, first in ((self._x, tile.left), (self._y, tile.top))
            )
            _gather_paper(tile, self._context, y * (lens.width >> lens.sample_bits) + x)
            return unpack(tile.gathered.load(0).bits_as(INT))[0]

        return either(image.length > 0, at_pixels, super()._paper)

    @cached_property
    def depth(self) -> Lanes:  # type: ignore[override]
        lens, inverse_depth = self._context.lens, self._block.load(self._layer.inverse_depth)
        if not self._faces.has_sides:
            factor, addend = depth_bias(lens, self._surface)
            inverse_depth = (inverse_depth - addend) / factor
        depth: Lanes = where(lens.orthographic != 0, -inverse_depth, 1 / inverse_depth)
        return depth

    @cached_property
    def to_eye(self) -> Vector:  # type: ignore[override]
        first, along_x, along_y = self._rays.to_eye
        return normalize(along_x * self._x + (along_y * self._y + first))

    @cached_property
    def _from_eye(self) -> Vector:  # type: ignore[override]
        lens, (first, along_x, along_y) = self._context.lens, self._rays.off_axis
        off_axis = along_x * self._x + (along_y * self._y + first)
        return (
            off_axis * select(lens.orthographic != 0, 1.0, self.depth) + as_vector(lens.forward.vector()) * self.depth
        )

    def texture(self, *, affine: bool = False) -> Vector:
        """Return the texture's colour here, or white if there is none.

        `affine` interpolates the UV on the screen rather than in space, so that it warps the classic way.
        """
        if affine:
            self._variant.reads.add("affine")
        self.last_texel = self.texel(self._has_texture, bool(affine))
        return self.last_texel[0]

    def texel(self, only_if: Lanes, affine: bool = False) -> tuple[Vector, Lanes]:
        """Return the texture's colour and alpha here; or white, unless `only_if` holds."""
        places = self._uv_planes(lambda corner: corner.uv_in(self._surface.texture), only_if, affine)
        texture, lens = self._surface.texture, self._context.lens

        def read() -> tuple[Vector, Lanes]:
            (u, v), level = self._fetch(places, lambda row: uv_and_level(texture, planes_in(row), self._x, self._y))
            coarser = where(self._is_centroid, lens.sample_bits - _SHARPENING, lens.mip_bias)
            return sample(texture, u, v, level + coarser)

        return either(only_if, read, lambda: (as_vector(1.0), lanes(1.0)))

    def _uv_planes(self, uv_of: Callable[[Corner], Pair], only_if: Lanes, affine: bool = False) -> Places:
        with self._faces.gap.filling():
            planes = self._faces.interpolator.uv_planes(list(map(uv_of, self._faces.corners)), affine=affine)
            return self._faces.add((number for plane in planes for number in plane), only_if)

    def at_corners(self, function: Callable[[SurfacePoint], Value]) -> Value:
        """Call a function at the face's corners, and blend the numbers, colours or pairs that it returns."""
        blended: Value = self._blend(function, self._weights)
        return blended

    def at_face(self, function: Callable[[SurfacePoint], Value]) -> Value:
        """Call a function once for the whole face, at its centre and with its own normal."""
        value: Value = self._of_face(lambda: every_branch(partial(function, FaceCentre(self._faces))))
        return value

    def _of_face(self, work_out: Callable[[], Value], only_if: Lanes | None = None) -> Value:
        with self._faces.gap.filling():
            places = self._faces.add(parts_of(value := work_out()), only_if)
        fetched: Value = self._fetch(places, lambda row: map_parts(lambda _: row.pop(0), value))
        return fetched

    def _blend(
        self, function: Callable[[Corner], Any], weights: tuple[Lanes, Lanes], only_if: Lanes | None = None
    ) -> Any:
        with self._faces.gap.filling():  # each number at the first corner, and its changes to the other two
            values = [every_branch(partial(function, corner)) for corner in self._faces.corners]
            triples = zip(*map(parts_of, values), strict=True)
            places = self._faces.add((number for a, b, c in triples for number in (a, b - a, c - a)), only_if)

        def blend(row: list[Lanes]) -> Any:
            parts = (
                to_third * weights[1] + (to_second * weights[0] + first)
                for first, to_second, to_third in planes_in(row)
            )
            return map_parts(lambda _: next(parts), values[0])

        return self._fetch(places, blend)

    @cached_property
    def _weights(self) -> tuple[Lanes, Lanes]:
        return self._barycentrics()

    def _barycentrics(self, only_if: Lanes | None = None) -> tuple[Lanes, Lanes]:
        """Return how much the second and the third corner count at each sample."""
        with self._faces.gap.filling():
            planes = self._faces.interpolator.barycentrics
            places = self._faces.add((number for plane in planes for number in plane), only_if)
        total, second, third = self._fetch(places, self._evaluate)
        # Snapping can give a face a sample that lies just outside it; on a sliver, that is far outside.
        second = clamp(second * (1 / total))
        return second, clamp(third * (1 / total), 0.0, 1 - second)

    def _evaluate(self, row: list[Lanes]) -> Vector:
        return Vector(*(evaluate(plane, self._x, self._y) for plane in planes_in(row)))

    def _fetch(self, places: Places, use: Callable[[list[Lanes]], Value]) -> Value:
        """Read part of each sample's face row. Where a block shows one face, as most do, one read serves all lanes."""
        tile, start, count = self._faces.tile, places.offset.value + places.within.start, len(places.within)

        def shared() -> list[Lanes]:
            row = tile.face_rows.after(self._rows.lane(0).as_index() + start)
            return [row[place] for place in range(count)]

        def gathered() -> list[Lanes]:
            _gather(tile, self._rows + start, count)
            return [tile.gathered.load(place * width()) for place in range(count)]

        return either(self._one_face, lambda: use(shared()), lambda: use(gathered()))


@subroutine
def _gather(tile: Struct, starts: Lanes, count: Lanes) -> None:
    """Transpose part of each lane's face row into `tile.gathered`. So many vectors would spill anyway."""
    rows = each_lane(starts)
    for place in loop(0, count, 4):
        for offset, column in enumerate(tile.face_rows.after(place).gather_fours(rows)):
            tile.gathered.store((place + offset) * width(), column)


@subroutine
def _gather_paper(tile: Struct, context: Struct, pixels: Lanes) -> None:
    """Put the paper's packed colours into `tile.gathered`. Idle lanes may ask for any pixel."""
    image = context.lighting.paper.image
    tile.gathered.store(0, image[clamp(pixels, 0, image.length.to(INT) - 1)].bits_as(FLOAT))


def planes_in(row: list[Lanes]) -> list[Vector]:
    """Take numbers three at a time."""
    return [Vector(*row[start : start + 3]) for start in range(0, len(row), 3)]
