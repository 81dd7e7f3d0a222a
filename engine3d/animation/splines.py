"""The maths of Kochanek-Bartels (TCB) splines, for whole arrays of keys."""

import numpy as np

from engine3d.maths import quaternions
from engine3d.maths.arrays import Floats, unit


def tangents(
    tcb: Floats, before: Floats, after: Floats, gap_before: Floats, gap_after: Floats
) -> tuple[Floats, Floats]:
    """Return the tangents into and out of keys, from the changes of value and the gaps in time on either side."""
    tension, continuity, bias = tcb.T[:3, :, None]
    share = (gap_before / (gap_before + gap_after))[:, None]
    # Scaled by the gaps, the speed is the same on both sides of a key; a corner needs no such care.
    weight_in, weight_out = (
        (1 - tension) / 2 * (2 * part + np.abs(continuity) * (1 - 2 * part)) for part in (share, 1 - share)
    )
    before, after = (1 + bias) * before, (1 - bias) * after
    return (
        weight_in * ((1 - continuity) * before + (1 + continuity) * after),
        weight_out * ((1 + continuity) * before + (1 - continuity) * after),
    )


def ease(progress: Floats, leaving: Floats | float, arriving: Floats | float) -> Floats:
    """Remap progress from 0 to 1, to speed up over the share `leaving` and slow down over the share `arriving`."""
    total = np.maximum(leaving + arriving, 1)
    leaving, arriving = leaving / total, arriving / total
    early, late = np.maximum(leaving - progress, 0), np.maximum(progress + arriving - 1, 0)
    tiny = np.finfo(float).tiny
    distance = 2 * progress - leaving + early**2 / (leaving + tiny) - late**2 / (arriving + tiny)
    eased: Floats = distance / (2 - leaving - arriving)
    return eased


def turn_between(start: Floats, end: Floats) -> Floats:
    """Return the short turn from one rotation to another, about the first one's axes, as axis × half the angle."""
    return quaternions.log(quaternions.multiply(quaternions.inverse(start), end))


def turned(rotation: Floats, turn: Floats) -> Floats:
    """Return a rotation after a turn about its own axes."""
    return quaternions.multiply(rotation, quaternions.exp(turn))


def nearest_turn(turn: Floats, wanted: Floats) -> Floats:
    """Add whole revolutions to each turn, so that it ends in the same place and is as near `wanted` as can be."""
    # What is left of a whole revolution after rounding has no axis worth keeping.
    axis = unit(np.where(np.linalg.norm(turn, axis=1, keepdims=True) > 1e-5, turn, wanted))
    revolutions = np.rint(((wanted - turn) * axis).sum(axis=1, keepdims=True) / np.pi)
    nearest: Floats = turn + np.pi * revolutions * axis
    return nearest
