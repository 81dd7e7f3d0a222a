"""Tracks as a glTF animation. That has neither TCB curves, nor loops, nor turns of over 180°, so those are sampled."""

from collections.abc import Iterable

import numpy as np

from engine3d.animation.curves import Curves
from engine3d.animation.track import CUBIC, LINEAR, STEP, Track
from engine3d.maths.arrays import Floats
from engine3d.scene.node import Node
from engine3d_formats.gltf.axes import JUMP, PATHS, to_gltf
from engine3d_formats.gltf.container import Json
from engine3d_formats.gltf.document import Document
from engine3d_formats.gltf.takes import Take
from engine3d_formats.report import Report

_MOST_SAMPLES = 100_000
_NAMES = {STEP: "STEP", LINEAR: "LINEAR", CUBIC: "CUBICSPLINE"}
_NEAR_HALF_CIRCLE = 1e-3  # as a half angle: any nearer, and rounding may decide which way round a player turns


class Channels:
    """The animation that is made of one take. Each channel lasts from its first frame to its last."""

    def __init__(self, take: Take, fps: float, document: Document, report: Report) -> None:
        self.take, self._fps, self._document, self._report = take, fps, document, report
        self.animation: Json = {"name": take.name, "samplers": [], "channels": []}

    def add_track(self, index: int, channel: str, node: Node, track: Track) -> None:
        """Move the glTF node `index` as a track of `node` says."""
        if self._keys_suffice(track, frames := track.frames + self.take.delay(node)):
            self._add_keys(index, channel, frames, track)
        else:
            self.add_samples(index, channel, *self.sampled(node, track))

    def sampled(self, node: Node, track: Track) -> tuple[Floats, Floats]:
        """Return the frames at which to sample a track of `node`, and its values there."""
        frames = self.frames([node])
        return frames, Curves([track]).sample(frames - self.take.delay(node), np.zeros(len(frames), np.intp))

    def frames(self, nodes: Iterable[Node]) -> Floats:
        """Return every frame, the nodes' keys between those, and a moment before each jump."""
        first, last = np.floor(self.take.first), np.ceil(self.take.last)
        if last - first > _MOST_SAMPLES:
            self._report.note(f"the motion is too long to sample at every frame, so it has {_MOST_SAMPLES:,} samples")
        frames: list[Floats] = [np.linspace(first, last, int(min(last - first, _MOST_SAMPLES)) + 1)]
        for node in nodes:
            for track in self.take.paths[node].tracks.values():
                keys = track.frames + self.take.delay(node)
                frames += [keys, keys[1:][track.interpolations[:-1] == STEP] - JUMP]
        every = np.concatenate(frames).clip(self.take.first, self.take.last)
        return every[np.unique(self._seconds(every), return_index=True)[1]]

    def add_samples(self, index: int, channel: str, frames: Floats, values: Floats, between: int = LINEAR) -> None:
        """Move the glTF node `index` through values, less those amid a stretch that holds still."""
        values = _short_way(values) if channel == "rotation" else values
        same = (values[1:] == values[:-1]).all(axis=1)
        needed = ~(np.append(False, same) & np.append(same, False))
        self._add_sampler(index, channel, self._seconds(frames[needed]), values[needed], between)

    def _keys_suffice(self, track: Track, frames: Floats) -> bool:
        """Tell whether a track with its keys at `frames` is of one of glTF's kinds, and would be played the same."""
        kind, span = _kind_of(track), (self.take.first, self.take.last)
        if kind not in _NAMES or (track.interpolations[:-1] != kind).any() or track.shapes[:, 3:].any():
            return False
        if kind == LINEAR and track.is_rotation and _turns_far(track):
            return False
        if frames[0] < span[0] or frames[-1] > span[1] or not np.diff(self._seconds(frames)).all():
            return False
        one_lap = (frames[0], frames[-1]) == span
        return track.loop == "hold" or (one_lap and np.array_equal(track.values[0], track.values[-1]))

    def _add_keys(self, index: int, channel: str, frames: Floats, track: Track) -> None:
        """Add a track's own keys, and any that it takes to hold it still from the first frame and to the last."""
        seconds, ends = self._seconds(frames), self._seconds(np.array([self.take.first, self.take.last]))
        held, kind = (int(ends[0] < seconds[0]), int(seconds[-1] < ends[1])), _kind_of(track)
        seconds, rows = np.union1d(seconds, ends), np.pad(track.values, (held, (0, 0)), "edge")
        if kind == CUBIC and track.slopes is not None:
            tangents = track.slopes * self._fps
            tangents[0, 0] = tangents[-1, 1] = 0
            into, out = np.pad(tangents, (held, (0, 0), (0, 0))).swapaxes(0, 1)
            rows = np.hstack([into, rows, out]).reshape(-1, rows.shape[1])
        elif kind == LINEAR and track.is_rotation:
            rows = _short_way(rows)
        self._add_sampler(index, channel, seconds, rows, kind)

    def _seconds(self, frames: Floats) -> Floats:
        return ((frames - self.take.zero) / self._fps).astype(np.float32)

    def _add_sampler(self, index: int, channel: str, seconds: Floats, rows: Floats, between: int) -> None:
        output = rows.reshape(-1, 1) if channel == "weights" else to_gltf(channel, rows)
        sampler = {
            "input": self._document.shared_accessor(seconds[:, None], "input"),
            "output": self._document.shared_accessor(output, f"{channel} {between}"),
            "interpolation": _NAMES[between],
        }
        target = {"node": index, "path": PATHS.get(channel, channel)}
        self.animation["channels"].append({"sampler": len(self.animation["samplers"]), "target": target})
        self.animation["samplers"].append(sampler)


def _kind_of(track: Track) -> int:
    return int(track.interpolations[0]) if len(track.frames) > 1 else LINEAR


def _cosines(rotations: Floats) -> Floats:
    cosines: Floats = (rotations[1:] * rotations[:-1]).sum(axis=1)
    return cosines


def _turns_far(track: Track) -> bool:
    too_long = np.linalg.norm(track.turns, axis=1) > np.pi / 2
    return bool(too_long.any() or (np.abs(_cosines(track.values)) < _NEAR_HALF_CIRCLE).any())


def _short_way(rotations: Floats) -> Floats:
    """q and -q are the same turn, but some players go the long way between them."""
    signs: Floats = np.cumprod([1.0, *np.where(_cosines(rotations) < 0, -1, 1)])
    return rotations * signs[:, None]
