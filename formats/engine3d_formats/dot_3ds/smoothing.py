"""From smoothing groups to normals, and back."""

import itertools

import numpy as np

from engine3d.maths.arrays import Floats, Ints, unit
from engine3d.maths.welding import first_alike, weld
from engine3d.scene.topology import connect, sides_that_meet
from engine3d_formats.pieces import used_points

_MOST_MASKS_AT_A_POINT = 1024  # they are compared in pairs
_FLAT = 1 - 1e-6  # the cosine between a face's normal and its corners'


def normals_from_masks(points: Floats, faces: Ints, masks: Ints) -> tuple[Ints, Ints, Floats]:
    """Return (source, faces, normals): each new point's old index, faces over the new points, and their normals.

    A corner's normal is that of the faces at its point whose masks share a bit with its own, weighted by their angles.
    """
    sides = _sides(points, faces)
    cross = np.cross(sides[0], sides[1])
    area = np.sqrt(np.einsum("ij,ij->i", cross, cross))
    angles = np.stack([np.arctan2(area, -np.einsum("ij,ij->i", sides[k - 1], sides[k])) for k in range(3)], axis=1)
    turned = _wound_the_other_way(faces, masks)
    weights = angles * ((1 - 2 * turned) / np.where(area > 0, area, 1))[:, None]

    # A face in no group shares with nobody: it gets a label of its own, above the 32 bits of the masks and the turn.
    labels = np.where(masks > 0, masks | turned << 32, (np.arange(len(faces)) + 1) << 33)
    kinds, kind_of_face = np.unique(labels, return_inverse=True)
    groups, group_of_corner = np.unique(
        faces.astype(np.int64) * len(kinds) + kind_of_face[:, None], return_inverse=True
    )
    source, group_masks = groups // len(kinds), kinds[groups % len(kinds)] & 0xFFFFFFFF
    own = np.stack(
        [np.bincount(group_of_corner.ravel(), (weights * part[:, None]).ravel()) for part in cross.T], axis=1
    )

    sums, grouped = own.copy(), np.flatnonzero(group_masks)
    near = np.arange(len(grouped))
    for step in itertools.count(1):  # the groups at one point lie side by side
        near = near[near + step < len(grouped)]
        near = near[source[grouped[near]] == source[grouped[near + step]]]
        if not len(near):
            break
        if step >= _MOST_MASKS_AT_A_POINT:
            raise ValueError(f"more than {_MOST_MASKS_AT_A_POINT} different smoothing masks meet at one point")
        pairs = grouped[np.stack([near, near + step])]
        one, other = pairs[:, (group_masks[pairs[0]] & group_masks[pairs[1]]) > 0]
        sums[one] += own[other]
        sums[other] += own[one]
    sums[(kinds[groups % len(kinds)] >> 32 & 1) > 0] *= -1
    # Back-to-back faces in one group cancel out, so there each corner gets a point with its own face's normal.
    corners = group_of_corner.ravel()
    lost = np.flatnonzero((np.einsum("ij,ij->i", sums, sums) < 1e-12)[corners])
    corners[lost] = len(source) + np.arange(len(lost))
    return np.append(source, faces.flat[lost]), corners.reshape(-1, 3), unit(np.vstack([sums, cross[lost // 3]]))


def masks_from_normals(points: Floats, faces: Ints, normals: Floats, uvs: Floats | None) -> tuple[Ints, Ints, Ints]:
    """Return (source, faces, masks): the points that are needed, faces over them, and masks that keep every crease.

    Points that were split only for their normals are joined again, wherever masks can tell their faces apart.
    """
    place = weld(points)
    outward = unit(normals)
    outward[faces[_wound_the_other_way(place[faces], np.ones(len(faces), np.int64)) > 0]] *= -1
    shaded = first_alike(place, *np.rint(outward.T * 1e4).astype(np.int64))
    patch = connect(len(points), shaded[faces[:, :2]].ravel(), shaded[faces[:, 1:]].ravel())[shaded] // 2

    sides = _sides(points, faces)
    flat = unit(np.cross(sides[0], sides[1]))
    bent = (np.einsum("fci,fi->fc", unit(normals)[faces], flat).min(axis=1) < _FLAT) & flat.any(axis=1)
    curved = np.isin(patch, patch[faces[bent, 0]])
    masks = np.zeros(len(points), np.int64)
    masks[curved] = _bits_apart(patch[curved], place[curved])

    # Where a patch meets itself along a crease, one mask covers both sides, so each side keeps its own point.
    texel = place if uvs is None else first_alike(place, *(uvs.T + 0.0).view(np.int32))
    first_side = shaded[first_alike(texel, masks)]
    source, joined = used_points(first_alike(texel, np.where(curved & (shaded != first_side), shaded, -1))[faces])
    return source, joined, masks[faces[:, 0]]


def _wound_the_other_way(faces: Ints, masks: Ints) -> Ints:
    """Return 1 for each face that is wound against the smooth surface it is part of, as in models from CAD."""
    faces = faces.astype(np.int64)
    if np.diff(np.sort((faces << 32 | np.roll(faces, -1, axis=1)).ravel())).all():  # no edge is run twice the same way
        return np.zeros(len(faces), np.int64)
    ones, others = sides_that_meet(faces, most=3)
    meetings = np.bincount(np.concatenate([ones, others]), minlength=faces.size)
    joined = (meetings[ones] + meetings[others] == 2) & ((masks[ones // 3] & masks[others // 3]) > 0)
    ones, others = ones[joined], others[joined]
    opposed = faces.take(ones) == faces.take(others)
    return connect(len(faces), ones // 3, others // 3, opposed) & 1


def _sides(points: Floats, faces: Ints) -> list[Floats]:
    corners = [points.take(faces[:, k], axis=0).astype(np.float64, copy=False) for k in range(3)]
    return [corners[(k + 1) % 3] - corners[k] for k in range(3)]


def _bits_apart(patches: Ints, places: Ints) -> Ints:
    """Give each point its patch's bit, so that patches that touch have different ones as far as 32 bits go."""
    bits = np.ones(patches.max(initial=0) + 1, np.int64)
    shared = np.bincount(places)[places] > 1
    taken: dict[int, int] = {}
    touches = sorted(zip(patches[shared].tolist(), places[shared].tolist(), strict=True))
    for patch, pairs in itertools.groupby(touches, lambda pair: pair[0]):
        border, used = [place for _, place in pairs], 0
        for place in border:
            used |= taken.get(place, 0)
        bits[patch] = bit = min(~used & (used + 1), 1 << 31)
        taken.update({place: taken.get(place, 0) | bit for place in border})
    return bits[patches]
