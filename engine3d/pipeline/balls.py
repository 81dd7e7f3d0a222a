"""Traced geometry of the balls that a cloud's points are drawn as, for culling, rasterising and shading.

A ball that is sized in the world is a true sphere, so perspective stretches it. One that is sized in pixels is seen
square on wherever it is, and so is a circle.
"""

import math
from typing import NamedTuple

from engine3d.jit.control import Variable, when
from engine3d.jit.functions import clamp, maximum, minimum, sqrt, where
from engine3d.jit.lanes import FLOAT, INT, Lanes, Number
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector
from engine3d.pipeline.layout.scene import NO_SIZES
from engine3d.pipeline.projecting import clip_matrix, oversampling_at

_LARGEST_RADIUS = 1e9  # samples
_HALF_DIAGONAL = 0.71  # a circle of this radius cannot fall between the points of a grid


class Ball(NamedTuple):
    """Where a ball is seen."""

    x: Lanes
    """Its centre, in samples from the tile's corner."""
    y: Lanes
    depth: Lanes
    radius_x: Lanes
    """In samples, at that depth."""
    radius_y: Lanes
    radius: Lanes
    """In depth."""

    def front(self, x: Lanes, y: Lanes, slant: tuple[Lanes, Lanes]) -> tuple[Lanes, Vector]:
        """Tell whether the ray through a sample meets it, and return the normal there: right, down and forward.

        In radii from the centre, the ray is `(right, down, 0) + t · (*slant, 1)`, which stays exact for a tiny ball.
        """
        right, down, (slant_x, slant_y) = (x - self.x) * (1 / self.radius_x), (y - self.y) * (1 / self.radius_y), slant
        along, squared_length = right * slant_x + down * slant_y, 1 + slant_x * slant_x + slant_y * slant_y
        discriminant = along * along + squared_length * (1 - right * right - down * down)
        t = (along + sqrt(maximum(discriminant, 0.0))) / -squared_length
        return discriminant >= 0, Vector(right + slant_x * t, down + slant_y * t, t)


def ball_at(lens: Struct, tile: Struct, surface: Struct, placement: Struct, point: Vector, size: Lanes) -> Ball:
    """Project a point of a mesh, which has that `size` if its surface goes by sizes. None is less than a pixel wide."""
    x, y, w, z = (row(point) for row in clip_matrix(placement))
    orthographic, focal = lens.orthographic != 0, lens.focal[1].to(FLOAT)
    depth = where(orthographic, -z / w, w / z)
    sample = where(orthographic, 1.0, depth) / focal
    in_samples, in_world = radii(surface, placement.scale, size, *_oversampling_round(lens, x / w, y / w))
    radius = clamp(in_world / sample, in_samples, _LARGEST_RADIUS)
    aspect = where(surface.point_in_pixels != 0, 1.0, (lens.focal[0] / lens.focal[1]).to(FLOAT))
    # A circle must stay whole, so it is flattened if it would reach the near plane.
    near = where(orthographic, -lens.most_inverse_depth, 1 / lens.most_inverse_depth)
    thickness = minimum(radius * sample, where(surface.point_in_pixels != 0, (depth - near) / 2, math.inf))
    return Ball(x / w - tile.left, y / w - tile.top, depth, radius * aspect, radius, thickness)


def _oversampling_round(lens: Struct, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """Return the `pixel_size` and `gap` at balls' centres. By the tile in hand, a ball would be torn at its borders."""
    found = Variable((lens.pixel_size, lens.gap))
    with when(lens.zooms.length > 0, rare=True):
        place = (clamp(each, 0.0, (side - 1).to(FLOAT)).to(INT) for each, side in ((x, lens.width), (y, lens.height)))
        found.value = oversampling_at(lens, *place)
    pixel_size, gap = found.value
    return pixel_size, gap


def radii(surface: Struct, scale: Lanes, size: Lanes, pixel_size: Lanes, gap: Lanes) -> tuple[Lanes, Lanes]:
    """Return the least radius of a ball in samples, and in the world."""
    radius = 0.5 * surface.point_size * where(surface.sizes != NO_SIZES, size, 1.0)
    in_pixels = surface.point_in_pixels != 0
    in_samples = maximum(maximum(where(in_pixels, radius, 0.0), 0.5) * pixel_size, gap * _HALF_DIAGONAL)
    return in_samples, where(in_pixels, 0.0, radius * scale)


def slant_at(lens: Struct, tile: Struct, surface: Struct, x: Number, y: Number) -> tuple[Lanes, Lanes]:
    """Return how far right and down the ray through a sample goes for a step forward, as a surface's balls see it."""
    is_slanted = (lens.orthographic == 0) & (surface.point_in_pixels == 0)
    right, down = (
        (place + (corner - lens.centre[axis]).to(FLOAT)) * where(is_slanted, (1 / lens.focal[axis]).to(FLOAT), 0.0)
        for axis, (place, corner) in enumerate(((x, tile.left), (y, tile.top)))
    )
    return right, down
