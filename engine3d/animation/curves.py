"""The one evaluator: tracks laid end to end, and sampled at any frames in one go."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from engine3d.animation.cubics import CubicRotations, departures
from engine3d.animation.splines import ease, nearest_turn, tangents, turn_between, turned
from engine3d.animation.track import CUBIC, LINEAR, STEP, STUDIO, Track
from engine3d.maths.arrays import Bools, Floats, Ints, unit
from engine3d.maths.quaternions import multiply

_HALF_CIRCLE = np.pi / 2 + 1e-6  # as a half angle, with room for a float32 π
_WIDEST_SQUAD = np.pi / 4  # control points further off than this could make a slerp flip to the other way round


class Curves:
    """The curves through tracks of one kind and width. Row i of a table is the stretch from key i to the next."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        counts = np.array([len(track.frames) for track in tracks])
        last = np.cumsum(counts) - 1
        first = last - counts + 1
        self._frames = np.concatenate([track.frames for track in tracks])
        self._values = np.concatenate([track.values for track in tracks])
        self._rotations = tracks[0].is_rotation
        shapes = np.concatenate([track.shapes for track in tracks])
        kinds = np.concatenate([track.interpolations for track in tracks])
        loops = np.array([track.loop for track in tracks])

        self._starts, self._ends = self._frames[first], self._frames[last]
        self._periods, self._bounces = periods_of(self._ends - self._starts, loops)
        # Complex numbers sort by the real part, then the imaginary: one search finds the key in every track.
        self._index = np.repeat(np.arange(len(tracks)), counts) + 1j * self._frames

        following = np.arange(1, len(self._frames) + 1)
        following[last] = last
        self._gaps = self._frames[following] - self._frames
        self._gaps[last] = 1
        self._moves = kinds != STEP
        self._eases = np.stack([shapes[:, 4], shapes[following, 3]]) if shapes[:, 3:].any() else None

        if self._rotations:
            short = turn_between(self._values, self._values[following])
            short[last] = 0
            whole = np.concatenate(
                [np.roll(track.turns, -1, 0) if track.turns.any() else track.turns for track in tracks]
            )
            self._changes = np.where(whole.any(axis=1, keepdims=True), whole, short)
            long = np.linalg.norm(self._changes, axis=1) > _HALF_CIRCLE
            chords = np.where((long & (kinds == STUDIO))[:, None], short, self._changes)
        else:
            chords = self._changes = self._values[following] - self._values

        into, out = self._tangents(shapes, chords, first, last, loops == "cycle")
        # How far the curve's slope at each end of a stretch departs from the straight line's.
        cubic = kinds == CUBIC
        curved = ((kinds != LINEAR) & ~cubic & (following != np.arange(len(following))))[:, None]
        self._leaving, self._arriving = (out - chords) * curved, (chords - into[following]) * curved

        self._cubic_rotations = None
        if cubic.any():
            changes = self._values[following] - self._values
            leaving, arriving = departures(tracks, changes, self._gaps, following)
            if self._rotations:
                self._cubic_rotations = CubicRotations(cubic, self._values, changes, leaving, arriving)
            else:
                self._leaving[cubic], self._arriving[cubic] = leaving[cubic], arriving[cubic]

        if self._rotations:
            widest = np.linalg.norm([self._leaving, self._arriving], axis=2).max(axis=0) / 2
            self._squads = (widest > 0) & ((kinds == STUDIO) | (~long & (widest < _WIDEST_SQUAD)))
            self._controls = turned(self._values, self._leaving / 2)
            across = turn_between(self._controls, turned(self._values[following], self._arriving / 2))
            self._control_changes = nearest_turn(across, self._changes)
            # A slerp runs round the circle through its key and the quaternion that is square to it.
            self._half_angles = np.linalg.norm(self._changes, axis=1, keepdims=True)
            self._square = multiply(self._values, np.pad(unit(self._changes), ((0, 0), (1, 0))))
        self._is_straight = not (self._leaving.any() or self._arriving.any())

    def _tangents(
        self, shapes: Floats, chords: Floats, first: Ints, last: Ints, cycles: np.ndarray
    ) -> tuple[Floats, Floats]:
        """Return the tangents into and out of every key."""
        keyed = last > first
        first, last, cycles = first[keyed], last[keyed], cycles[keyed]
        before, after = np.arange(len(chords)) - 1, np.arange(len(chords))
        before[first], after[last] = last - 1, first
        into, out = tangents(shapes, chords[before], chords[after], self._gaps[before], self._gaps[after])

        first, last = first[~cycles], last[~cycles]
        start, end = chords[first], chords[last - 1]
        if not self._rotations:  # natural ends: the curve straightens out towards them
            inner = (last - first > 1)[:, None]
            start = np.where(inner, (3 * start - into[first + 1]) / 2, start)
            end = np.where(inner, (3 * end - out[last - 1]) / 2, end)
        out[first], into[last] = (1 - shapes[first, :1]) * start, (1 - shapes[last, :1]) * end
        return into, out

    def sample(self, frames: ArrayLike, tracks: ArrayLike = 0) -> Floats:
        """Return a row of values for each pair of a frame and a track's index."""
        times, which = np.broadcast_arrays(np.atleast_1d(frames), tracks)
        times = within_keys(times, *(each[which] for each in (self._starts, self._ends, self._periods, self._bounces)))
        keys = np.searchsorted(self._index, which + 1j * times, side="right") - 1
        progress = (times - self._frames[keys]) / self._gaps[keys] * self._moves[keys]
        if self._eases is not None:
            progress = np.where(progress > 0, ease(progress, *self._eases[:, keys]), 0)
        u, start = progress[:, None], self._values.take(keys, axis=0)
        if self._rotations:
            return self._rotations_at(keys, start, u)
        values: Floats = start + u * (self._changes.take(keys, axis=0) + (1 - u) * self._bulges(keys, u))
        return values

    def _bulges(self, keys: Ints, u: Floats) -> Floats:
        bulges: Floats = (1 - u) * self._leaving.take(keys, axis=0) + u * self._arriving.take(keys, axis=0)
        return bulges

    def _rotations_at(self, keys: Ints, start: Floats, u: Floats) -> Floats:
        angles = u * self._half_angles.take(keys, axis=0)
        rotations: Floats = start * np.cos(angles) + self._square.take(keys, axis=0) * np.sin(angles)
        if not self._is_straight:
            rotations = self._bent(rotations, keys, u)
        if self._cubic_rotations is not None:
            self._cubic_rotations.fill_in(rotations, keys, u)
        return rotations

    def _bent(self, straight: Floats, keys: Ints, u: Floats) -> Floats:
        bulge = self._bulges(keys, u)
        if len(rows := np.flatnonzero(self._squads[keys])):
            controls, control_changes = (
                table.take(keys[rows], axis=0) for table in (self._controls, self._control_changes)
            )
            bulge[rows] = 2 * turn_between(straight[rows], turned(controls, u[rows] * control_changes))
        return turned(straight, u * (1 - u) * bulge)


def periods_of(lengths: Floats, loops: np.ndarray) -> tuple[Floats, Bools]:
    """Return how often tracks repeat, or 0 if they do not, and whether they play there and back."""
    bounces = loops == "ping_pong"
    return lengths * (loops != "hold") * (1 + bounces), bounces


def within_keys(
    frames: Floats, starts: Floats | float, ends: Floats | float, periods: Floats, bounces: Bools
) -> Floats:
    """Return the frames, between their tracks' first and last keys, that `frames` stand for."""
    if (looped := periods > 0).any():
        phase = (frames - starts) % np.where(looped, periods, 1)
        phase = np.where(bounces, np.minimum(phase, periods - phase), phase)
        frames = np.where(looped & ((frames < starts) | (frames >= ends)), starts + phase, frames)
    within: Floats = np.minimum(np.maximum(frames, starts), ends)
    return within
