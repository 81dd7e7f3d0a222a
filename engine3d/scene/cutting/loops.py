"""Chaining segments in a plane into loops, and telling outlines from holes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints, unit
from engine3d.maths.welding import first_alike, sort_numbered

_FINEST = 2.0**-36  # of the whole: ends that are nearer are one node
_MOST_GAPS = 0.7  # their length, over that of a loop's segments. Half a circle has 0.64
_PROBES = 16  # points of a loop, by which it is found to lie within another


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
    """Yield each closed chain, as the end at which it enters each segment. A figure of eight comes as two."""
    following, node_of = partners[np.arange(len(partners)) ^ 1].tolist(), nodes.tolist()
    is_seen = [False] * (len(following) // 2)
    for first in range(0, len(following), 2):
        if is_seen[first >> 1]:
            continue
        chain, places, end = list[int](), dict[int, int](), first
        while end >= 0 and not is_seen[end >> 1]:
            is_seen[end >> 1] = True
            if (place := places.setdefault(node_of[end], len(chain))) < len(chain):
                yield np.array(chain[place:])
                for each in chain[place + 1 :]:
                    del places[node_of[each]]
                del chain[place:]
            chain.append(end)
            end = following[end]
        if end == first:
            yield np.array(chain)


class Ring(NamedTuple):
    """A loop's corners, and how far its direction can be trusted."""

    points: Floats
    shell: int
    """Rings of one shell are wound in step with each other. -1 if this is in step with none."""
    is_sure: bool
    """Whether it is in step with those of other shells too, if they are sure as well."""


def nested(rings: list[Ring]) -> list[tuple[int, bool]]:
    """Return for each ring the outline that it belongs to (itself, unless it is a hole), and whether to reverse it.

    Outlines then run counter-clockwise and holes clockwise. Within another ring, one that is wound against it is of the
    other kind. So is one whose winding tells nothing, as under the even-odd rule.
    """
    areas = np.array([_area(ring.points) for ring in rings])
    boxes = np.array([(ring.points.min(axis=0), ring.points.max(axis=0)) for ring in rings])
    order, shells = np.argsort(-np.abs(areas), kind="stable"), np.array([ring.shell for ring in rings])
    owners = list(range(len(rings)))
    for place, row in enumerate(order.tolist()):
        ring, larger = rings[row], order[:place][::-1]
        around = larger[((boxes[larger, 0] <= boxes[row, 0]) & (boxes[larger, 1] >= boxes[row, 1])).all(axis=1)]
        is_kin = (shells[around] == ring.shell) & (ring.shell >= 0)
        for host in around[np.argsort(~is_kin, kind="stable")].tolist():
            if _holds(rings[host].points, ring.points):
                in_step = shells[host] == ring.shell >= 0 or (ring.is_sure and rings[host].is_sure)
                if in_step and (areas[row] > 0) == (areas[host] > 0):
                    owners[row] = row if owners[host] == host else owners[host]
                elif owners[host] == host:
                    owners[row] = host
                break
    return [(owner, bool((owner == row) != (areas[row] > 0))) for row, owner in enumerate(owners)]


def _area(points: Floats) -> float:
    x, y = (points - points[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def _holds(outer: Floats, inner: Floats) -> bool:
    """Tell whether some points of a ring, moved a little into it, all lie within another: by the crossing number."""
    rows = np.arange(0, len(inner), 1 + len(inner) // _PROBES)
    sides = inner[rows] - inner[rows - 1]
    inwards = sides[:, ::-1] * (-1, 1) * np.sign(_area(inner))
    x, y = (inner[rows] - 0.5 * sides + 1e-3 * inwards).T[..., None]
    (x0, y0), (x1, y1) = outer.T, np.roll(outer, 1, axis=0).T
    is_crossed = ((y0 > y) != (y1 > y)) & (((x1 - x0) * (y - y0) > (x - x0) * (y1 - y0)) == (y1 > y0))
    return bool((is_crossed.sum(axis=1) & 1).all())
