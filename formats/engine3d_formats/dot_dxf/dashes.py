"""Lines cut into the dashes of their line types."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine3d import Mesh
from engine3d.maths.arrays import Floats, Ints, ranges
from engine3d_formats.dot_dxf.budget import Budget
from engine3d_formats.dot_dxf.layers import SYMBOLS
from engine3d_formats.dot_dxf.parts import Part

Dashes = tuple[float, ...]
TOO_FINE = "dashes too many for the limit on memory (drawn solid)"


def scaled(dashes: Dashes | int, scale: float) -> Dashes:
    """Return a paint's dashes at a scale. One that is left to a block, or scaled to nothing, has none."""
    if isinstance(dashes, int) or not 0 < abs(scale) < np.inf:
        return ()
    return tuple(length * abs(scale) for length in dashes)


def cut(lengths: Floats, dashes: Dashes, budget: Budget) -> tuple[Ints, Floats] | str:
    """Return the stretch of a line that each dash lies on, and (d, 2) shares of the way along it; or what is skipped.

    A dash goes round corners. A line that is shorter than one round of the pattern is solid, as in AutoCAD.
    """
    if dashes == SYMBOLS:
        return "words and shapes in line types (drawn solid)"
    period, stations = sum(map(abs, dashes)), np.concatenate([[0], lengths.cumsum()])
    if not stations[-1] > period:
        return np.arange(len(lengths)), np.tile([0.0, 1.0], (len(lengths), 1))
    if not (period and budget.grants(stations[-1] / period * len(dashes) / 2)):
        return TOO_FINE
    starts, ends = _inked(dashes, stations[-1])
    firsts = np.searchsorted(stations, starts, "right") - 1
    counts = np.maximum(np.searchsorted(stations, ends) - firsts, 1)
    budget.take(2 * int(counts.sum()))
    stretches = ranges(firsts, counts)
    along = np.column_stack([starts, ends]).repeat(counts, axis=0) - stations[stretches, None]
    return stretches, np.nan_to_num(along / lengths[stretches, None]).clip(0, 1)


def _inked(dashes: Dashes, length: float) -> tuple[Floats, Floats]:
    """Return where along a line each dash or dot starts and ends. ezdxf's own way would leave out the dots."""
    sizes, are_inked = np.abs(dashes), np.greater_equal(dashes, 0)
    starts = np.arange(0, length, sizes.sum())[:, None] + (sizes.cumsum() - sizes)[are_inked]
    on_line = starts < length * (1 - 1e-9)
    return starts[on_line], np.minimum(starts + sizes[are_inked], length)[on_line]


def dashed(part: Part, by_slot: Sequence[Dashes], budget: Budget, skipped: Counter[str]) -> Mesh:
    """Return a part's mesh with the lines of each slot cut into its dashes."""
    mesh = part.mesh
    slots = np.zeros(len(mesh.segments), int) if mesh.segment_materials is None else mesh.segment_materials
    ends, solid = mesh.points[mesh.segments], np.ones(len(slots), bool)
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    bounds = np.flatnonzero(np.diff(part.segment_turns, prepend=-1, append=-1))
    is_dashed = np.array(list(map(bool, by_slot)))[slots[bounds[:-1]]]
    sources: list[Ints] = [np.empty(0, np.intp)]
    shares: list[Floats] = [np.empty((0, 2))]
    for first, end in zip(bounds[:-1][is_dashed].tolist(), bounds[1:][is_dashed].tolist(), strict=True):
        if isinstance(pieces := cut(lengths[first:end], by_slot[slots[first]], budget), str):
            skipped[pieces] += 1
        else:
            solid[first:end] = False
            sources.append(pieces[0] + first)
            shares.append(pieces[1])
    rows = np.concatenate(sources)
    added = between(ends[rows, 0], ends[rows, 1], np.concatenate(shares)).reshape(-1, 3)
    return mesh.replace(
        points=np.concatenate([mesh.points, added]),
        segments=np.concatenate([mesh.segments[solid], len(mesh.points) + np.arange(len(added)).reshape(-1, 2)]),
        segment_materials=None if mesh.segment_materials is None else np.concatenate([slots[solid], slots[rows]]),
    )


def between(starts: Floats, ends: Floats, shares: Floats) -> Floats:
    """Return (n, k, 3) points at (n, k) shares of the way from (n, 3) starts to their ends."""
    return starts[:, None] + (ends - starts)[:, None] * shares[..., None]
