"""Chaining segments in a plane into loops."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints, unit
from engine3d.maths.welding import first_alike, sort_numbered

_FINEST = 2.0**-36  # of the whole: ends that are nearer are one node
_MOST_GAPS = 0.7  # their length, over that of a loop's segments. Half a circle has 0.64


class Loop(NamedTuple):
    """Segments in a ring. End `2 * k` is the start of segment k, and `2 * k + 1` its tip."""

    segments: Ints
    ends: Ints
    """Its corners, in the direction that most of its segments have."""
    agrees: bool
    """Whether they all have."""


def loops_of(segments: Floats, shells: Ints, parts: Ints) -> list[Loop]:
    """Return the loops of (n, 2, 2) segments within ±1. Where loops meet, each keeps to its shell, or else its part.

    Gaps are bridged. What hangs loose, or only parts a loop as a wall does, is left out.
    """
    points, lengths = segments.reshape(-1, 2), np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)
    nodes = _cells(points, _FINEST)
    is_free = (nodes[::2] != nodes[1::2]).repeat(2)
    partners, loops = _partners(points, nodes, (shells, parts, 0 * parts), is_free), []
    for entries in _cycles(partners, nodes):
        own, exits = entries >> 1, entries ^ 1
        gaps = np.linalg.norm(points[exits] - points[np.roll(entries, -1)], axis=1)
        if gaps.sum() > _MOST_GAPS * (length := lengths[own].sum()):
            continue
        ends = np.column_stack([entries, np.where(gaps > 2 * _FINEST, exits, -1)]).ravel()
        ends, against = ends[ends >= 0], lengths[own] @ (entries & 1)
        if len(ends) > 2:
            loops.append(Loop(own, ends[::-1] if 2 * against > length else ends, np.ptp(entries & 1) == 0))
    return loops


def _cells(points: Floats, size: float) -> Ints:
    """Number points by a grid. Its lines miss the round numbers, and those of the other sizes."""
    return first_alike(*np.floor((points + 1.1372) / size).astype(np.int64).T)


def _partners(points: Floats, nodes: Ints, groupings: tuple[Ints, ...], is_free: Bools) -> Ints:
    """Return the end that each end is joined to, or -1. The likeliest pairs are taken first."""
    partners, is_tip = np.full(len(points), -1), np.arange(len(points)) & 1

    def pair(ends: Ints, keys: Ints) -> Ints:
        ordered, order = sort_numbered(keys)
        seconds = np.flatnonzero(_ranks(ordered) & 1)
        ones, others = ends[order[seconds - 1]], ends[order[seconds]]
        partners[ones], partners[others] = others, ones
        return ends[partners[ends] < 0]

    def head_to_tail(ends: Ints, keys: Ints) -> Ints:
        ordered, order = sort_numbered(2 * keys + is_tip[ends])
        return pair(ends[order], first_alike(ordered >> 1, _ranks(ordered)))

    free: Ints = np.flatnonzero(is_free)
    if len(free) and np.bincount(nodes[free]).max() > 2:
        free = np.setdiff1d(free, list(_walls(points, nodes, free)))
        for groups in groupings:
            free = head_to_tail(free, first_alike(nodes[free], groups[free >> 1]))
    free, size = pair(free, nodes[free]), 2.0**-24
    while len(free) > 1 and size < 8:
        free, size = pair(free, _cells(points[free], size)), size * 2.3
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


def _cycles(partners: Ints, nodes: Ints) -> Iterator[Ints]:
    """Yield each closed chain, as the end at which it enters each segment."""
    following = partners[np.arange(len(partners)) ^ 1].tolist()
    is_seen, may_cross = [False] * (len(following) // 2), np.bincount(nodes[partners >= 0]).max(initial=0) > 2
    for first in range(0, len(following), 2):
        if not is_seen[first >> 1]:
            chain, end = [], first
            while end >= 0 and not is_seen[end >> 1]:
                is_seen[end >> 1] = True
                chain.append(end)
                end = following[end]
            if end == first:
                yield from _simple(chain, nodes[chain].tolist()) if may_cross else [np.array(chain)]


def _simple(chain: list[int], nodes: list[int]) -> Iterator[Ints]:
    """Split a closed chain wherever it comes back to a node, as a figure of eight does."""
    path: dict[int, int] = {}
    for end, node in zip(chain, nodes, strict=True):
        cycle = []
        while node in path:
            cycle.append(path.popitem()[1])
        if cycle:
            yield np.array(cycle[::-1])
        path[node] = end
    yield np.array(list(path.values()))
