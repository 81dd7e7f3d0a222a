"""Normals for meshes that come without them, and for meshes whose points have moved.

The renderer does the same in compiled code (`pipeline/prepare`). This version is for those who have no compiler.
"""

import math
from collections.abc import Callable

import numpy as np

from engine3d.maths.arrays import Bools, Floats, Ints, unit
from engine3d.maths.welding import first_alike, weld
from engine3d.scene.topology import connect, next_corner, sides_that_meet

FLAT = math.cos(math.radians(0.1))
MARGIN = 1e-5  # keeps rounding from deciding about faces that meet at just the crease angle
THINNEST = 1e-12  # a face narrower than this share of its length has no normal to speak of
SHORTEST = 1e-5  # a mean of unit normals that is shorter has no direction to speak of
NORMAL_STEPS = 1024  # given normals are the same if they round to the same multiples of 1 / this
BEHIND = -1e-3  # a face whose cosine with a given normal is below this is wound against it
ANCHOR_WEIGHT = 0.7  # of its group's mean weight: a corner that weighs as much is no sliver
_UP = np.array([0, 0, 1], np.float32)  # for points that no sound face uses
_FACES_AT_ONCE = 1 << 19  # the work takes 500 bytes a face

# Vectors are (3, n) in this file: a row for each axis is several times faster than a row for each vector.


def least_smooth_cosine(crease_angle: float) -> float:
    """Return the cosine above which two faces' normals are smoothed together."""
    return min(math.cos(math.radians(crease_angle)) + MARGIN, FLAT)


def unit_normals(normals: Floats) -> Floats:
    """Return (n, 3) normals of any length at length 1 or 0, in float32."""
    return unit(normals.astype(np.float64)).astype(np.float32)


