"""Telling outlines from holes."""

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints

_PROBES = 16  # points of a ring, by which it is found to lie within another


def nested(rings: list[Floats], bodies: Ints, shells: Ints, is_oriented: Bools) -> tuple[list[int], list[Floats]]:
    """Return each ring's outline (itself, unless it is a hole); and the rings, with only the holes clockwise.

    A ring within another of its body is of the other kind, as under the even-odd rule, unless the two are known to be
    wound alike. Their windings compare if they have one shell (other than -1), or if each `is_oriented`.
    """
    points, sizes = np.concatenate(rings), np.array(list(map(len, rings)))
    starts = sizes.cumsum() - sizes
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    x, y = (points - points[starts].repeat(sizes, axis=0)).T
    areas = np.add.reduceat(x * np.roll(y, -1) - y * np.roll(x, -1), starts) / 2  # the shoelace formula
    order, outlines = np.lexsort([-np.abs(areas), bodies]), list(range(len(rings)))
    firsts = bodies[order].searchsorted(bodies[order])
    for place in np.flatnonzero(firsts < np.arange(len(rings))).tolist():
        row, larger = order[place], order[firsts[place] : place][::-1]
        around = larger[((low[larger] <= low[row]) & (high[larger] >= high[row])).all(axis=1)].tolist()
        of_its_shell = [host for host in around if shells[host] == shells[row] >= 0]
        hosts = (host for host in of_its_shell + around if _holds(rings[host], rings[row], areas[row]))
        if (host := next(hosts, None)) is not None:
            is_comparable = host in of_its_shell or (is_oriented[row] and is_oriented[host])
            is_same_kind = is_comparable and (areas[row] > 0) == (areas[host] > 0)
            if is_same_kind != (outlines[host] == host):  # a hole
                outlines[row] = outlines[host]
    steps = np.where((np.arange(len(rings)) == outlines) == (areas > 0), 1, -1).tolist()
    return outlines, [ring[::step] for ring, step in zip(rings, steps, strict=True)]


def _holds(outer: Floats, inner: Floats, inner_area: float) -> bool:
    """Tell whether some points of a ring, moved a little into it, all lie within another: by the crossing number."""
    rows = np.arange(0, len(inner), 1 + len(inner) // _PROBES)
    sides = inner[rows] - inner[rows - 1]
    inwards = sides[:, ::-1] * (-1, 1) * np.sign(inner_area)
    x, y = (inner[rows] - 0.5 * sides + 1e-3 * inwards).T[..., None]
    (x0, y0), (x1, y1) = outer.T, np.roll(outer, 1, axis=0).T
    is_crossed = ((y0 > y) != (y1 > y)) & (((x1 - x0) * (y - y0) > (x - x0) * (y1 - y0)) == (y1 > y0))
    return bool((is_crossed.sum(axis=1) & 1).all())
