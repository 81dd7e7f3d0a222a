"""Normals for meshes that come without them."""

import math

import numpy as np

from engine3d.maths.arrays import Floats, Ints
from engine3d.maths.welding import first_alike, weld
from engine3d.scene.topology import connect, next_corner, sides_that_meet

_FLAT = math.cos(math.radians(0.1))
_MARGIN = 1e-5  # keeps rounding from deciding about faces that meet at just the crease angle
_THINNEST = 1e-12  # a face narrower than this share of its length has no normal to speak of
_FACES_AT_ONCE = 1 << 19  # the work takes 500 bytes a face

# Vectors are (3, n) in this file: a row for each axis is several times faster than a row for each vector.


def crease_normals(points: Floats, faces: Ints, crease_angle: float) -> tuple[Ints, Ints, Floats]:
    """Return (source, faces, normals): each new point's old index, faces over the new points, and their normals.

    The old points keep their indices; copies, needed where faces meet at a crease, follow them. Faces are neighbours
    if they share an edge by position, however they are wound; a normal is on the front of the faces that use it.
    """
    if len(faces) <= _FACES_AT_ONCE:
        return _crease_normals(points, faces, crease_angle)
    # A block of points takes its normals from all the faces that touch it, so no seam shows between blocks.
    place, blocks = weld(points), 1 + len(faces) // _FACES_AT_ONCE
    block_of = (place * blocks // len(points)).astype(np.int16)
    corner_blocks, new_faces, count = block_of[faces], faces.astype(np.int32), len(points)
    sources: list[Ints] = [np.arange(count)]
    normals: list[Floats] = [np.tile(np.array([0, 0, 1], np.float32), (count, 1))]
    for block in range(blocks):
        rows = np.flatnonzero((corner_blocks == block).any(axis=1))
        used, corners = np.unique(faces[rows], return_inverse=True)
        source, split, made = _crease_normals(points[place[used]], corners.reshape(-1, 3), crease_angle)
        numbers = used[source]
        own, is_copy = block_of[numbers] == block, np.arange(len(source)) >= len(used)
        normals[0][numbers[own & ~is_copy]] = made[own & ~is_copy]
        sources.append(numbers[own & is_copy])
        normals.append(made[own & is_copy])
        numbers[own & is_copy] = np.arange(count, count := count + len(sources[-1]))
        new_faces[rows] = np.where(own[split], numbers[split], new_faces[rows])
    return np.concatenate(sources), new_faces, np.concatenate(normals)


def _crease_normals(points: Floats, faces: Ints, crease_angle: float) -> tuple[Ints, Ints, Floats]:
    place = weld(points)[faces]
    flat, areas, angles = _measure(points, faces)
    sound = np.flatnonzero((areas > 0) & (place != np.roll(place, 1, axis=1)).all(axis=1))
    least_cosine = min(math.cos(math.radians(crease_angle)) + _MARGIN, _FLAT)
    groups, normals = _smooth(place[sound], flat.take(sound, axis=1), areas[sound], angles[sound], least_cosine)
    copied, corners = _split(faces[sound].ravel(), groups, len(points))

    new_faces = faces.astype(np.intp)
    new_faces[sound] = corners.reshape(-1, 3)
    group_of = np.full(len(points) + len(copied), -1)
    group_of[corners] = groups
    used = np.flatnonzero(group_of >= 0)
    new_normals = np.tile(np.array([0, 0, 1], np.float32), (len(group_of), 1))  # for points that no sound face uses
    new_normals[used] = (normals.take(group_of[used] >> 1, axis=1) * np.where(group_of[used] & 1, -1, 1)).T
    return np.concatenate([np.arange(len(points)), copied]), new_faces, new_normals


def _dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("in,in->n", first, second)
    return products


def _measure(points: Floats, faces: Ints) -> tuple[Floats, Floats, Floats]:
    """Return the faces' unit normals, their areas (doubled; 0 if degenerate) and their (f, 3) corner angles."""
    by_axis = np.ascontiguousarray(points.T, np.float64)
    a, b, c = (by_axis.take(corner, axis=1) for corner in faces.T)
    b -= a
    c -= a
    normals = np.stack([b[i] * c[j] - b[j] * c[i] for i, j in ((1, 2), (2, 0), (0, 1))])
    areas, bb, bc, cc = np.sqrt(_dot(normals, normals)), _dot(b, b), _dot(b, c), _dot(c, c)
    areas[areas <= _THINNEST * (bb + cc)] = 0
    normals /= np.where(areas > 0, areas, np.inf)
    at_a, at_b = np.arctan2(areas, bc), np.arctan2(areas, bb - bc)
    return normals.astype(np.float32), areas, np.column_stack([at_a, at_b, np.pi - at_a - at_b])


def _smooth(place: Ints, flat: Floats, areas: Floats, angles: Floats, least_cosine: float) -> tuple[Ints, Floats]:
    """Return for each corner 2 × its normal's number, + 1 if it takes the opposite; and the normals."""
    ones, others = sides_that_meet(place)
    opposed = place.take(ones) == place.take(others)  # faces wound alike run along their edge in opposite directions
    face, neighbour = ones // 3, others // 3
    cosines = _dot(flat.take(face, axis=1), flat.take(neighbour, axis=1))
    np.negative(cosines, out=cosines, where=opposed)

    # A corner weighs by its angle and by the area of the whole flat patch around it, however that is cut into
    # triangles. So a wall keeps its own normal, and the bevel beside it takes all of the bend.
    coplanar = np.flatnonzero(cosines > _FLAT)
    patches = connect(len(place), face[coplanar], neighbour[coplanar]) >> 1
    weights = angles * np.bincount(patches, areas)[patches, None]

    smooth = np.flatnonzero(cosines > least_cosine)
    ones, others, opposed = ones[smooth], others[smooth], opposed[smooth]
    after = next_corner(others)
    groups = connect(
        place.size,
        np.concatenate([ones, next_corner(ones)]),
        np.concatenate([np.where(opposed, others, after), np.where(opposed, after, others)]),
        np.tile(opposed, 2),
    )
    return _average(groups, flat, weights, least_cosine)


def _average(groups: Ints, flat: Floats, weights: Floats, least_cosine: float) -> tuple[Ints, Floats]:
    """Give each group of corners a normal, and number the groups from 0."""
    turned = (groups & 1).astype(bool).reshape(-1, 3)
    is_head = groups == np.arange(0, 2 * len(groups), 2)
    numbers = (np.cumsum(is_head) - 1).take(groups >> 1)
    np.negative(weights, out=weights, where=turned)
    sums = np.stack([np.bincount(numbers, (weights * axis[:, None]).ravel()) for axis in flat], dtype=np.float64)
    lengths = np.sqrt(_dot(sums, sums))
    normals = (sums / np.where(lengths > 0, lengths, 1)).astype(np.float32)

    # At a cone's tip every face is smooth with the next, yet their mean suits none: such corners keep their face's.
    cosines = np.sum(
        [mean.take(numbers).reshape(-1, 3) * own[:, None] for mean, own in zip(normals, flat, strict=True)], 0
    )
    np.negative(cosines, out=cosines, where=turned)
    alone = np.flatnonzero(cosines <= max(least_cosine - 2 * _MARGIN, 0))
    groups = 2 * numbers + turned.ravel()
    groups[alone] = 2 * (len(lengths) + np.arange(len(alone)))
    return groups, np.concatenate([normals, flat.take(alone // 3, axis=1)], axis=1)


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
