"""Keys as users give them, one at a time and in any order, and the track that they make."""

import math
from bisect import bisect_right, insort
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine3d.animation.curves import periods_of, within_keys
from engine3d.animation.splines import ease
from engine3d.animation.track import CUBIC, LINEAR, SPLINE, STEP, Track, stray_turns
from engine3d.maths import quaternions

_TUMBLE_STEP = 5.0  # degrees
_MOST_TUMBLE_KEYS = 100_000
_KEYS_FOR_AN_EXCERPT = 64  # one costs as much as a whole track of about this many


class Key(NamedTuple):
    """One key of one channel: a row of a `Track`, with the angles of a rotation that was given by them."""

    value: tuple[float, ...]
    shape: tuple[float, ...]
    interpolation: int
    turn: tuple[float, ...] = (0.0, 0.0, 0.0)
    angles: tuple[float, ...] | None = None
    slopes: list[list[float]] | None = None


class Keys:
    """One channel's keys, cheap to add to: none at first, or those of a track."""

    def __init__(self, track: Track | None, is_rotation: bool) -> None:
        self._is_rotation = is_rotation
        self.frames: list[float] = []
        """In order."""
        self._keys: dict[float, Key] = {}
        self._excerpt_count = 0
        if track is not None:
            columns = (track.frames, track.values, track.shapes, track.interpolations, track.turns)
            slopes = [None] * len(track.frames) if track.slopes is None else track.slopes.tolist()
            for frame, value, shape, kind, turn, pair in zip(*(each.tolist() for each in columns), slopes, strict=True):
                self.set(frame, Key(tuple(value), tuple(shape), kind, tuple(turn), slopes=pair))

    @property
    def width(self) -> int:
        """How many numbers each key has."""
        return len(self._keys[self.frames[0]].value)

    def set(self, frame: float, key: Key) -> None:
        """Add a key, or replace the one at that frame."""
        if frame not in self._keys:
            insort(self.frames, frame)
        self._keys[frame], self._excerpt_count = key, 0

    def track(self, loop: str) -> Track:
        """Return the track through all the keys."""
        return _track_of([(frame, self._keys[frame]) for frame in self.frames], loop, self._is_rotation)

    def excerpt(self, frame: float, loop: str) -> Track | None:
        """Return a short track that equals the whole one at `frame`, so that keying and asking by turns is linear.

        Return None once the whole track would have been the cheaper.
        """
        self._excerpt_count += 1
        if self._excerpt_count * _KEYS_FOR_AN_EXCERPT > (count := len(self.frames)):
            return None
        first, last = self.frames[0], self.frames[-1]
        periods, bounces = periods_of(np.array([last - first]), np.array([loop]))
        place = bisect_right(self.frames, within_keys(np.array([frame]), first, last, periods, bounces)[0])
        # A stretch of a spline depends on the keys next to it, and a loop joins the two ends.
        chosen = {index for middle in (0, place, count) for index in range(max(middle - 4, 0), min(middle + 4, count))}
        keys = {index: self._keys[self.frames[index]] for index in sorted(chosen)}
        for index, key in keys.items():
            if index + 1 < count and index + 1 not in keys:  # nothing must tumble across a gap
                keys[index] = key._replace(interpolation=STEP)
        return _track_of([(self.frames[index], key) for index, key in keys.items()], loop, self._is_rotation)


def _track_of(given: list[tuple[float, Key]], loop: str, is_rotation: bool) -> Track:
    """Return the track through keys in order. Between angles that differ by 180° or more, it turns all the way."""
    rows = dict(given[:1])
    for (start, _), (end, after) in pairwise(given):
        if rows[start].interpolation == CUBIC and after.slopes is None:  # a new key has no slope to arrive by
            rows[start] = rows[start]._replace(interpolation=SPLINE)
        rows.update(_stretch(start, rows[start], end, after))
    values, shapes, interpolations, turns, _, pairs = map(list, zip(*rows.values(), strict=True))
    if any(map(any, turns)):  # a new key in the middle of a long turn ends it
        turns = np.where(stray_turns(np.array(values), np.array(turns))[:, None], 0, turns).tolist()
    slopes = [pair or np.zeros((2, len(values[0]))) for pair in pairs] if any(pairs) else None
    return Track(list(rows), values, shapes, interpolations, turns, loop, slopes, is_rotation)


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
