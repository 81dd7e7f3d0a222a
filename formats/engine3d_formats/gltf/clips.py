"""A glTF animation as paths."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from engine3d import TPath, checks
from engine3d.animation.track import CUBIC, LINEAR, STEP, Track
from engine3d.maths.arrays import Floats
from engine3d_formats.gltf.accessors import Accessors
from engine3d_formats.gltf.axes import PATHS, from_gltf
from engine3d_formats.gltf.items import Item, among
from engine3d_formats.report import Report

_INTERPOLATIONS = {"STEP": STEP, "LINEAR": LINEAR, "CUBICSPLINE": CUBIC}
_CHANNELS = {path: channel for channel, path in PATHS.items()}
_BYTES_PER_ROW = 100
_SHARES_OF_A_TURN = np.arange(1, 16) / 16
_MOMENT = 1e-5  # in frames: less than any two keys are apart


def paths_of(clip: Item, accessors: Accessors, fps: float, report: Report) -> dict[Item, TPath]:
    """Return a path for each node that the animation moves."""
    tracks: dict[Item, dict[str, Track]] = defaultdict(dict)
    for link in clip.children("channels"):
        target, sampler = link.child("target"), link.link("sampler", "samplers", clip)
        node = target.link("node", "nodes") if "node" in target else None
        if (channel := _CHANNELS.get(path := target.get("path", checks.text))) is None or node is None:
            report.count("skipped", f"animated {path[:20]}")
            continue
        if track := _track(sampler, channel, accessors, fps, report):
            tracks[node][channel] = track
    return {node: TPath.from_tracks(own) for node, own in tracks.items()}


def turning_frames(paths: Iterable[TPath]) -> list[float]:
    """Return frames between which the paths turn about evenly: keys, the moment before a step, and some in a turn."""
    frames: list[Floats] = [np.empty(0)]
    for path in paths:
        for channel, track in path.tracks.items():
            gaps, steps = np.diff(track.frames), track.interpolations[:-1] == STEP
            frames += [track.frames, track.frames[1:][steps] - _MOMENT]
            if channel == "rotation":
                slow = ~steps & (gaps > 2)
                frames.append((track.frames[:-1][slow] + np.outer(_SHARES_OF_A_TURN, gaps[slow])).ravel())
    return sorted(set(np.concatenate(frames).tolist()))


def _track(sampler: Item, channel: str, accessors: Accessors, fps: float, report: Report) -> Track | None:
    """Return the sound keys of a sampler, if it has any."""
    kind = sampler.get("interpolation", among(_INTERPOLATIONS), LINEAR)
    seconds = accessors.get(sampler, "input", 1)[:, 0].astype(np.float64)
    output = accessors.get(sampler, "output", width := 4 if channel == "rotation" else 3)
    accessors.spend(_BYTES_PER_ROW * len(output))
    per_key = 3 if kind == CUBIC else 1  # the value lies between the tangents into and out of it
    if len(output) != per_key * len(seconds):
        cubic = ", and CUBICSPLINE needs three for each" if kind == CUBIC else ""
        raise ValueError(f"{sampler.place} has {len(output)} values for {len(seconds)} times{cubic}")
    keys = from_gltf(channel, output).reshape(len(seconds), per_key, width)
    sound = np.isfinite(seconds) & np.isfinite(keys).all(axis=(1, 2))
    if channel == "rotation":
        sound &= keys[:, per_key // 2].any(axis=1)
    frames, rows = np.unique((seconds[sound] * fps).round(4), return_index=True)
    report.count("dropped", "keys that are not finite or repeat a time", len(seconds) - len(frames))
    if not len(keys := keys[sound][rows]):
        return None
    if channel == "rotation":  # tangents shrink with their key, so a curve that is too long all over keeps its shape
        keys /= np.linalg.norm(keys[:, per_key // 2], axis=1)[:, None, None]
    slopes = keys[:, ::2] / fps if kind == CUBIC else None
    return Track(frames, keys[:, per_key // 2], interpolations=np.full(len(frames), kind), slopes=slopes)
