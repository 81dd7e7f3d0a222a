"""Which faces of closed surfaces look into the solid that they bound."""

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints, ranges
from engine3d.maths.welding import first_alike, weld
from engine3d.scene.topology import connect
from engine3d_formats.pieces import used_points

_PAIRS_AT_ONCE = 1 << 20
_OFF_CENTRE = np.array([0.2718281828, 0.3141592654, 0.4140125518])  # a ray from here meets no edge of a regular mesh


def inward_faces(points: Floats, faces: Ints, owners: Ints) -> Bools:
    """Tell which faces must be turned. Open surfaces stay as they are, and the wall of a cavity faces the cavity.

    `owners` has each point's object. Shells are sought within objects first, so that solids that touch stay apart.
    """
    shell_of, flipped = np.full(len(faces), -1, np.int32), np.zeros(len(faces), bool)
    welded = weld(points)
    for place in (first_alike(welded, owners), welded)[: 1 + (owners != owners[:1]).any()]:
        corners = place.astype(np.int32)[faces]
        rows = np.flatnonzero((shell_of < 0) & (corners != np.roll(corners, 1, axis=1)).all(axis=1))
        roots, flipped[rows], closed = _shells(corners[rows])
        shell_of[rows[closed]] = rows[roots[closed]]
    rows = np.flatnonzero(shell_of >= 0)
    heads, shells = used_points(shell_of[rows])
    inward = np.zeros(len(faces), bool)
    inward[rows] = _inward(points, faces[rows], flipped[rows], shells, _OFF_CENTRE @ points[faces[heads]])
    return inward


def _shells(faces: Ints) -> tuple[Ints, Bools, Bools]:
    """Return for each face the first of its shell, whether it is wound against that, and if the shell is closed."""
    start, end = faces.ravel(), np.roll(faces, -1, axis=1).ravel()
    edges = first_alike(np.minimum(start, end), np.maximum(start, end))
    # Only an edge with just two faces tells that they belong together.
    seconds = np.flatnonzero((np.bincount(edges) == 2)[edges] & (edges != np.arange(len(edges))))
    firsts = edges[seconds]
    roots, flipped = np.divmod(connect(len(faces), firsts // 3, seconds // 3, start[firsts] == start[seconds]), 2)
    # A closed shell, wound alike, runs along each of its edges as often one way as the other.
    rising = (start < end) != np.repeat(flipped, 3)
    unpaired = np.ones(len(edges), bool)
    unpaired[firsts] = unpaired[seconds] = rising[firsts] == rising[seconds]
    sides = np.flatnonzero(unpaired)
    own_edges = first_alike(edges[sides], roots[sides // 3])
    gaps = sides[np.bincount(own_edges, 2 * rising[sides] - 1)[own_edges] != 0]
    return roots, flipped > 0, ~np.isin(roots, roots[gaps // 3])


def _inward(points: Floats, faces: Ints, flipped: Bools, shells: Ints, probes: Floats) -> Bools:
    """Tell which faces of closed shells look into the solid. `probes` has a point on each shell."""
    volumes, count = np.zeros(len(probes)), len(probes)
    low, high = probes.copy(), probes.copy()
    for start in range(0, len(faces), 1 << 16):
        some = slice(start, start + (1 << 16))
        corners = points[faces[some]]
        np.add.at(volumes, shells[some], _triple(corners - probes[shells[some], None]) * (1 - 2 * flipped[some]))
        np.minimum.at(low, shells[some], corners.min(axis=1))
        np.maximum.at(high, shells[some], corners.max(axis=1))
    is_solid = np.abs(volumes) > 1e-12 * (high - low).max(axis=1) ** 3  # unlike two faces back to back
    inward: Bools = (flipped != (volumes < 0)[shells]) & is_solid[shells]
    if count < 2 or not inward.any():
        return inward

    # Winding numbers, by a ray up from each probe: how many shells lie round it, and their sum as they are wound.
    share = np.bincount(shells, inward) / np.bincount(shells)
    signs, depths, windings = np.where(share == 1, -1, 1), np.zeros(count), np.zeros(count)
    order = np.argsort(probes[:, 0])
    sorted_x, extents = probes[order, 0], (high - low).max(axis=1)
    walls = np.flatnonzero(extents[shells] > extents.min() * (1 + 1e-9))
    for rows in np.array_split(walls, 1 + len(walls) * count // _PAIRS_AT_ONCE):
        x = points[faces[rows], 0]
        first, last = np.searchsorted(sorted_x, [x.min(axis=1), x.max(axis=1)])
        rows, inner = np.repeat(rows, last - first), order[ranges(first, last - first)]
        around = ((low[shells[rows]] < low[inner]) & (high[shells[rows]] > high[inner])).all(axis=1)
        rows, inner = rows[around], inner[around]
        corners = points[faces[rows]] - probes[inner, None]
        turns = np.sign(np.cross(corners, np.roll(corners, -1, axis=1))[..., 2]).sum(axis=1)
        crossings = (np.abs(turns) == 3) * (turns * _triple(corners) > 0) * np.sign(turns) * (1 - 2 * inward[rows])
        np.add.at(depths, inner, crossings)
        np.add.at(windings, inner, crossings * signs[shells[rows]])
    # A cavity is wound against what lies round it. Where its own faces disagree, the even-odd rule decides.
    is_cavity = np.where(share % 1 > 0, depths % 2 == 1, windings * signs < 0) & is_solid
    return np.asarray(inward != is_cavity[shells])


def _triple(corners: Floats) -> Floats:
    """Return six times the signed volume between each triangle and the origin."""
    return np.asarray(np.einsum("ij,ij->i", corners[:, 0], np.cross(corners[:, 1], corners[:, 2])))
