"""Meshes that follow given points: tubes and arrows."""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.maths.arrays import Floats, Ints, ranges, unit
from engine3d.primitives.rings import Rings, in_a_row, perpendicular, swept
from engine3d.scene import mesh_arrays
from engine3d.scene.mesh import Mesh

_GENTLE = math.radians(15)  # one ring serves for such a turn, and leaves the tube less than 1% thinner
_SAME_PLACE = 1e-7  # of a line's length
_DOUBLE = np.dtype(np.float64)
_SHAFT_RADIUS = 0.03  # of an arrow's length
_HEAD_RADIUS, _HEAD_LENGTH = 2.5, 7.0  # in radii of the shaft
_LONGEST_HEAD = 0.6  # of an arrow's length


def tube(
    points: ArrayLike,
    radius: ArrayLike | None = None,
    *,
    closed: bool = False,
    sides: int = 16,
    colors: ArrayLike | None = None,
) -> Mesh:
    """A tube along (n, 3) points, or along each of a list of such lines. Unless it is `closed`, its ends are capped.

    `radius` is one number or one for each point, and by default a hundredth of the points' extent. `colors` has a row
    for each point. With several lines, both run through one line after another.
    """
    lines = _lines(points)
    joined, closed = np.concatenate(lines), checks.named("closed", checks.flag, closed)
    extent = float(np.linalg.norm(np.ptp(joined, axis=0))) if len(joined) else 0.0
    radii = _radii(extent / 100 if radius is None else radius, len(joined))
    numbers = np.split(np.arange(len(joined)), np.cumsum([len(line) for line in lines])[:-1])
    parts = [_tube(joined[own], radii[own], own, closed) for own in numbers if (joined[own] != joined[own[:1]]).any()]
    if not parts:
        raise ValueError("a tube needs at least two points that differ")
    return swept("tube", in_a_row(parts), sides, len(joined), colors)


def arrows(
    starts: ArrayLike,
    vectors: ArrayLike,
    radius: ArrayLike | None = None,
    *,
    sides: int = 12,
    colors: ArrayLike | None = None,
) -> Mesh:
    """Arrows from `starts` to `starts + vectors`. Each is three numbers, or an array of any shape that ends in 3.

    `radius` is that of the shafts, one for all or one for each; by default, an arrow is as thick as it is long. One
    that is too short for its head is made thinner, and a zero vector shows nothing. `colors` has a row for each arrow.
    """
    starts, vectors = _triples("starts", starts), _triples("vectors", vectors)
    if len(starts) != len(vectors) and 1 not in (len(starts), len(vectors)):
        raise ValueError(f"there are {len(starts)} starts for {len(vectors)} vectors")
    starts, vectors = np.broadcast_arrays(starts, vectors)
    lengths = np.linalg.norm(vectors, axis=1)
    radii = _SHAFT_RADIUS * lengths if radius is None else _radii(radius, len(lengths))
    shown = np.flatnonzero(lengths)
    length, axes = lengths[shown], unit(vectors[shown])
    shaft = np.minimum(radii[shown], length * _LONGEST_HEAD / _HEAD_LENGTH)

    back, cone = -math.pi / 2, math.atan2(_HEAD_RADIUS, _HEAD_LENGTH)
    # For each ring: whether it is at the tail, else its way back from the tip; its radius; its tilt; and if it runs on.
    at_tail, behind_tip, widths, tilts, joined = np.transpose(
        [
            *[(1, 0, 0, back, 1), (1, 0, 1, back, 0)],
            *[(1, 0, 1, 0, 1), (0, _HEAD_LENGTH, 1, 0, 0)],
            *[(0, _HEAD_LENGTH, 1, back, 1), (0, _HEAD_LENGTH, _HEAD_RADIUS, back, 0)],
            *[(0, _HEAD_LENGTH, _HEAD_RADIUS, cone, 1), (0, 0, 0, cone, 0)],
        ]
    )
    along = (1 - np.outer(shaft / length, behind_tip)) * (1 - at_tail)
    rings = Rings(
        centres=(starts[shown, None] + along[..., None] * vectors[shown, None]).reshape(-1, 3),
        axes=axes.repeat(len(tilts), axis=0),
        across=perpendicular(axes).repeat(len(tilts), axis=0),
        radii=np.outer(shaft, widths).ravel(),
        tilts=np.tile(tilts, len(shown)),
        joined=np.tile(joined > 0, len(shown)),
        along=along.ravel(),
        sources=shown.repeat(len(tilts)),
    )
    return swept("arrows", rings, sides, len(lengths), colors)


def _lines(points: ArrayLike) -> list[Floats]:
    is_several = isinstance(points, list | tuple | np.ndarray) and len(points) > 0 and np.ndim(points[0]) == 2
    lines = points if is_several else [points]
    return [mesh_arrays.vectors("points", line, None, 3, _DOUBLE) for line in lines]  # type: ignore[union-attr]


