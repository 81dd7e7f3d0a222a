"""The second half of a shading program: a block of samples, as a mode sees it."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

from engine3d.jit.control import either, every_branch
from engine3d.jit.functions import clamp, normalize, where
from engine3d.jit.lanes import FLOAT, Lanes, lanes, select
from engine3d.jit.memory import Struct, each_lane
from engine3d.jit.vectors import Vector, as_vector, map_parts, parts_of
from engine3d.pipeline.blocks import Block, lane_x, lane_y
from engine3d.pipeline.layout import FACES
from engine3d.pipeline.raster.lines import lift
from engine3d.pipeline.shade.corners import FaceCentre, FaceRows
from engine3d.pipeline.shade.point import SurfacePoint
from engine3d.pipeline.shade.sampling import mip_level, sample

Value = TypeVar("Value")


def rays_to_eye(lens: Struct, tile: Struct) -> list[Vector]:
    """Return the way to the eye from a tile's first sample, not of unit length, and its change with x and with y."""
    spread = lens.orthographic - 1
    along_x, along_y = lens.right.vector() * (spread / lens.focal[0]), lens.down.vector() * (spread / lens.focal[1])
    first = along_x * (tile.left - lens.centre[0]) + along_y * (tile.top - lens.centre[1]) - lens.forward.vector()
    return [Vector(*(part.to(FLOAT) for part in ray)) for ray in (first, along_x, along_y)]


