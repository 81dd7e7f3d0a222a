"""Chaining segments in a plane into loops. End `2 * k` is the start of segment k, and `2 * k + 1` its tip."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.maths.welding import first_alike, sort_numbered

_FINEST = 2.0**-36  # of a body's size: ends that are nearer are one node
_MOST_GAPS = 0.7  # their length, over that of a loop's segments. Half a circle has 0.64


class Loop(NamedTuple):
    """Segments in a ring."""

    segments: Ints
    points: Floats
    """In the direction that most of the segments have."""
    is_consistent: bool
    """Whether they all have that direction."""


def loops_of(segments: Floats, bodies: Ints, preferences: list[Ints]) -> list[Loop]:
    """Return the loops of (n, 2, 2) segments. Only those of one body are joined.

    Where loops meet, each goes on with a segment that has the same number in the first of the `preferences`, or else in
    the next. Gaps are bridged. What dangles, or only divides a loop as a wall does, is left out.
    """
    given, bodies = segments.reshape(-1, 2), first_alike(bodies.repeat(2))
    points, extents = given - given[bodies], np.full(len(given), np.finfo(float).tiny)
    np.maximum.at(extents, bodies, np.maximum(*np.abs(points).T))
    points /= extents[bodies, None]  # within ±1
    nodes = _cells(points, bodies, _FINEST)
    if not (chains := list(_cycles(_partners(points, bodies, nodes, preferences), nodes))):
        return []
    entries, sizes = np.concatenate(chains), np.array(list(map(len, chains)))
    own, exits, starts = entries >> 1, entries ^ 1, sizes.cumsum() - sizes
    next_entries = np.roll(entries, -1)
    next_entries[starts + sizes - 1] = entries[starts]
    lengths, gaps = (np.hypot(*(points[exits] - points[other]).T) for other in (entries, next_entries))
    length, gap, backwards = np.add.reduceat([lengths, gaps, lengths * (entries & 1)], starts, axis=1).tolist()
    corners, loops = np.column_stack([entries, np.where(gaps > 2 * _FINEST, exits, -1)]), []
    for row, rows in enumerate(map(slice, starts, starts + sizes)):
        ring = corners[rows][corners[rows] >= 0][:: -1 if 2 * backwards[row] > length[row] else 1]
        if len(ring) > 2 and gap[row] <= _MOST_GAPS * length[row]:
            loops.append(Loop(own[rows], given[ring], backwards[row] in (0, length[row])))
    return loops


def _cells(points: Floats, bodies: Ints, size: float) -> Ints:
    """Number points by a grid. Its lines miss the round numbers, and those of the other sizes."""
    return first_alike(bodies, *np.floor((points + 1.1372) / size).astype(np.int64).T)


def _partners(points: Floats, bodies: Ints, nodes: Ints, preferences: list[Ints]) -> Ints:
    """Return the end that each end is joined to, or -1. Greedy matching: the likeliest pairs are taken first."""
    partners = np.full(len(points), -1)

    def pair(ends: Ints, keys: Ints) -> Ints:
        """Join ends that have equal keys, two by two, and return the others."""
        ordered, order = sort_numbered(keys)
        seconds = np.flatnonzero(_ranks(ordered) & 1)
        ones, others = ends[order[seconds - 1]], ends[order[seconds]]
        partners[ones], partners[others] = others, ones
        return ends[partners[ends] < 0]

    free: Ints = np.flatnonzero((nodes[::2] != nodes[1::2]).repeat(2))
    if np.bincount(nodes[free]).max(initial=0) > 2:
        free = np.setdiff1d(free, list(_walls(points, nodes, free)))
        for groups in (*preferences, bodies[::2]):  # the k-th tip at a node is joined to the k-th start
            ordered, order = sort_numbered(2 * first_alike(nodes[free], groups[free >> 1]) + (free & 1))
            free = pair(free[order], first_alike(ordered >> 1, _ranks(ordered)))
    free, size = pair(free, nodes[free]), 2.0**-24
    while len(free) > 1 and size < 8:  # gaps, from the narrowest to the widest
        free, size = pair(free, _cells(points[free], bodies[free], size)), size * 2.3
    return partners


def _ranks(ordered: Ints) -> Ints:
    """Return how many equal keys come before each of some sorted ones."""
    return np.arange(len(ordered)) - ordered.searchsorted(ordered)


def _walls(points: Floats, nodes: Ints, ends: Ints) -> Iterator[int]:
    """Where an odd number of segments meet, yield the end that the others continue least, like the stem of a T."""
    counts = np.bincount(nodes[ends])[nodes[ends]]
    ends = ends[(counts > 2) & (counts % 2 == 1)]
    ordered, order = sort_numbered(nodes[ends])
    for own in np.split(ends[order], np.flatnonzero(np.diff(ordered, prepend=-1)))[1:]:
        ways = unit(points[own ^ 1] - points[own])
        cosines = np.sort(ways @ ways.T).round(6)
        yield int(own[(cosines[:, 0] + 1e-8 * cosines[:, -2]).argmax()])  # of equals, one that doubles another


def _cycles(partners: Ints, nodes: Ints) -> Iterator[list[int]]:
    """Yield each simple closed chain, as the end at which it enters each segment."""
    following, node_of = partners[np.arange(len(partners)) ^ 1].tolist(), nodes.tolist()
    is_seen, path = [False] * (len(following) // 2), dict[int, int]()  # the chain so far, by node
    for end in (*np.flatnonzero(partners < 0).tolist(), *range(0, len(following), 2)):  # open chains from their ends
        path.clear()
        while end >= 0 and not is_seen[end >> 1]:
            path[node_of[end]], is_seen[end >> 1] = end, True
            node, end = node_of[end ^ 1 if following[end] < 0 else following[end]], following[end]
            if node in path:  # back where it has been, perhaps halfway round a figure of eight
                cycle = []
                while node in path:
                    cycle.append(path.popitem()[1])
                yield cycle[::-1]
