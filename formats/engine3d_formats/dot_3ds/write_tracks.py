"""Tracks that 3D Studio can play: the keys themselves where it would draw the same curve, samples where not."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine3d.animation.curves import Curves
from engine3d.animation.splines import turn_between
from engine3d.animation.track import STUDIO, Track
from engine3d.maths import quaternions
from engine3d.maths.arrays import Floats, unit
from engine3d.scene.node import Node
from engine3d_formats.dot_3ds.bulk import Keys
from engine3d_formats.dot_3ds.chunks import pack
from engine3d_formats.dot_3ds.layout import LOOP_SMOOTHLY, TRACKS
from engine3d_formats.target import Target

LAST_FRAME = 2**31 - 1
_MOST_SAMPLES = 1_000_000
_CORNER = (0.0, -1.0, 0.0, 0.0, 0.0)  # with continuity -1, a spline runs straight from key to key
_HALF_A_TURN = np.pi / 2 - 1e-3  # as a half angle


class TrackWriter:
    """Writes the tracks of a world that plays over `frames`."""

    def __init__(self, target: Target, frames: tuple[float, float]) -> None:
        self._target, self._frames = target, frames

    def chunk(self, node: Node, channel: str, convert: Callable[[Floats], Floats] = np.asarray) -> bytes:
        """Return the track of one of a node's fields, keyed or not, with `convert` applied to its values."""
        if (track := self._track(node, channel)) is None:
            return still_track(channel, convert(np.array(getattr(node, channel), ndmin=2)))
        if (held := _as_studio_plays(track)) is None:
            held = self._sampled(track)
            self._target.report.count("changed to fit", "curves sampled into keys")
        values = _relative_turns(held) if channel == "rotation" else convert(held.values)
        return _pack(channel, Keys(held.frames.astype(np.int64), held.shapes, values), held.loop != "hold")

    def hide_chunk(self, node: Node) -> bytes:
        """Return the track whose keys hide and show an object by turns, or no bytes if it is always shown."""
        if (track := self._track(node, "visible")) is None:
            return b""
        frames = np.union1d(np.ceil(track.frames), 0) if track.loop == "hold" else self._whole_frames(*self._frames)
        toggles = frames[np.diff(Curves([track]).sample(frames)[:, 0] > 0, prepend=True)].astype(np.int64)
        return _pack("visible", Keys(toggles, np.zeros((len(toggles), 5)), np.zeros((len(toggles), 0))))

    def _track(self, node: Node, channel: str) -> Track | None:
        if node.path is None or (track := node.path.tracks.get(channel)) is None:
            return None
        if (farthest := np.abs(frames := track.frames + node.path_offset).max()) > LAST_FRAME:
            raise self._target.error(f"{node.name!r} has a key {farthest:g} frames from 0, more than 3DS can count")
        return replace(track, frames=frames) if node.path_offset else track

    def _whole_frames(self, first: float, last: float) -> Floats:
        """Return the frames from `first` to `last`, and frame 0, where other readers look for the pose."""
        if last - first > _MOST_SAMPLES:
            raise self._target.error(f"a curve that 3DS cannot hold would need over {_MOST_SAMPLES:,} samples")
        return np.union1d(np.arange(math.floor(first), math.ceil(last) + 1), 0.0)

    def _sampled(self, track: Track) -> Track:
        """Return straight stretches that meet the track at every whole frame."""
        first, last = track.frames[[0, -1]]
        period = 0 if track.loop == "hold" else (last - first) * (2 if track.loop == "ping_pong" else 1)
        repeats = period >= 1 and abs(period - round(period)) < 1e-9
        if repeats:
            frames = self._whole_frames(0, round(period))
            times = np.append(frames[:-1], frames[-1] * (1 - 1e-12))  # the end of this lap, not the start of the next
        else:
            times = frames = self._whole_frames(*(self._frames if period else (first, last)))
        values = Curves([track]).sample(times)

        rotations = values.shape[1] == 4
        steps = turn_between(values[:-1], values[1:]) if rotations else np.diff(values, axis=0)
        speeds = steps / np.diff(frames)[:, None]
        needed = frames == 0
        needed[[0, -1]] = True
        needed[1:-1] |= np.abs(np.diff(speeds, axis=0)).max(axis=1) > 1e-9 * np.abs(speeds).max(initial=0)
        if rotations:  # a key at each eighth of a turn keeps every step short
            entered = np.diff(np.cumsum(np.linalg.norm(steps, axis=1)) // (np.pi / 8), prepend=0) > 0
            needed[1:] |= entered
        shapes = np.tile(_CORNER, (needed.sum(), 1))
        return Track(frames[needed], values[needed], shapes, loop="cycle" if repeats else "hold")


def still_track(channel: str, value: Floats) -> bytes:
    """Return a track with one key, at frame 0, for a (1, width) value."""
    stored = _angle_and_axis(quaternions.log(value)) if channel == "rotation" else value
    return _pack(channel, Keys(np.zeros(1, np.int64), np.zeros((1, 5)), stored))


def _pack(channel: str, keys: Keys, repeats: bool = False) -> bytes:
    return pack(TRACKS[channel], keys._replace(flags=LOOP_SMOOTHLY if repeats else 0))


def _as_studio_plays(track: Track) -> Track | None:
    """Return the track with its own keys, if those give every reader the same curve."""
    if 0 not in track.frames or (track.frames % 1).any() or track.loop == "ping_pong":
        return None
    gaps, turns = np.diff(track.frames), np.linalg.norm(track.turns[1:], axis=1)
    # Other readers lose long turns, so those are cut up, unless even one frame's share would be long.
    if (turns > _HALF_A_TURN).any() and (turns / gaps < _HALF_A_TURN).all():
        return None
    loop = "hold" if track.loop == "hold" else "cycle"
    played = replace(track, interpolations=np.full(len(track.frames), STUDIO), loop=loop)
    probes = (track.frames[:-1] + np.outer([0.2, 0.5, 0.8], gaps)).ravel()
    ours, theirs = Curves([track, played]).sample(np.tile(probes, 2), np.repeat([0, 1], len(probes))).reshape(2, -1)
    return played if np.allclose(ours, theirs, rtol=0, atol=1e-6 * np.ptp(track.values, axis=0).max() + 1e-12) else None


def _relative_turns(track: Track) -> Floats:
    """Return rotation keys as the file has them: each is the turn from the one before, about the parent's axes."""
    before = np.vstack([quaternions.IDENTITY, track.values[:-1]])
    own = np.where(track.turns.any(axis=1, keepdims=True), track.turns, turn_between(before, track.values))
    return _angle_and_axis(np.einsum("nij,nj->ni", quaternions.to_matrix(before), own))


def _angle_and_axis(turns: Floats) -> Floats:
    angles = 2 * np.linalg.norm(turns, axis=1, keepdims=True)
    return np.hstack([angles, np.where(angles > 0, -unit(turns), (0, 0, 1))])  # 3D Studio turns clockwise
