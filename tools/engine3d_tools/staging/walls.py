"""Telling which parts may be walls or ground, by their boxes and a sample of their faces."""

from collections.abc import Sequence

import numpy as np

from engine3d.maths.arrays import Bools, Floats, area_vectors
from engine3d_tools.staging.parts import Part, box_of, pieces_of, plainness

THIN = 0.025
"""The thickness of a sheet, over its length."""
PLAIN = 0.8
"""The `plainness` of a wall."""

_MOSTLY_PLAIN = 0.5
_WALL, _INNER_WALL = 0.45, 0.7  # of the whole, along two axes; that of a square room on the slant spans a half
_AT_THE_EDGE = 0.08
_COARSE = 0.04  # an edge's length over the size; a dome of 72 segments has longer ones


def taken_apart(parts: list[Part]) -> list[Part]:
    """Return the parts, with the largest in pieces if it may be a setting and its subject in one mesh."""
    largest = max(parts, key=lambda part: part.size, default=None)
    if largest is None or largest.obj.deforms or len(largest.mesh.segments) or not _has_coarse_outside(largest):
        return parts
    if plainness(largest.triangles(len(largest.faces))) < _MOSTLY_PLAIN:
        return parts
    return [*pieces_of(largest), *(part for part in parts if part is not largest)]


def spans_as_a_wall(parts: Sequence[Part]) -> Bools:
    """Tell which parts are large enough to be walls. The ground may reach far beyond the walls."""
    upright = [part for part in parts if not is_level(part)]
    (low, high), boxes = box_of(upright or parts), np.array([part.box for part in parts])
    extents, gaps = boxes[:, 1] - boxes[:, 0], np.minimum(boxes[:, 0] - low, high - boxes[:, 1])
    gaps[:, 2] = high[2] - boxes[:, 1, 2]  # furniture too reaches the floor
    least = np.where((gaps <= _AT_THE_EDGE * (high - low)).any(axis=1), _WALL, _INNER_WALL)
    spans: Bools = (extents >= np.outer(least, high - low)).sum(axis=1) >= 2
    return spans


def opaque(parts: list[Part]) -> list[Part]:
    """Return the parts that hide what is behind them, as a cloud or a glass case does not."""
    surfaces = [part for part in parts if part.size and len(part.faces)]
    return [part for part in surfaces if any(each.opacity == 1 and not each.transmission for each in part.materials)]


def holds(box: Floats, point: Floats) -> bool:
    """Tell whether a point is inside a box."""
    return bool(((box[0] < point) & (point < box[1])).all())


def is_level(part: Part, thickest: float = THIN) -> bool:
    """Tell whether a part's height is less than some share of its shorter side."""
    width, depth, height = part.extent.tolist()
    return bool(height < thickest * min(width, depth))


def is_sheet(part: Part, thickest: float) -> bool:
    """Tell whether a part is a thin slab, or an open surface with no more shape than a photographer's sweep."""
    if plainness(triangles := part.triangles()) < PLAIN:
        return False
    vectors = area_vectors(triangles)
    areas = np.linalg.norm(vectors, axis=1)
    thickness = np.ptp(triangles @ vectors[areas.argmax()]) / areas.max()
    is_open = np.linalg.norm(vectors.sum(axis=0)) > 0.55 * areas.sum()  # a bowl has a half
    return bool(is_open or thickness < min(THIN * part.size, thickest))


def _has_coarse_outside(part: Part) -> bool:
    """Tell whether a long edge reaches an end of a mesh, as in a setting, and not in a scan or a fine model."""
    if len(part.faces) < 2 or (bounds := part.mesh.bounds) is None:
        return False
    extent = bounds[1] - bounds[0]
    is_at_end = part.points[:, extent.argmax()] == bounds[1, extent.argmax()]
    corners = part.points[part.faces[np.flatnonzero(is_at_end.take(part.faces)) // 3]]
    return bool(np.ptp(corners, axis=1).max(initial=0) > _COARSE * extent.max())
