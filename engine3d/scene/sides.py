"""The sides of a mesh's faces, gathered by the edge that they lie on, across cracks and T-junctions."""

from typing import NamedTuple, Self

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints, unit
from engine3d.maths.welding import first_alike, sort_numbered
from engine3d.scene.topology import connect

_WIDEST_CRACK = 1e-3  # as a share of the usual length of an open side
_IN_LINE = 2e-3  # radians
_MOST_ROUNDS = 256
_SKEW = np.array([0.8191, 0.4703, 0.3284])  # directions are sorted along this, which lies in no usual plane of symmetry


class Sides(NamedTuple):
    """Sides of faces, or stretches of them, column by column. The first three are indices of points."""

    start: Ints
    end: Ints
    wing: Ints
    """The face's third corner."""
    face: Ints
    is_hidden: Bools

    def rows(self, wanted: Ints | Bools) -> "Sides":
        """Return some of them."""
        return Sides._make(column[wanted] for column in self)

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        """Return several lists as one."""
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


def by_edge(sides: Sides, points: Floats, places: Ints, closes_cracks: bool) -> tuple[Sides, Ints]:
    """Return the sides so that those on one edge lie in a run, and the length of each run.

    `places` are the welded points. Only what that leaves open is looked at more closely.
    """
    sides, counts = _runs(sides, places)
    is_open = (counts == 1).repeat(counts)
    if not is_open.any():
        return sides, counts
    loose = sides.rows(is_open)
    places = _across_cracks(loose, points, places) if closes_cracks else places
    loose, more = _runs(_cut_at_t_junctions(loose, points, places), places)
    return Sides.joined(sides.rows(~is_open), loose), np.append(counts[counts > 1], more)


def _runs(sides: Sides, places: Ints) -> tuple[Sides, Ints]:
    start, end = places[sides.start], places[sides.end]
    edges, order = sort_numbered(first_alike(np.minimum(start, end), np.maximum(start, end)))
    has_length = (start != end)[order]
    firsts = np.flatnonzero(np.diff(edges[has_length], prepend=-1))
    return sides.rows(order[has_length]), np.diff(firsts, append=has_length.sum())


def _across_cracks(sides: Sides, points: Floats, places: Ints) -> Ints:
    """Weld the ends of open sides loosely. Two close points share a cell in at least one of four staggered grids."""
    ends = np.unique(places[np.append(sides.start, sides.end)])
    cell = _WIDEST_CRACK * np.quantile(np.abs(points[sides.end] - points[sides.start]).max(axis=1), 0.25)
    in_cells = (points[ends] - points[ends[0]]) / cell
    alike = [first_alike(*(np.floor(in_cells + shift / 4) + 0.0).view(np.int64).T) for shift in range(4)]
    welded = np.arange(len(places))
    welded[ends] = ends[connect(len(ends), np.tile(np.arange(len(ends)), 4), np.concatenate(alike)) >> 1]
    return welded[places]


def _cut_at_t_junctions(sides: Sides, points: Floats, places: Ints) -> Sides:
    """Where two sides leave one place in one direction, cut the longer where the shorter ends, and so on."""
    is_watched, cut_off = np.ones(len(places), bool), []
    starts_and_ends = np.stack([sides.start, sides.end])
    for _ in range(_MOST_ROUNDS):
        end, side = np.nonzero(is_watched[places[starts_and_ends]])
        origins, tips = starts_and_ends[end, side], starts_and_ends[1 - end, side]
        longer, shorter = _overlaps(points[tips] - points[origins], places[origins], places[tips])
        if not len(longer):
            break
        is_watched[:] = False
        is_watched[places[origins[longer]]] = is_watched[places[tips[shorter]]] = True
        _, once = np.unique(side[longer], return_index=True)  # the other end of a side waits for the next round
        longer, junctions = longer[once], tips[shorter[once]]
        stretches = starts_and_ends[:, side[longer]]
        stretches[1 - end[longer], np.arange(len(longer))] = starts_and_ends[end[longer], side[longer]] = junctions
        cut_off.append(sides.rows(side[longer])._replace(start=stretches[0], end=stretches[1]))
    return Sides.joined(sides._replace(start=starts_and_ends[0], end=starts_and_ends[1]), *cut_off)


def _overlaps(steps: Floats, origins: Ints, tips: Ints) -> tuple[Ints, Ints]:
    """Return the longer and the shorter of each pair of steps that go one way, from one place to different ones."""
    ways, lengths = unit(steps), np.abs(steps).max(axis=1)
    order = np.lexsort((ways @ _SKEW, origins))
    one, other = order[:-1], order[1:]
    in_line = np.abs(ways[one] - ways[other]).max(axis=1) < _IN_LINE
    overlap = in_line & (origins[one] == origins[other]) & (tips[one] != tips[other])
    one, other = one[overlap], other[overlap]
    is_longer = lengths[one] > lengths[other]
    return np.where(is_longer, one, other), np.where(is_longer, other, one)
