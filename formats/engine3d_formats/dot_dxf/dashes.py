"""Lines cut into the dashes of their line types."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from ezdxf.render.linetypes import LineTypeRenderer

from engine3d import Mesh
from engine3d.maths.arrays import Floats, Ints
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
    period = sum(dashes)
    if not lengths.sum() > period:
        return np.arange(len(lengths)), np.tile([0.0, 1.0], (len(lengths), 1))
    if not (period and budget.grants(lengths.sum() / period * len(dashes) / 2)):
        return TOO_FINE
    renderer = LineTypeRenderer([length / period for length in dashes])  # its tolerances suit lengths near 1
    pieces = np.array(
        [
            (stretch, start.x / length, end.x / length)
            for stretch, length in enumerate((lengths / period).tolist())
            if length
            for start, end in renderer.line_segment((0, 0), (length, 0))
        ]
    ).reshape(-1, 3)
    budget.take(2 * len(pieces))
    return pieces[:, 0].astype(np.intp), pieces[:, 1:]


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
