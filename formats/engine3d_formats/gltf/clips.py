"""glTF's animations as clips."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine3d import FormatError, T3DObject, TPath, checks
from engine3d.animation.track import CUBIC, LINEAR, STEP, Track
from engine3d.maths.arrays import Floats, Ints
from engine3d.scene.clips import Clip
from engine3d_formats.gltf.accessors import Accessors
from engine3d_formats.gltf.axes import JUMP, PATHS, from_gltf
from engine3d_formats.gltf.items import Item, among
from engine3d_formats.gltf.rigs import morph_count
from engine3d_formats.source import Source

_interpolation = among({"STEP": STEP, "LINEAR": LINEAR, "CUBICSPLINE": CUBIC})
_CHANNELS = {path: channel for channel, path in PATHS.items()} | {"weights": "weights"}
_BYTES_PER_NUMBER = 30


class _Keys(NamedTuple):
    frames: Floats
    rows: Floats
    """(n, 1, width) values or, for cubic keys, (n, 3, width): each value between the slopes into and out of it."""
    interpolation: int


class Clips:
    """Reads the animations of a file whose nodes have become `objects`."""

    def __init__(self, objects: Mapping[Item, T3DObject], accessors: Accessors, source: Source, fps: float) -> None:
        self._objects, self._accessors, self._source, self._fps = objects, accessors, source, fps
        self._times: dict[Item, tuple[Floats, Ints, int]] = {}

    def read(self, animations: list[Item]) -> dict[str, Clip]:
        """Return a clip for each animation. One that is bad is left empty, unless it is the one to be played."""
        clips: dict[str, Clip] = {}
        for index, animation in enumerate(animations):
            name = animation.name or f"clip{index}"
            while name in clips:
                name += f".{index}"
            try:
                clips[name] = self._clip(animation)
            except ValueError as error:
                if isinstance(error, FormatError) or (self._source.animation or 0) in (index, str(index), name):
                    raise
                clips[name] = {}
                self._source.report.note(f"the clip {name[:60]!r} was left out: {error}"[:200])
        return clips

    def _clip(self, animation: Item) -> Clip:
        keyed: dict[T3DObject, dict[str, _Keys]] = defaultdict(dict)
        for link in animation.children("channels"):
            target, sampler = link.child("target"), link.link("sampler", "samplers", animation)
            obj = self._objects.get(target.link("node", "nodes")) if "node" in target else None
            channel = _CHANNELS.get(path := target.get("path", checks.text))
            width = morph_count(obj) if channel == "weights" else 4 if channel == "rotation" else 3
            if channel is None or "node" not in target or (obj and not width):
                self._source.report.count("skipped", f"animated {path[:20]}")
            elif obj and (keys := self._keys(sampler, channel, width)):
                self._source.report.count("dropped", "channels that a later one overrules", channel in keyed[obj])
                keyed[obj][channel] = keys
        ends = [keys.frames[end] for own in keyed.values() for keys in own.values() for end in (0, -1)]
        first, last = min(ends, default=0), max(ends, default=0)
        return {
            obj: TPath.from_tracks({channel: _track(keys, channel, first, last) for channel, keys in own.items()})
            for obj, own in keyed.items()
        }

    def _keys(self, sampler: Item, channel: str, width: int) -> _Keys | None:
        """Return the sound keys of a sampler, if it has any."""
        kind = sampler.get("interpolation", _interpolation, LINEAR)
        frames, order, count = self._frames(sampler)
        output = self._accessors.get(sampler, "output", 1 if channel == "weights" else width)
        self._accessors.spend(_BYTES_PER_NUMBER * output.size)
        per_key = 3 if kind == CUBIC else 1
        stored = output.size // (per_key * count) if channel == "weights" and count else width
        if output.size != per_key * count * stored or not stored:
            cubic = ", and CUBICSPLINE needs three for each" if kind == CUBIC else ""
            morphs = f" and {width} morph targets" if channel == "weights" else ""
            raise ValueError(f"{sampler.place} has {len(output)} values for {count} times{morphs}{cubic}")
        if stored != width:
            self._source.report.note(f"weights are keyed for {stored} morph targets where a mesh has {width}")
        rows = output.astype(np.float64) if channel == "weights" else from_gltf(channel, output)
        rows = rows.reshape(count, per_key, stored)[order, :, :width]
        with np.errstate(invalid="ignore", divide="ignore"):
            if channel == "rotation":  # tangents shrink with their key, so a curve that is too long keeps its shape
                rows /= np.sqrt(np.square(rows[:, per_key // 2]).sum(axis=1))[:, None, None]
        if not (sound := np.isfinite(rows)).all():
            frames, rows = frames[kept := sound.all(axis=(1, 2))], rows[kept]
        self._source.report.count("dropped", "keys that are not finite or repeat a time", count - len(frames))
        if kind == CUBIC:
            rows[:, ::2] /= self._fps
        return _Keys(frames, rows, kind) if len(frames) else None

    def _frames(self, sampler: Item) -> tuple[Floats, Ints, int]:
        """Return a sampler's distinct frames in order, the key that each belongs to, and how many keys there are."""
        if (accessor := sampler.link("input", "accessors")) not in self._times:
            seconds = self._accessors.get(sampler, "input", 1)[:, 0].astype(np.float64)
            self._times[accessor] = *_told_apart((seconds * self._fps).round(4)), len(seconds)
        return self._times[accessor]


def _told_apart(frames: Floats) -> tuple[Floats, Ints]:
    """Return rising frames, and the key that each belongs to.

    Several keys at one frame are a jump from the first to the last, so the first is put a moment earlier.
    """
    finite = np.flatnonzero(np.isfinite(frames))
    order = finite[frames[finite].argsort(kind="stable")]
    distinct, firsts, counts = np.unique(frames[order], return_index=True, return_counts=True)
    jumps = np.flatnonzero(counts[1:] > 1) + 1
    before = distinct[jumps] - np.minimum((distinct[jumps] - distinct[jumps - 1]) / 2, JUMP)
    return np.insert(distinct, jumps, before), order[np.insert(firsts + counts - 1, jumps, firsts[jumps])]


def _track(keys: _Keys, channel: str, first: float, last: float) -> Track:
    """Return a track that holds still out to its clip's first and last frame, so that all of the clip loops as one."""
    frames, rows, kind = keys
    if len(frames) > 1 and any(held := (int(first < frames[0]), int(frames[-1] < last))):
        frames, rows = np.union1d(frames, (first, last)), np.pad(rows, (held, (0, 0), (0, 0)), "edge")
        if kind == CUBIC:
            still = np.flatnonzero((frames[1:] <= keys.frames[0]) | (frames[:-1] >= keys.frames[-1]))
            rows[still, 2] = rows[still + 1, 0] = 0
    values, slopes = (rows[:, 1], rows[:, ::2]) if kind == CUBIC else (rows[:, 0], None)
    return Track(frames, values, None, np.full(len(frames), kind), slopes=slopes, is_rotation=channel == "rotation")
