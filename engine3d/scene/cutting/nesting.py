"""Telling outlines from holes."""

from typing import NamedTuple

import numpy as np

from engine3d.maths.arrays import Floats

_PROBES = 16  # points of a ring, by which it is found to lie within another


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
    if len(rings) == 1:
        return [(0, bool(areas[0] < 0))]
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
