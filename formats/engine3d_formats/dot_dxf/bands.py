"""Polylines with a width."""

from itertools import pairwise

import numpy as np
from ezdxf.math import Vec3

from engine3d_formats.dot_dxf.colors import Paint
from engine3d_formats.dot_dxf.dashes import between, cut, scaled
from engine3d_formats.dot_dxf.sketch import Pen, Role

_LONGEST_MITRE = 4  # in half widths


def bands_of(points: list[Vec3], widths: list[tuple[float, float]]) -> list[list[Vec3]]:
    """Return the outline of each stretch of a wide line, from its right start on, mitred where stretches meet."""
    lefts = [Vec3(start.y - end.y, end.x - start.x).normalize() for start, end in pairwise(points)]
    closed = points[0] == points[-1]
    befores = [lefts[-1] if closed else lefts[0], *lefts[:-1]]
    afters = [*lefts[1:], lefts[0] if closed else lefts[-1]]
    bands = []
    for (start, end), width, before, left, after in zip(pairwise(points), widths, befores, lefts, afters, strict=True):
        at_start, at_end = _mitre(left, before) * (width[0] / 2), _mitre(left, after) * (width[1] / 2)
        bands.append([start - at_start, end - at_end, end + at_end, start + at_start])
    return bands


def _mitre(own: Vec3, other: Vec3) -> Vec3:
    openness = 1 + own.dot(other)
    return (own + other) / openness if openness > 2 / _LONGEST_MITRE**2 else own


def draw_bands(bands: list[list[Vec3]], pen: Pen) -> None:
    """Fill the stretches of a flat line. It is dashed by its own line type or its layer's, but not by an insert's."""
    own, corners = pen.properties, np.array([[corner.xyz for corner in band] for band in bands])
    if dashes := scaled(own.paint.resolved(own.layer.paint, Paint()).dashes, own.dash_scale * pen.sketch.dash_scale):
        lengths = np.linalg.norm(corners[:, 1:3].mean(axis=1) - corners[:, ::3].mean(axis=1), axis=1)
        if not isinstance(pieces := cut(lengths, dashes, pen.budget), str):  # else its centre line is counted
            (right_start, right_end, left_end, left_start), shares = corners[pieces[0]].swapaxes(0, 1), pieces[1]
            sides = between(right_start, right_end, shares), between(left_start, left_end, shares[:, ::-1])
            corners = np.concatenate(sides, axis=1)
    triangles = corners[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 3)
    has_size = (triangles != np.roll(triangles, 1, axis=1)).any(axis=2).all(axis=1)
    pen.but(annotation=True, role=Role.FILL).triangles(triangles[has_size])


def draw_walls(bands: list[list[Vec3]], sweep: Vec3, pen: Pen) -> None:
    """Draw the body that the stretches sweep out."""
    for before, band, after in zip(bands[-1:] + bands[:-1], bands, bands[1:] + bands[:1], strict=True):
        pen.polygon(band[::-1])
        pen.polygon([corner + sweep for corner in band])
        pen.walls(band[:2], sweep)
        pen.walls(band[2:], sweep)
        if band[1:3] != [after[0], after[3]]:
            pen.walls(band[1:3], sweep)
        if before[1:3] != [band[0], band[3]]:
            pen.walls([band[3], band[0]], sweep)
