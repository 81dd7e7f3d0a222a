"""Keys as users give them, one at a time and in any order, and the track that they make."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine3d.animation.splines import ease
from engine3d.animation.track import LINEAR, STEP, Track, stray_turns
from engine3d.maths import quaternions

_TUMBLE_STEP = 5.0  # degrees
_MOST_TUMBLE_KEYS = 100_000


class Key(NamedTuple):
    """One key of one channel: a row of a `Track`, with the angles of a rotation that was given by them."""

    value: tuple[float, ...]
    shape: tuple[float, ...]
    interpolation: int
    turn: tuple[float, ...] = (0.0, 0.0, 0.0)
    angles: tuple[float, ...] | None = None


def keys_of(track: Track) -> dict[float, Key]:
    """Return a track's keys by frame."""
    columns = (track.values, track.shapes, track.interpolations, track.turns)
    return {
        frame: Key(tuple(value), tuple(shape), interpolation, tuple(turn))
        for frame, value, shape, interpolation, turn in zip(
            track.frames.tolist(), *(column.tolist() for column in columns), strict=True
        )
    }


def track_of(keys: Mapping[float, Key], loop: str) -> Track:
    """Return the track through keys. Between angles that differ by 180° or more, it turns all the way."""
    given = sorted(keys.items())
    rows = dict(given[:1])
    for (start, _), (end, after) in pairwise(given):
        rows.update(_stretch(start, rows[start], end, after))
    values, shapes, interpolations, turns, _ = map(list, zip(*rows.values(), strict=True))
    if any(map(any, turns)):  # a new key in the middle of a long turn ends it
        turns = np.where(stray_turns(np.array(values), np.array(turns))[:, None], 0, turns).tolist()
    return Track(list(rows), values, shapes, interpolations, turns, loop)


def _stretch(start: float, before: Key, end: float, after: Key) -> Iterator[tuple[float, Key]]:
    """Yield the keys that lead from `before` to `after`."""
    if before.angles is None or after.angles is None or before.interpolation == STEP:
        yield end, after
        return
    change = [new - old for old, new in zip(before.angles, after.angles, strict=True)]
    if (widest := max(map(abs, change))) < 180:
        yield end, after
    elif sorted(map(abs, change))[1] == 0:
        nudged = quaternions.from_angles(before.angles + np.sign(change))
        per_degree = quaternions.log(quaternions.multiply(quaternions.inverse(before.value), nudged))
        yield end, after._replace(turn=tuple(per_degree * widest))
    else:
        # No single axis tumbles about two or three, so keys in between follow the angles.
        shares = np.linspace(0, 1, min(math.ceil(widest / _TUMBLE_STEP), _MOST_TUMBLE_KEYS) + 1)[1:-1]
        rotations = quaternions.from_angles(
            before.angles + np.outer(ease(shares, before.shape[4], after.shape[3]), change)
        )
        yield start, before._replace(shape=(*before.shape[:4], 0.0), interpolation=LINEAR)
        for frame, rotation in zip((start + shares * (end - start)).tolist(), rotations.tolist(), strict=True):
            yield frame, Key(tuple(rotation), (0.0,) * 5, LINEAR)
        yield end, after._replace(shape=(*after.shape[:3], 0.0, after.shape[4]))
