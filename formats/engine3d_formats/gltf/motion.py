"""Paths as a glTF animation. That has neither TCB curves, nor loops, nor turns of over 180°, so most are sampled."""

import math
from collections.abc import Callable

import numpy as np

from engine3d import TWorld
from engine3d.animation.curves import Curves
from engine3d.animation.track import CUBIC, STEP, Track
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import decompose
from engine3d.scene.node import Node
from engine3d_formats.gltf.axes import PATHS, to_gltf
from engine3d_formats.gltf.container import Json
from engine3d_formats.gltf.document import Document
from engine3d_formats.report import Report

_MOST_SAMPLES = 100_000
_JUMP = 0.01  # the frames that a step takes


class Motion:
    """The one animation of a world, from its first frame to its last."""

    def __init__(self, world: TWorld, document: Document, report: Report) -> None:
        self._document, self._fps = document, world.fps
        self._first, self._last = world.frame_range()
        self.animation: Json = {"name": world.name or "animation", "samplers": [], "channels": []}
        self._steps = min(math.ceil(self._last - self._first), _MOST_SAMPLES)
        if self._last - self._first > _MOST_SAMPLES:
            report.note(f"the motion is too long to sample at every frame, so it has {_MOST_SAMPLES:,} samples")

    def follow_path(self, index: int, node: Node) -> None:
        """Move the glTF node `index` as the path of `node` says."""
        for channel in PATHS:
            if node.path is None or (track := node.path.tracks.get(channel)) is None:
                continue
            if self._keys_suffice(track, frames := track.frames + node.path_offset):
                self._add_keys(index, channel, frames, track)
            else:
                frames = self._frames([node])
                self._add(index, channel, frames, _sampled(node, channel, frames))

    def follow_visibility(self, index: int, node: Node) -> None:
        """Shrink the glTF node `index` to nothing while `node` is hidden, which glTF has no other way to say."""
        frames = self._frames([node])
        self._add(index, "scale", frames, np.repeat(_sampled(node, "visible", frames) > 0, 3, axis=1) * 1.0, "STEP")

    def follow_place(self, index: int, node: Node, matrix_at: Callable[[float], Floats]) -> None:
        """Move the glTF node `index`, which has no parent, by a world transform that changes as `node` moves."""
        if moving := [each for each in node.lineage() if each.path is not None]:
            frames = self._frames(moving)
            matrices = np.array([matrix_at(frame) for frame in frames.tolist()])
            for channel, values in zip(PATHS, decompose(matrices), strict=True):
                self._add(index, channel, frames, values)

    def _keys_suffice(self, track: Track, frames: Floats) -> bool:
        """Tell whether a track with its keys at `frames` is all steps or all cubic, and glTF would play it the same."""
        if set(track.interpolations[:-1].tolist()) not in ({STEP}, {CUBIC}) or track.shapes[:, 3:].any():
            return False
        if frames[0] < self._first or frames[-1] > self._last or not np.diff(self._seconds(frames)).all():
            return False
        one_lap = (frames[0], frames[-1]) == (self._first, self._last)
        return track.loop == "hold" or (one_lap and np.array_equal(track.values[0], track.values[-1]))

    def _add_keys(self, index: int, channel: str, frames: Floats, track: Track) -> None:
        """Add a track's own keys, and any that it takes to hold it still from the first frame and to the last."""
        seconds, ends = self._seconds(frames), self._seconds(np.array([self._first, self._last]))
        held = int(ends[0] < seconds[0]), int(seconds[-1] < ends[1])
        seconds, values = np.union1d(seconds, ends), np.pad(track.values, (held, (0, 0)), "edge")
        if track.slopes is None or track.interpolations[0] == STEP:
            self._add_sampler(index, channel, seconds, values, "STEP")
            return
        tangents = track.slopes * self._fps
        tangents[0, 0] = tangents[-1, 1] = 0
        into, out = np.pad(tangents, (held, (0, 0), (0, 0))).swapaxes(0, 1)
        rows = np.hstack([into, values, out]).reshape(-1, values.shape[1])
        self._add_sampler(index, channel, seconds, rows, "CUBICSPLINE")

    def _frames(self, nodes: list[Node]) -> Floats:
        """Return every frame, the nodes' keys between those, and a moment before each jump."""
        frames: list[Floats] = [np.linspace(self._first, self._last, self._steps + 1)]
        for node in nodes:
            for track in node.path.tracks.values() if node.path else ():
                keys = track.frames + node.path_offset
                frames += [keys, keys[1:][track.interpolations[:-1] == STEP] - _JUMP]
        every = np.concatenate(frames).clip(self._first, self._last)
        return every[np.unique(self._seconds(every), return_index=True)[1]]

    def _seconds(self, frames: Floats) -> Floats:
        return ((frames - self._first) / self._fps).astype(np.float32)

    def _add(self, index: int, channel: str, frames: Floats, values: Floats, between: str = "LINEAR") -> None:
        if channel == "rotation":  # q and -q are the same turn, but some players go the long way between them
            flips = np.where((values[1:] * values[:-1]).sum(axis=1) < 0, -1, 1)
            values = values * np.cumprod([1, *flips])[:, None]
        same = (values[1:] == values[:-1]).all(axis=1)
        needed = ~(np.append(False, same) & np.append(same, False))
        self._add_sampler(index, channel, self._seconds(frames[needed]), values[needed], between)

    def _add_sampler(self, index: int, channel: str, seconds: Floats, rows: Floats, between: str) -> None:
        sampler = {
            "input": self._document.accessor(seconds[:, None]),
            "output": self._document.accessor(to_gltf(channel, rows)),
            "interpolation": between,
        }
        target = {"node": index, "path": PATHS[channel]}
        self.animation["channels"].append({"sampler": len(self.animation["samplers"]), "target": target})
        self.animation["samplers"].append(sampler)


def _sampled(node: Node, channel: str, frames: Floats) -> Floats:
    assert node.path is not None
    return Curves([node.path.tracks[channel]]).sample(frames - node.path_offset, np.zeros(len(frames), np.intp))
