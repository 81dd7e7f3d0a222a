"""The shells of a mesh: sets of faces that hang together by edges which have two faces each."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints
from engine3d.maths.welding import first_alike, sort_numbered, weld
from engine3d.scene.mesh import Mesh, Rest
from engine3d.scene.topology import connect, next_corner

_MOST_DISSENT = 0.1  # the share of a shell that may be wound against the rest, for its winding to be believed


class Winding(NamedTuple):
    """Faces, or shells, joined into shells."""

    shells: Ints
    """The number of each item's shell."""
    is_flipped: Bools
    """Whether each item is wound against most of its shell."""
    is_sure: Bools
    """Whether each shell is wound so evenly that this tells its inside from its outside."""


class Shells(NamedTuple):
    """All that caps need to know of a mesh, wherever the plane is."""

    winding: Winding
    """Of the faces. Those that have no area, or only back another, are in shell -1."""
    borders: Ints
    """(b, 2) points: the edges that have one face only, in the direction of their shell's winding."""
    border_shells: Ints
    areas: Floats
    """Of each shell, if there are any borders."""
    boxes: Floats
    """(s, 2, 3), likewise."""


_known: WeakKeyDictionary[Rest, Shells] = WeakKeyDictionary()


def shells_of(mesh: Mesh) -> Shells:
    """Return those of a mesh that has faces. They go by position, and by its shape at rest."""
    return _known.get(mesh.rest) or _known.setdefault(mesh.rest, _shells(mesh.rest.points, mesh.faces))


def match_edges(starts: Ints, ends: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the rows of some sides that are alone on their edge; and the first and second of those that are two."""
    edges, sides = sort_numbered(first_alike(np.minimum(starts, ends), np.maximum(starts, ends)))
    firsts = np.flatnonzero(np.diff(edges, prepend=-1))
    counts = np.diff(firsts, append=len(edges))
    pairs = firsts[counts == 2]
    return sides[firsts[counts == 1]], sides[pairs], sides[pairs + 1]


def wind_alike(weights: Floats, ones: Ints, others: Ints, opposed: Bools) -> Winding:
    """Join items along links, of which the `opposed` ones join opposite windings. The heavier winding prevails."""
    joined = connect(len(weights), ones, others, opposed.astype(np.intp))
    is_head, is_odd = joined == np.arange(0, 2 * len(joined), 2), joined & 1 == 1
    shells = (is_head.cumsum() - 1)[joined >> 1]
    odd, total = np.bincount(shells, weights * is_odd), np.bincount(shells, weights)
    return Winding(shells, is_odd != (2 * odd > total)[shells], np.minimum(odd, total - odd) <= _MOST_DISSENT * total)


def _shells(points: Floats, all_faces: Ints) -> Shells:
    place = weld(points)[all_faces]
    rows = np.flatnonzero((place[:, 0] != place[:, 1]) & (place[:, 1] != place[:, 2]) & (place[:, 2] != place[:, 0]))
    starts, ends = _sides(place[rows])
    lone, ones, others = match_edges(starts, ends)
    if len(lone) + 2 * len(ones) < len(starts):
        rows = rows[~_backs(place[rows], len(points))]
        starts, ends = _sides(place[rows])
        lone, ones, others = match_edges(starts, ends)
    # Faces that are wound alike run along their edge in opposite directions.
    shells, is_flipped, is_sure = wind_alike(np.ones(len(rows)), ones // 3, others // 3, starts[ones] == starts[others])
    winding = Winding(np.full(len(place), -1, np.int32), np.zeros(len(place), bool), is_sure)
    winding.shells[rows], winding.is_flipped[rows] = shells, is_flipped
    faces = all_faces[rows]
    borders = np.column_stack([faces.take(lone), faces.take(next_corner(lone))])
    borders = np.where(is_flipped[lone // 3, None], borders[:, ::-1], borders)
    measures = _measure(points, faces, shells) if len(lone) else (np.empty(0), np.empty((0, 2, 3)))
    return Shells(winding, borders, shells[lone // 3], *measures)


def _sides(place: Ints) -> tuple[Ints, Ints]:
    return place.ravel(), place.take([1, 2, 0], axis=1).ravel()


def _backs(place: Ints, point_count: int) -> Bools:
    """Tell which faces repeat another, in a surface that is all doubled. Parts that touch share only some faces."""
    first = first_alike(*np.sort(place, axis=1).T)
    is_repeat: Bools = first != np.arange(len(place))
    if not is_repeat.any():
        return is_repeat
    surfaces = connect(point_count, np.tile(place[:, 0], 2), place[:, 1:].T.ravel())[place[:, 0]]
    return is_repeat & ~np.isin(surfaces, surfaces[np.bincount(first)[first] == 1])


def _measure(points: Floats, faces: Ints, shells: Ints) -> tuple[Floats, Floats]:
    """Return each shell's area and box."""
    ordered, order = sort_numbered(shells)
    starts = np.flatnonzero(np.diff(ordered, prepend=-1))
    a, b, c = (points.take(corner, axis=0).astype(np.float64) for corner in faces[order].T)
    areas = np.add.reduceat(np.linalg.norm(np.cross(b - a, c - a), axis=1), starts) / 2
    boxes = [extreme.reduceat(extreme(extreme(a, b), c), starts) for extreme in (np.minimum, np.maximum)]
    return areas, np.stack(boxes, axis=1)
