"""Telling outlines from holes."""

from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Floats

_PROBES = 16  # points of a ring, by which it is found to lie within another


class Ring(NamedTuple):
    """A loop's corners, and how far its direction can be trusted."""

    points: Floats
    body: int
    shell: int
    """Rings of one shell are wound consistently. -1 if it has several shells, or no consistent direction."""
    is_oriented: bool
    """Whether its direction tells inside from outside, so that it compares with those of other shells too."""


def nested(rings: list[Ring]) -> list[tuple[int, Floats]]:
    """Return for each ring its outline (itself, unless it is a hole), and its points: clockwise if it is a hole.

    A ring within another of its body is of the other kind if it is wound against it. So is one whose winding tells
    nothing, as under the even-odd rule.
    """
    points, sizes = np.concatenate([ring.points for ring in rings]), np.array([len(ring.points) for ring in rings])
    starts, (bodies, shells) = sizes.cumsum() - sizes, np.array([(ring.body, ring.shell) for ring in rings]).T
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    x, y = (points - points[starts].repeat(sizes, axis=0)).T
    areas = np.add.reduceat(x * np.roll(y, -1) - y * np.roll(x, -1), starts) / 2  # the shoelace formula
    order, outlines = np.lexsort([-np.abs(areas), bodies]), list(range(len(rings)))
    firsts = bodies[order].searchsorted(bodies[order])
    for place in np.flatnonzero(firsts < np.arange(len(rings))).tolist():
        ring, larger = rings[row := order[place]], order[firsts[place] : place][::-1]
        around = larger[((low[larger] <= low[row]) & (high[larger] >= high[row])).all(axis=1)].tolist()
        of_its_shell = [host for host in around if shells[host] == ring.shell >= 0]
        hosts = (host for host in of_its_shell + around if _holds(rings[host].points, ring.points, areas[row]))
        if (host := next(hosts, None)) is not None:
            is_comparable = host in of_its_shell or (ring.is_oriented and rings[host].is_oriented)
            is_same_kind = is_comparable and (areas[row] > 0) == (areas[host] > 0)
            if is_same_kind != (outlines[host] == host):  # a hole
                outlines[row] = outlines[host]
    steps = np.where((np.arange(len(rings)) == outlines) == (areas > 0), 1, -1).tolist()
    return [(outline, ring.points[::step]) for outline, ring, step in zip(outlines, rings, steps, strict=True)]


def _holds(outer: Floats, inner: Floats, inner_area: float) -> bool:
    """Tell whether some points of a ring, moved a little into it, all lie within another: by the crossing number."""
    rows = np.arange(0, len(inner), 1 + len(inner) // _PROBES)
    sides = inner[rows] - inner[rows - 1]
    inwards = sides[:, ::-1] * (-1, 1) * np.sign(inner_area)
    x, y = (inner[rows] - 0.5 * sides + 1e-3 * inwards).T[..., None]
    (x0, y0), (x1, y1) = outer.T, np.roll(outer, 1, axis=0).T
    is_crossed = ((y0 > y) != (y1 > y)) & (((x1 - x0) * (y - y0) > (x - x0) * (y1 - y0)) == (y1 > y0))
    return bool((is_crossed.sum(axis=1) & 1).all())