def crease_normals(
    points: Floats, faces: Ints, crease_angle: float, moved: Floats | None = None
) -> tuple[Ints, Ints, Floats]:
    """Return (source, faces, normals): each new point's old index, faces over the new points, and their normals.

    The old points keep their indices; copies, needed where faces meet at a crease, follow them. Faces are neighbours
    if they share an edge by position, however they are wound; a normal is on the front of the faces that use it.
    With `moved` points the normals are theirs, though `points` still decide the creases and the weights.
    """
    if len(faces) <= _FACES_AT_ONCE:
        return _crease_normals(points, faces, crease_angle, moved)
    # A block of points takes its normals from all the faces that touch it, so no seam shows between blocks.
    place, blocks = weld(points), 1 + len(faces) // _FACES_AT_ONCE
    block_of = (place * blocks // len(points)).astype(np.int16)
    corner_blocks, new_faces, count = block_of[faces], faces.astype(np.int32), len(points)
    sources: list[Ints] = [np.arange(count)]
    normals: list[Floats] = [np.tile(_UP, (count, 1))]
    for block in range(blocks):
        rows = np.flatnonzero((corner_blocks == block).any(axis=1))
        used, corners = np.unique(faces[rows], return_inverse=True)
        pose = None if moved is None else moved[used]
        source, split, made = _crease_normals(points[place[used]], corners.reshape(-1, 3), crease_angle, pose)
        numbers = used[source]
        own, is_copy = block_of[numbers] == block, np.arange(len(source)) >= len(used)
        normals[0][numbers[own & ~is_copy]] = made[own & ~is_copy]
        sources.append(numbers[own & is_copy])
        normals.append(made[own & is_copy])
        numbers[own & is_copy] = np.arange(count, count := count + len(sources[-1]))
        new_faces[rows] = np.where(own[split], numbers[split], new_faces[rows])
    return np.concatenate(sources), new_faces, np.concatenate(normals)


def carrier_of(points: Floats, faces: Ints, normals: Floats) -> Callable[[Floats], Floats]:
    """Return a function from moved points to their unit normals, given the `normals` that they had at `points`.

    Points at one place with one normal are a group. Each normal is its group's mean face normal plus a tilt, which is
    fixed in the tangent frame of one of the faces, the anchor. So a rigid motion turns it exactly.
    """
    given, count = unit_normals(normals), len(points)
    alike = first_alike(weld(points), *np.rint(given.T * NORMAL_STEPS).astype(np.int64))
    flat, areas, angles = _measure(points, faces)
    sound = _is_sound(alike[faces], areas)
    flat[:, ~sound] = 0
    # A point that has only degenerate faces is a group of its own: where it lies at rest says nothing.
    numbers = np.where(sound[:, None], alike[faces], count + faces).ravel()
    group_of = alike.copy()
    group_of[faces[~sound]] = count + faces[~sound]
    group_of[faces[sound]] = alike[faces[sound]]
    weights = _shares(numbers, np.where(sound[:, None], angles * areas[:, None], 1))

    sizes = np.bincount(numbers, minlength=2 * count)
    heavy = np.flatnonzero(weights.ravel() * sizes[numbers] >= ANCHOR_WEIGHT)
    anchors = np.full(2 * count, len(faces) - 1)
    np.minimum.at(anchors, numbers[heavy], heavy // 3)
    anchors = anchors[group_of]
    np.negative(weights, out=weights, where=np.einsum("if,fki->fk", flat, given[faces]) < BEHIND)

    def means_and_frames(pose: Floats, flat: Floats) -> tuple[Floats, Floats]:
        normal = flat.T[anchors]
        across = unit(np.cross(normal, pose[faces[anchors, 1]].astype(np.float64) - pose[faces[anchors, 0]]))
        frames = np.stack([normal, across, np.cross(across, normal)])
        return _means(numbers, weights, flat, 2 * count).T[group_of], frames

    means, frames = means_and_frames(points, flat)
    tilts = np.einsum("kni,ni->kn", frames, given - means)
    has_faces = (sizes[group_of] > 0) & given.any(axis=1)

    def carried(moved: Floats) -> Floats:
        means, frames = means_and_frames(moved, _measure(moved, faces)[0])
        return _unit_or((means + np.einsum("kni,kn->ni", frames, tilts)) * has_faces[:, None], given)

    return carried


def _crease_normals(
    points: Floats, faces: Ints, crease_angle: float, moved: Floats | None
) -> tuple[Ints, Ints, Floats]:
    place = weld(points)[faces]
    flat, areas, angles = _measure(points, faces)
    is_sound, least_cosine = _is_sound(place, areas), least_smooth_cosine(crease_angle)
    rows = np.flatnonzero(is_sound)
    flat = flat.take(rows, axis=1)
    groups, weights = _smooth(place[rows], flat, areas[rows], angles[rows], least_cosine)
    moved_flat = None if moved is None else _measure(moved, faces)[0]
    groups, means = _average(groups, flat, weights, least_cosine, None if moved_flat is None else moved_flat[:, rows])
    if moved_flat is not None:
        # Faces that were degenerate may have opened. They are smooth with each other where they share a point.
        numbers = faces[~is_sound].ravel()
        shares = _shares(numbers, np.ones_like(angles[~is_sound]))
        opened = _means(numbers, shares, moved_flat[:, ~is_sound])
        rows = np.concatenate([rows, np.flatnonzero(~is_sound)])
        groups, means = np.concatenate([groups, 2 * (means.shape[1] + numbers)]), np.hstack([means, opened])
    copied, corners = _split(faces[rows].ravel(), groups, len(points))

    new_faces = faces.astype(np.intp)
    new_faces[rows] = corners.reshape(-1, 3)
    group_of = np.full(len(points) + len(copied), -1)
    group_of[corners] = groups
    used = np.flatnonzero(group_of >= 0)
    normals = np.zeros((len(group_of), 3), np.float32)
    normals[used] = (means.take(group_of[used] >> 1, axis=1) * np.where(group_of[used] & 1, -1, 1)).T
    return np.concatenate([np.arange(len(points)), copied]), new_faces, _unit_or(normals, _UP)


def _dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("in,in->n", first, second, dtype=np.float64)
    return products


def _unit_or(normals: Floats, fallback: Floats) -> Floats:
    """Return (n, 3) normals at length 1 in float32, and the fallback for those that have no direction."""
    lengths = np.sqrt(_dot(normals.T, normals.T))[:, None]
    return np.where(lengths > SHORTEST, normals / np.maximum(lengths, SHORTEST), fallback).astype(np.float32)


def _is_sound(place: Ints, areas: Floats) -> Bools:
    sound: Bools = (areas > 0) & (place != np.roll(place, 1, axis=1)).all(axis=1)
    return sound


def _shares(numbers: Ints, weights: Floats) -> Floats:
    """Scale (f, 3) corner weights so that they sum to 1 in each numbered group."""
    shares: Floats = weights / np.bincount(numbers, weights.ravel()).take(numbers).reshape(-1, 3)
    return shares


def _means(numbers: Ints, weights: Floats, flat: Floats, count: int = 0) -> Floats:
    """Return the weighted sum of face normals for each numbered group of corners."""
    return np.stack([np.bincount(numbers, (weights * axis[:, None]).ravel(), count) for axis in flat], dtype=np.float64)


def _measure(points: Floats, faces: Ints) -> tuple[Floats, Floats, Floats]:
    """Return the faces' unit normals, their areas (doubled; 0 if degenerate) and their (f, 3) corner angles."""
    by_axis = np.ascontiguousarray(points.T, np.float64)
    a, b, c = (by_axis.take(corner, axis=1) for corner in faces.T)
    b -= a
    c -= a
    normals = np.stack([b[i] * c[j] - b[j] * c[i] for i, j in ((1, 2), (2, 0), (0, 1))])
    areas, bb, bc, cc = np.sqrt(_dot(normals, normals)), _dot(b, b), _dot(b, c), _dot(c, c)
    areas[areas <= THINNEST * (bb + cc)] = 0
    normals /= np.where(areas > 0, areas, np.inf)
    at_a, at_b = np.arctan2(areas, bc), np.arctan2(areas, bb - bc)
    return normals.astype(np.float32), areas, np.column_stack([at_a, at_b, np.pi - at_a - at_b])


def _smooth(place: Ints, flat: Floats, areas: Floats, angles: Floats, least_cosine: float) -> tuple[Ints, Floats]:
    """Return the corners that are smooth together, as `connect` does, and their (f, 3) weights."""
    ones, others = sides_that_meet(place)
    opposed = place.take(ones) == place.take(others)  # faces wound alike run along their edge in opposite directions
    face, neighbour = ones // 3, others // 3
    cosines = _dot(flat.take(face, axis=1), flat.take(neighbour, axis=1))
    np.negative(cosines, out=cosines, where=opposed)

    # A corner weighs by its angle and by the area of the whole flat patch around it, however that is cut into
    # triangles. So a wall keeps its own normal, and the bevel beside it takes all of the bend.
    coplanar = np.flatnonzero(cosines > FLAT)
    patches = connect(len(place), face[coplanar], neighbour[coplanar]) >> 1
    weights = angles * np.bincount(patches, areas)[patches, None]

    smooth = np.flatnonzero(cosines > least_cosine)
    ones, others, opposed = ones[smooth], others[smooth], opposed[smooth]
    after = next_corner(others)
    across = np.where(opposed, others, after), np.where(opposed, after, others)
    ones, others, opposed = np.concatenate([ones, next_corner(ones)]), np.concatenate(across), np.tile(opposed, 2)
    groups = connect(place.size, ones, others, opposed)
    # A one-sided fan, like a Möbius strip, has no mean normal.
    np.put(weights, ones[groups.take(ones) ^ groups.take(others) != opposed], np.nan)
    return groups, weights


def _average(
    groups: Ints, flat: Floats, weights: Floats, least_cosine: float, moved_flat: Floats | None
) -> tuple[Ints, Floats]:
    """Return for each corner `number << 1 | parity` of its normal, and the normals. Parity 1 takes the opposite."""
    turned = (groups & 1).astype(bool).reshape(-1, 3)
    is_head = groups == np.arange(0, 2 * len(groups), 2)
    numbers = (np.cumsum(is_head) - 1).take(groups >> 1)
    weights = _shares(numbers, weights)
    np.negative(weights, out=weights, where=turned)
    means = _means(numbers, weights, flat)

    # At a cone's tip every face is smooth with the next, yet their mean suits none: such corners keep their face's.
    along = sum(mean.take(numbers).reshape(-1, 3) * own[:, None] for mean, own in zip(means, flat, strict=True))
    least = np.maximum((least_cosine - 2 * MARGIN) * np.sqrt(_dot(means, means)), SHORTEST)
    alone = np.flatnonzero(~(np.where(turned, -along, along).ravel() > least.take(numbers)))
    groups = 2 * numbers + turned.ravel()
    groups[alone] = 2 * (len(least) + np.arange(len(alone)))
    if moved_flat is not None:
        means, flat = _means(numbers, weights, moved_flat), moved_flat
    return groups, np.concatenate([means, flat.take(alone // 3, axis=1)], axis=1)


def _split(corners: Ints, groups: Ints, count: int) -> tuple[Ints, Ints]:
    """Return the points that must be copied so that each has one normal, and every corner's new point."""
    corners = corners.astype(np.intp)
    keeper = np.empty(count, np.intp)
    keeper[corners] = groups
    moved = np.flatnonzero(keeper[corners] != groups)
    first = first_alike(corners[moved], groups[moved])
    is_new = first == np.arange(len(first))
    copied = corners[moved[is_new]]
    corners[moved] = count + (np.cumsum(is_new) - 1)[first]
    return copied, corners
