"""Telling a flat drawing, even with a few things at stray heights, from a model that is merely low."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine3d import ANNOTATION, Mesh, T3DObject, TWorld
from engine3d.maths.arrays import Floats, Ints
from engine3d.maths.transforms import transform_points
from engine3d_tools.staging.parts import sample

FLAT = 0.002  # thickness over length

_MOST_SAMPLED = 2000  # of one mesh
_IN_THE_PLANE = 0.85  # of the length of all the lines
_FEW_MISFITS, _MOST_MISFITS = 3, 0.05  # a count, and a share of the lines in the plane
_FOR_A_LIT_SIDE = 3  # misfits. A few houses on a site plan make it a model


class Sheet(NamedTuple):
    """The plane that a drawing lies in."""

    axis: int
    level: float


class _Strokes(NamedTuple):
    """A sample of a world's segments, the sides of its faces, and its bare points as lines of no length."""

    ends: Floats
    counts: Floats
    """How many each stands for."""
    bulks: Floats
    """How many misfits it is, if it lies level but out of the plane."""


def sheet_of(world: TWorld, frame: float, extent: Floats) -> Sheet | None:
    """Return the plane of a world that is mostly lines and unlit faces, if nearly all of those lie in one.

    Annotations are left out, since a model's text often lies in one plane; but not points, which may be a survey.
    """
    shown = {obj: obj.mesh for obj in world.objects if obj.mesh is not None and not obj.hidden}
    judged = {obj: mesh for obj, mesh in shown.items() if mesh.is_cloud or ANNOTATION not in obj.attributes}
    if all(mesh.is_cloud for mesh in judged.values()):
        judged = shown
    bodies = sum(len(mesh.faces) or len(mesh.points) for obj, mesh in judged.items() if _is_a_body(obj, mesh))
    if bodies >= sum(len(mesh.segments) or len(mesh.faces) for mesh in judged.values()):
        return None
    each = [strokes for placed in world.placed(frame) if placed[0] in judged for strokes in _strokes_of(*placed)]
    if not each:
        return None
    strokes = _Strokes(*map(np.concatenate, zip(*each, strict=True)))
    fits = {axis: fit for axis in (2, 1, 0) if (fit := _fit(strokes, axis))}
    axis = max(fits, key=lambda axis: (fits[axis][1], -extent[axis]), default=None)
    return None if axis is None else Sheet(axis, fits[axis][0])


def _is_a_body(obj: T3DObject, mesh: Mesh) -> bool:
    """Tell whether it has lit faces, or is a scan."""
    if mesh.is_cloud:
        return ANNOTATION not in obj.attributes
    if not len(mesh.faces):
        return False
    slots = [0] if mesh.face_materials is None else np.flatnonzero(np.bincount(mesh.face_materials))
    materials = obj.slot_materials()
    return not all(materials[slot].shows_exact_color and not materials[slot].texture for slot in slots)


def _strokes_of(obj: T3DObject, mesh: Mesh, matrix: Floats) -> Iterator[_Strokes]:
    def sampled(cells: Ints, sides: list[list[int]], bulk: int) -> _Strokes:
        pairs = cells[sample(len(cells), _MOST_SAMPLED)][:, sides].reshape(-1, 2)
        each, ends = np.ones(len(pairs)), transform_points(matrix, mesh.points[pairs])
        return _Strokes(ends, each * max(len(cells) / _MOST_SAMPLED, 1), each * bulk)

    if len(mesh.segments):
        yield sampled(mesh.segments, [[0, 1]], 0)
    if len(mesh.faces):
        yield sampled(mesh.faces, [[0, 1], [1, 2], [2, 0]], _FOR_A_LIT_SIDE * _is_a_body(obj, mesh))
    if mesh.is_cloud:
        yield sampled(np.arange(len(mesh.points))[:, None], [[0, 0]], 1)


def _fit(strokes: _Strokes, axis: int) -> tuple[float, float] | None:
    """Return the level of the plane across an axis, and how many strokes lie in it; or None if they do not fit one."""
    ends, counts, bulks = strokes
    heights, plan = ends[..., axis], np.delete(ends, axis, axis=2)
    lengths = np.linalg.norm(plan[:, 1] - plan[:, 0], axis=1) * counts
    if not lengths.any():
        return None
    # Medians, since a stray may be any distance away.
    level = float(np.quantile(heights[:, 0], 0.5, weights=lengths, method="inverted_cdf"))
    slack = FLAT * 2 * np.median(np.abs(plan - np.median(plan, axis=(0, 1))).max(axis=2))
    is_in, is_sloping = (np.abs(heights - level) <= slack).all(axis=1), np.ptp(heights, axis=1) > slack
    misfits, fitting = (counts * np.maximum(bulks, is_sloping))[~is_in].sum(), float(counts[is_in].sum())
    are_few = misfits <= max(_FEW_MISFITS, _MOST_MISFITS * fitting) and misfits < fitting / 2
    return (level, fitting) if are_few and lengths[is_in].sum() >= _IN_THE_PLANE * lengths.sum() else None
