"""Filling loops in a plane, which may nest, touch and cross. Clipper finds their union, and earcut triangulates it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyclipper
from mapbox_earcut import triangulate_float64

from engine3d.maths.arrays import Floats, Ints, box_around, ranges

EVEN_ODD, NONZERO, POSITIVE = pyclipper.PFT_EVENODD, pyclipper.PFT_NONZERO, pyclipper.PFT_POSITIVE
"""Fill rules: which winding numbers are inside."""

_STEPS = 2.0**40  # Clipper works in whole numbers: so many across the region
_SLIT = 2.0**-18 * _STEPS
_MOST_LINES = 2000  # of hatching, across a region


class Region(NamedTuple):
    """Counter-clockwise triangles, which meet the outline edge to edge."""

    points: Floats
    faces: Ints
    following: Ints
    """The next point along the outline, which has the region on its left."""

    def hatching(self, direction: Floats, spacing: float, offset: float) -> Floats:
        """Return (n, 2, 2) lines across it, along a unit vector and `offset` + k × `spacing` to the left of that."""
        axes = np.array([direction, (-direction[1], direction[0])])
        along, across = (np.column_stack([each, each[self.following]]) for each in axes @ self.points.T)
        least = np.ptp(across) / _MOST_LINES
        spacing = max(spacing, least + -least % spacing)  # a multiple, so that the lines stay where they are
        levels = (across - (offset := offset % spacing)) / spacing
        first, end = np.ceil(np.sort(levels, axis=1)).astype(np.intp).T
        rows, lines = np.arange(len(levels)).repeat(end - first), ranges(first, end - first)
        shares = (lines - levels[rows, 0]) / (levels[rows, 1] - levels[rows, 0])
        places = along[rows, 0] + shares * (along[rows, 1] - along[rows, 0])
        order = np.lexsort([places, lines])  # each line goes in and out by turns
        ends: Floats = np.column_stack([places, lines * spacing + offset])[order] @ axes
        return ends.reshape(-1, 2, 2)


def filled(loops: Sequence[Floats], *, nonzero: bool = False) -> Floats:
    """Return (t, 3, 2) triangles for what lies in an odd number of loops or, as in a font, what they wind round."""
    region = region_of(loops, NONZERO if nonzero else EVEN_ODD)
    return np.empty((0, 3, 2)) if region is None else region.points[region.faces]


def region_of(loops: Sequence[Floats], rule: int, *, closes_slits: bool = False) -> Region | None:
    """Return what (n, 2) loops enclose by a fill rule, or None if that has no area."""
    if not (loops := [loop for loop in loops if len(loop) > 2]):
        return None
    low, high = box_around(np.concatenate(loops))
    if not np.isfinite(extent := (high - low).max()):
        raise ValueError("a loop is not finite")
    step = extent / _STEPS or 1.0
    tree = _union([np.rint((loop - low) / step).astype(np.int64).tolist() for loop in loops], rule)
    outlines = list((_without_slits(tree) if closes_slits else tree).Childs)
    points, faces, following = list[list[int]](), list[Ints](), list[int]()
    for outline in outlines:
        outlines += [island for hole in outline.Childs for island in hole.Childs]
        first, ends = len(points), []
        for ring in (outline, *outline.Childs):
            following += [*range(len(points) + 1, len(points) + len(ring.Contour)), len(points)]
            points += ring.Contour
            ends.append(len(points) - first)
        own = triangulate_float64(np.array(points[first:], np.float64), np.array(ends, np.uint32)).reshape(-1, 3)
        is_complete = len(own) == ends[-1] + 2 * len(ends) - 4  # by Euler's formula
        rows = own.astype(np.intp) + first
        faces.append(rows if is_complete else _with_collinear_points(rows.tolist(), points, following))
    if not sum(map(len, faces)):
        return None
    return Region(np.array(points) * step + low, np.concatenate(faces), np.array(following))


def _union(paths: list[Any], rule: int) -> Any:
    clipper = pyclipper.Pyclipper()
    clipper.PreserveCollinear = True  # they may be corners of faces beside the region
    try:
        clipper.AddPaths(paths, pyclipper.PT_SUBJECT)
    except pyclipper.ClipperException:  # none has an area
        return pyclipper.PyPolyNode()
    return clipper.Execute2(pyclipper.CT_UNION, rule, rule)


def _without_slits(tree: Any) -> Any:
    """Morphological closing, for the slits that rounding leaves between loops. If there are none, nothing moves."""
    paths = closed = pyclipper.PolyTreeToPaths(tree)
    for distance in (_SLIT, -_SLIT):
        offset = pyclipper.PyclipperOffset(miter_limit=100)
        offset.AddPaths(closed, pyclipper.JT_MITER, pyclipper.ET_CLOSEDPOLYGON)
        closed = offset.Execute(distance)
    return _union(closed, POSITIVE) if _perimeter(closed) < _perimeter(paths) - 256 * _SLIT else tree


def _perimeter(paths: list[Any]) -> float:
    return sum(float(np.hypot(*np.diff([*path, path[0]], axis=0).T).sum()) for path in paths)


def _with_collinear_points(faces: list[list[int]], points: list[list[int]], following: list[int]) -> Ints:
    """Earcut may pass over points on a straight side, which leaves T-junctions. Split the faces there."""
    inner = {(face[corner], face[corner - 1]) for face in faces for corner in range(3)}
    for row, face in enumerate(faces):
        for a, b, c in (face, face[1:] + face[:1], face[2:] + face[:2]):
            skips = (middle := following[a]) not in (b, c) and (a, b) not in inner
            if skips and _lies_between(points[a], points[middle], points[b]):
                faces[row] = []
                faces += [[a, middle, c], [middle, b, c]]
                inner |= {(middle, c), (c, middle)}
                break
    return np.array([face for face in faces if face], np.intp).reshape(-1, 3)


def _lies_between(start: list[int], point: list[int], end: list[int]) -> bool:
    (x, y), (u, v) = (point[0] - start[0], point[1] - start[1]), (end[0] - start[0], end[1] - start[1])
    return 0 < x * u + y * v < u * u + v * v and abs(x * v - y * u) <= abs(u) + abs(v)
