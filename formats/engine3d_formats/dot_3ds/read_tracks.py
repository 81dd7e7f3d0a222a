"""The keyframer's tracks, as the engine's."""

import math

import numpy as np

from engine3d.animation.curves import Curves
from engine3d.animation.track import STEP, STUDIO, Track, stray_turns
from engine3d.maths import quaternions
from engine3d.maths.arrays import Floats, Ints, Vector, unit
from engine3d_formats.dot_3ds.bulk import Keys
from engine3d_formats.dot_3ds.chunks import Chunk
from engine3d_formats.dot_3ds.layout import LOOP_SMOOTHLY, TRACKS

_NO_TURN = 1e-9  # radians
_ALMOST_HALF_A_TURN = 3.0  # radians; from here on, only the stored axis says which way a key turns


def read_track(node: Chunk, channel: str) -> Track | Vector | None:
    """Return a channel's track; or its one value, if that never changes; or None, if the node has no keys for it."""
    if (chunk := node.first(TRACKS[channel])) is None:
        return None
    if not isinstance(keys := chunk.value, Keys):
        return _lone_rotation(*keys) if channel == "rotation" else tuple(keys)
    return track_of(chunk, keys, channel) if len(keys.frames) else None


def track_of(chunk: Chunk, keys: Keys, channel: str) -> Track | Vector:
    """Return the track of one or more keys, or their one value."""
    frames, shapes, values, flags = keys
    mode = flags & 3
    loop = "cycle" if mode == LOOP_SMOOTHLY else "repeat" if mode else "hold"
    if channel == "visible":
        return _toggles(frames, loop)
    turns: Floats = np.zeros((len(frames), 3))
    if channel == "rotation":
        values, turns = _rotations(values[:, :1], values[:, 1:])
    if not np.isfinite(values).all():
        raise chunk.error("a key's value is not a finite number")
    if len(values) == 1 or ((values == values[0]).all() and not turns.any()):
        constant: Floats = values[0]
        return constant
    frames, from_end = np.unique(frames[::-1], return_index=True)  # of keys at one frame, the last counts
    values, shapes, turns = (column[::-1][from_end] for column in (values, shapes, turns))
    if turns.any():
        turns[stray_turns(values, turns)] = 0
    shapes, kinds = shapes.clip([-1, -1, -1, 0, 0], 1), np.full(len(frames), STUDIO)
    with chunk.blamed():
        return Track(frames, values, shapes, kinds, turns, loop, is_rotation=channel == "rotation")


def first_value(keys: Track | Vector) -> Vector:
    """Return the value at frame 0 of what `read_track` found."""
    if not isinstance(keys, Track):
        return keys
    value: Floats = keys.values[0] if keys.frames[0] == 0 else Curves([keys]).sample(0.0)[0]
    return value


def _lone_rotation(angle: float, x: float, y: float, z: float) -> Vector:
    """Return the quaternion for a key's turn, which is clockwise about its axis."""
    if abs(angle) < _NO_TURN or not (length := math.hypot(x, y, z)):
        return quaternions.IDENTITY
    sine = math.sin(angle / -2) / length
    return math.cos(angle / 2), x * sine, y * sine, z * sine


def _rotations(angles: Floats, axes: Floats) -> tuple[Floats, Floats]:
    """Return the rotations that relative keys add up to, and the long turns among them."""
    steps = np.where(np.abs(angles) < _NO_TURN, 0, unit(axes) * angles / -2)  # no turn needs no axis, not even a number
    rotations, reach = quaternions.exp(steps), 1
    while reach < len(rotations):  # a running product, whose reach doubles each round
        rotations[reach:] = quaternions.multiply(rotations[reach:], rotations[:-reach])
        reach *= 2
    turns = np.zeros_like(steps)
    if len(long := 1 + np.flatnonzero(np.abs(angles[1:, 0]) > _ALMOST_HALF_A_TURN)):
        turns[long] = np.einsum("nij,ni->nj", quaternions.to_matrix(rotations[long - 1]), steps[long])
    return unit(rotations), turns


def _toggles(frames: Ints, loop: str) -> Track:
    """Return the visibility of something that is shown at first and changes at each of `frames`."""
    frames, counts = np.unique(frames, return_counts=True)
    shown = np.cumsum(counts) % 2 == 0
    if len(frames) == 1:
        loop = "hold"
    if loop == "hold" and frames[0] > 0:
        frames, shown = np.append(0, frames), np.append(True, shown)
    return Track(frames, shown[:, None], interpolations=np.full(len(frames), STEP), loop=loop)