def _triples(name: str, values: ArrayLike) -> Floats:
    array = np.asarray(values)
    return mesh_arrays.vectors(name, array.reshape(-1, 3) if array.shape[-1:] == (3,) else array, None, 3, _DOUBLE)


def _radii(radius: ArrayLike, count: int) -> Floats:
    radii = np.ravel(radius)
    if len(radii) not in (1, count) or radii.dtype.kind not in "uif":
        raise ValueError(f"radius must be one number or {count} of them, not {radii.dtype} {np.shape(radius)}")
    for extreme in (radii.min(initial=0), radii.max(initial=0)):
        checks.named("radius", checks.not_negative, extreme.item())
    return np.broadcast_to(radii.astype(np.float64), count)


def _tube(points: Floats, radii: Floats, sources: Ints, closed: bool) -> Rings:
    """Return the rings round one line that has some length."""
    if closed:  # it ends where it began
        again = np.append(np.arange(len(points)), 0)
        points, radii, sources = points[again], radii[again], sources[again]
    steps = np.diff(points, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    real = np.flatnonzero(lengths > min(_SAME_PLACE * lengths.sum(), lengths.max() / 2))
    directions, slopes = unit(steps[real]), np.arctan2(-np.diff(radii)[real], lengths[real])

    # Each point lies between two real segments. Repeats of a point wait in line, and the last of them turns.
    before, after = (np.searchsorted(real, np.arange(len(points)), side) - 1 for side in ("left", "right"))
    if closed:
        after[-1], before[before < 0], after[after < 0] = 0, len(real) - 1, len(real) - 1
    before, after = before.clip(0), after.clip(0)
    rows, axes, shares = _round_joins(directions[before], directions[after])
    if closed:  # the first point's join is made once, at the start, so the end meets the first of its rings
        end = int(np.searchsorted(rows, len(points) - 1))
        rows, axes, shares = rows[: end + 1], np.concatenate([axes[:end], axes[:1]]), np.append(shares[:end], shares[0])

    along = np.append(0, lengths.cumsum() / lengths.sum())[rows]
    rings = Rings(
        centres=points[rows],
        axes=axes,
        across=_untwisted(axes, along if closed else None),
        radii=radii[rows],
        tilts=slopes[before[rows]] * (1 - shares) + slopes[after[rows]] * shares,
        joined=np.arange(len(rows)) < len(rows) - 1,
        along=along,
        sources=sources[rows],
    )
    if closed:
        return rings
    caps = rings.picked([0, 0, -1, -1])
    caps.radii[[0, 3]], caps.tilts[:], caps.joined[:] = 0, np.array([-1, -1, 1, 1]) * math.pi / 2, [1, 0, 1, 0]
    return in_a_row([rings, caps])


def _round_joins(coming: Floats, going: Floats) -> tuple[Ints, Floats, Floats]:
    """Return each ring's point, its axis, and its share of the way through the turn there.

    A gentle turn has one ring, halfway. In a sharp one, rings fan out round the point, so the tube keeps its width.
    """
    cos = np.einsum("ij,ij->i", coming, going)
    aside = going - coming * cos[:, None]
    sin = np.linalg.norm(aside, axis=1)
    turns, aside = np.arctan2(sin, cos), np.where(sin[:, None] > 1e-9, unit(aside), perpendicular(coming))
    counts = np.where(turns > _GENTLE, np.ceil(turns / _GENTLE) + 1, 1).astype(np.intp)
    rows = np.arange(len(turns)).repeat(counts)
    places = ranges(0, counts)
    shares = np.where(counts[rows] > 1, places / np.maximum(counts[rows] - 1, 1), 0.5)
    angles = (turns[rows] * shares)[:, None]
    return rows, unit(coming[rows] * np.cos(angles) + aside[rows] * np.sin(angles)), shares


def _untwisted(axes: Floats, round_a_loop: Floats | None) -> Floats:
    """Return a rotation-minimising frame, by parallel transport. A loop's mismatch is spread along its whole length."""
    first, second = (any_across := perpendicular(axes)), np.cross(axes, any_across)
    halfway = unit(axes[:-1] + axes[1:])
    carried = first[:-1] - 2 * halfway * np.einsum("ij,ij->i", first[:-1], halfway)[:, None]
    twists = np.arctan2(np.einsum("ij,ij->i", carried, second[1:]), np.einsum("ij,ij->i", carried, first[1:]))
    angles = np.append(0, twists.cumsum())
    if round_a_loop is not None:
        angles -= round_a_loop * math.remainder(angles[-1], math.tau)
    across: Floats = first * np.cos(angles)[:, None] + second * np.sin(angles)[:, None]
    return across
