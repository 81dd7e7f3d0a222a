"""Filling rings in a plane: Clipper finds their union, and earcut cuts that into triangles."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyclipper
from mapbox_earcut import triangulate_float64
from numpy.typing import NDArray

from engine3d.maths.arrays import Bools, Floats, Ints, ranges
from engine3d.maths.welding import first_alike

_GRID = 2.0**40  # Clipper takes whole numbers
_HAIRLINE = 2.0**-18 * _GRID
_MOST_LINES = 2000  # across a region


class Region(NamedTuple):
    """Triangles in a plane, counter-clockwise."""

    points: Floats
    sources: Ints
    """The row of each point among all those of the rings, or -1 if it is new."""
    faces: Ints
    is_inner: Bools
    """(f, 3): which sides are no part of the outline."""


def filled(rings: list[Floats], may_touch: bool) -> Region:
    """Return all that rings within ±1 wind round, more often counter-clockwise than clockwise."""
    paths = [np.rint(ring * _GRID).astype(np.int64) for ring in rings]
    tree = _union([path.tolist() for path in paths])
    if may_touch:
        tree = _without_hairlines(tree)
    points: list[Ints] = [np.empty((0, 2), np.int64)]
    faces: list[Ints] = [np.empty((0, 3), np.intp)]
    count = 0
    for polygon in _polygons(tree):
        points.append(np.concatenate(polygon))
        faces.append(count + _triangles(points[-1], np.cumsum(list(map(len, polygon)), dtype=np.uint32)))
        count += len(points[-1])
    given, corners, triangles = np.concatenate(paths), np.concatenate(points), np.concatenate(faces)
    first = first_alike(*np.concatenate([given, corners]).T)[len(given) :]
    starts, ends = first[triangles], first[np.roll(triangles, -1, axis=1)]
    is_inner = np.isin(starts << 32 | ends, ends << 32 | starts)
    return Region(corners / _GRID, np.where(first < len(given), first, -1), triangles, is_inner)


def _union(paths: list[Any]) -> Any:
    clipper = pyclipper.Pyclipper()
    clipper.PreserveCollinear = True  # they are corners of the faces beside the cap
    try:
        clipper.AddPaths(paths, pyclipper.PT_SUBJECT)
    except pyclipper.ClipperException:  # none has any area
        return pyclipper.PyPolyNode()
    return clipper.Execute2(pyclipper.CT_UNION, pyclipper.PFT_POSITIVE, pyclipper.PFT_POSITIVE)


def _without_hairlines(tree: Any) -> Any:
    """Morphological closing, for the slits that rounding leaves between parts. If there are none, nothing moves."""
    paths = closed = pyclipper.PolyTreeToPaths(tree)
    for distance in (_HAIRLINE, -_HAIRLINE):
        offset = pyclipper.PyclipperOffset(miter_limit=100)
        offset.AddPaths(closed, pyclipper.JT_MITER, pyclipper.ET_CLOSEDPOLYGON)
        closed = offset.Execute(distance)
    return _union(closed) if _perimeter(closed) < _perimeter(paths) - 256 * _HAIRLINE else tree


def _perimeter(paths: list[Any]) -> float:
    return sum(float(np.hypot(*np.diff([*path, path[0]], axis=0).T).sum()) for path in paths)


def _polygons(tree: Any) -> Iterator[list[Ints]]:
    """Yield each outline, followed by its holes."""
    outlines = list(tree.Childs)
    for outline in outlines:
        yield [np.array(node.Contour, np.int64) for node in (outline, *outline.Childs)]
        outlines += [island for hole in outline.Childs for island in hole.Childs]


def _triangles(corners: Ints, ends: NDArray[np.uint32]) -> Ints:
    """Earcut may pass over corners on a straight side. They are put back, so the cap meets its rim edge to edge."""
    faces: Ints = triangulate_float64(corners.astype(np.float64), ends).astype(np.intp).reshape(-1, 3)
    if len(faces) == len(corners) + 2 * len(ends) - 4:
        return faces
    following = np.arange(1, len(corners) + 1)
    following[ends - 1] = np.append(0, ends[:-1])
    after, rows, places = following.tolist(), faces.tolist(), corners.tolist()
    shared = {(face[corner], face[corner - 1]) for face in rows for corner in range(3)}
    for row, face in enumerate(rows):
        for a, b, c in (face, face[1:] + face[:1], face[2:] + face[:2]):
            is_long = (middle := after[a]) not in (b, c) and (a, b) not in shared
            if is_long and _lies_between(places[a], places[middle], places[b]):
                rows[row] = []
                rows += [[a, middle, c], [middle, b, c]]
                shared |= {(middle, c), (c, middle)}
                break
    return np.array([face for face in rows if face], np.intp).reshape(-1, 3)


def _lies_between(start: list[int], point: list[int], end: list[int]) -> bool:
    (x, y), (u, v) = (point[0] - start[0], point[1] - start[1]), (end[0] - start[0], end[1] - start[1])
    return 0 < x * u + y * v < u * u + v * v and abs(x * v - y * u) <= abs(u) + abs(v)


def outline_of(faces: Ints, is_inner: Bools) -> Ints:
    """Return the (n, 2) sides of some faces that are not inner ones."""
    sides: Ints = np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1)[~is_inner]
    return sides


def hatching(region: Region, way: Floats, spacing: float, phase: float) -> Floats:
    """Return (n, 2, 2) lines across a region, along a unit vector. They are `phase` + k × `spacing` to its left."""
    axes = np.array([way, (-way[1], way[0])])
    sides = outline_of(region.faces, region.is_inner)
    along, across = np.moveaxis((region.points @ axes.T)[sides], -1, 0)
    spacing *= max(np.ceil(np.ptp(across) / _MOST_LINES / spacing), 1)
    levels = (across - (phase := phase % spacing)) / spacing
    first, end = np.ceil(np.sort(levels, axis=1)).astype(np.intp).T
    rows, lines = np.arange(len(sides)).repeat(end - first), ranges(first, end - first)
    shares = (lines - levels[rows, 0]) / (levels[rows, 1] - levels[rows, 0])
    places = along[rows, 0] + shares * (along[rows, 1] - along[rows, 0])
    order = np.lexsort([places, lines])  # each line goes in and out by turns
    ends: Floats = np.column_stack([places, lines * spacing + phase])[order] @ axes
    return ends[: len(ends) // 2 * 2].reshape(-1, 2, 2)