class Pixel(SurfacePoint):
    """The point of a surface that is seen in a pixel: the first argument of every shading mode."""

    def __init__(self, faces: FaceRows, rays: list[Vector], block: Block, rows: Lanes, one_face: Lanes) -> None:
        super().__init__(faces.frame, faces.surface, faces.variant.textured, faces.asked)
        self._faces, self._block, self._rows, self._one_face = faces, block, rows, one_face
        self._rays = rays
        self._x, self._y = lane_x().to(FLOAT) + block.left, lane_y().to(FLOAT) + block.top
        self.texel: tuple[Vector, Lanes] | None = None
        """The colour and alpha that `texture` last read."""

    @property
    def screen(self) -> tuple[Lanes, Lanes]:
        """(x, y) in the picture, in pixels from its top left corner."""
        tile, size = self._faces.tile, 1 / (lanes(1) << self._frame.lens.sample_bits)
        return (self._x + tile.left + 0.5) * size, (self._y + tile.top + 0.5) * size

    @cached_property
    def normal(self) -> Vector:  # type: ignore[override]
        with self._faces.gap.filling():  # normalising makes the usual division needless
            parts = zip(*(corner.rough_normal for corner in self._faces.corners), strict=True)
            places = self._faces.add(number for values in parts for number in self._faces.plane(values))
        return normalize(self._fetch(places, lambda row: Vector(*self._evaluate(row))))

    @cached_property
    def uv(self) -> tuple[Lanes, Lanes]:  # type: ignore[override]
        pair: tuple[Lanes, Lanes] = self.at_corners(lambda corner: corner.uv)
        return pair

    @cached_property
    def color(self) -> Vector:  # type: ignore[override]
        painted = self._faces.variant.point_colors
        color: Vector = self.at_corners(lambda corner: corner.color) if painted else self._surface.color.vector()
        return color

    @cached_property
    def depth(self) -> Lanes:  # type: ignore[override]
        lens, nearness = self._frame.lens, self._block.load(self._faces.tile.nearness)
        if self._faces.variant.primitive != FACES:
            factor, addend = lift(lens, self._surface)
            nearness = (nearness - addend) / factor
        depth: Lanes = where(lens.orthographic != 0, -nearness, 1 / nearness)
        return depth

    @cached_property
    def to_eye(self) -> Vector:  # type: ignore[override]
        first, along_x, along_y = self._rays
        return normalize(along_x * self._x + (along_y * self._y + first))

    @cached_property
    def _from_eye(self) -> Vector:  # type: ignore[override]
        lens, tile = self._frame.lens, self._faces.tile
        x, y = self._x + (tile.left - lens.centre[0]), self._y + (tile.top - lens.centre[1])
        off_axis = as_vector(lens.right.vector() / lens.focal[0] * x + lens.down.vector() / lens.focal[1] * y)
        return (
            off_axis * select(lens.orthographic != 0, 1.0, self.depth) + as_vector(lens.forward.vector()) * self.depth
        )

    def texture(self, *, affine: bool = False) -> Vector:
        """Return the texture's colour here, or white if there is none. Its alpha makes the pixel see-through.

        `affine` interpolates the UV on the screen rather than in space, so that it warps the classic way.
        """
        if not self._textured:
            return Vector(1.0, 1.0, 1.0)
        with self._faces.gap.filling():
            uvs = zip(*(corner.uv for corner in self._faces.corners), strict=True)
            planes = [self._faces.plane(values, affine=affine) for values in ((1.0, 1.0, 1.0), *uvs)]
            places = self._faces.add(number for plane in planes for number in plane)

        def uv_and_level(row: list[Lanes]) -> tuple[Any, ...]:
            total, u, v = self._evaluate(row)
            scale = 1 / total
            u, v = u * scale, v * scale
            along_x, along_y = ((row[3 + axis] - u * row[axis], row[6 + axis] - v * row[axis]) for axis in (0, 1))
            return (u, v), mip_level(self._surface.texture, along_x, along_y, scale)

        uv, level = self._fetch(places, uv_and_level)
        self.texel = sample(self._surface.texture, uv[0], uv[1], level)
        return self.texel[0]

    def at_corners(self, function: Callable[[SurfacePoint], Value]) -> Value:
        """Call a function at the face's corners, and blend the numbers, colours or pairs that it returns."""
        (shape, places), weights = self._corner_values(function), self._weights

        def blend(row: list[Lanes]) -> Any:
            parts = (_weighted(row[start : start + 3], weights) for start in range(0, len(row), 3))
            return map_parts(lambda _: next(parts), shape)

        blended: Value = self._fetch(places, blend)
        return blended

    def at_face(self, function: Callable[[SurfacePoint], Value]) -> Value:
        """Call a function once for the whole face, at its centre and with its own normal."""
        with self._faces.gap.filling():
            value = every_branch(partial(function, FaceCentre(self._faces)))
            places = self._faces.add(parts_of(value))
        fetched: Value = self._fetch(places, lambda row: map_parts(lambda _: row.pop(0), value))
        return fetched

    def _corner_values(self, function: Callable[[SurfacePoint], Any]) -> tuple[Any, range]:
        """Add each number's value at the first corner, and its changes to the other two, to the faces' rows."""
        with self._faces.gap.filling():
            values = [every_branch(partial(function, corner)) for corner in self._faces.corners]
            triples = zip(*map(parts_of, values), strict=True)
            return values[0], self._faces.add(number for a, b, c in triples for number in (a, b - a, c - a))

    @cached_property
    def _weights(self) -> tuple[Lanes, Lanes]:
        """Return how much the second and the third corner count at each sample."""
        with self._faces.gap.filling():
            places = self._faces.add(number for plane in self._faces.planes for number in plane)
        total, second, third = self._fetch(places, lambda row: Vector(*self._evaluate(row)))
        # Snapping can give a face a sample that lies just outside it; on a sliver, that is far outside.
        second = clamp(second * (1 / total))
        return second, clamp(third * (1 / total), 0.0, 1 - second)

    def _evaluate(self, planes: list[Lanes]) -> list[Lanes]:
        return [planes[k] * self._x + (planes[k + 1] * self._y + planes[k + 2]) for k in range(0, len(planes), 3)]

    def _fetch(self, places: range, use: Callable[[list[Lanes]], Value]) -> Value:
        """Read part of each sample's face row. Where a block shows one face, as most do, one read serves all lanes."""
        rows = self._faces.tile.face_rows

        def gather() -> list[Lanes]:
            fours = [rows.gather_fours([row + offset for row in each_lane(self._rows)]) for offset in places[::4]]
            return [number for four in fours for number in four][: len(places)]

        return either(
            self._one_face,
            lambda: use([rows[self._rows.lane(0).as_index() + place] for place in places]),
            lambda: use(gather()),
        )


def _weighted(values: list[Lanes], weights: tuple[Lanes, Lanes]) -> Lanes:
    return values[2] * weights[1] + (values[1] * weights[0] + values[0])
