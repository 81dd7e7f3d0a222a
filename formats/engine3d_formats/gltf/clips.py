"""A glTF animation as paths."""

from collections import defaultdict

import numpy as np

from engine3d import TPath, checks
from engine3d.animation.track import LINEAR, STEP, Track
from engine3d.maths.arrays import unit
from engine3d_formats.gltf.accessors import Accessors
from engine3d_formats.gltf.axes import PATHS, from_gltf
from engine3d_formats.gltf.items import Item
from engine3d_formats.report import Report

_CHANNELS = {path: channel for channel, path in PATHS.items()}
_BYTES_PER_KEY = 100


def paths_of(clip: Item, accessors: Accessors, fps: float, report: Report) -> dict[Item, TPath]:
    """Return a path for each node that the animation moves."""
    tracks: dict[Item, dict[str, Track]] = defaultdict(dict)
    for link in clip.children("channels"):
        target, sampler = link.child("target"), link.link("sampler", "samplers", clip)
        node = target.link("node", "nodes") if "node" in target else None
        if (channel := _CHANNELS.get(path := target.get("path", checks.text))) is None or node is None:
            report.count("skipped", f"animated {path[:20]}")
            continue
        seconds = accessors.get(sampler, "input", 1)[:, 0].astype(np.float64)
        values = accessors.get(sampler, "output", 4 if channel == "rotation" else 3)
        accessors.spend(_BYTES_PER_KEY * len(seconds))
        if (kind := sampler.get("interpolation", checks.text, "LINEAR")) == "CUBICSPLINE":
            report.count("skipped", "tangents of animation curves")
            values = values[1::3]
        if len(values) != len(seconds):
            raise ValueError(f"{sampler.place} has {len(values)} values for {len(seconds)} times")
        values = unit(from_gltf(channel, values)) if channel == "rotation" else from_gltf(channel, values)
        sound = np.isfinite(seconds + values.sum(axis=1)) & (values.any(axis=1) | (channel != "rotation"))
        frames, rows = np.unique((seconds[sound] * fps).round(4), return_index=True)
        report.count("dropped", "keys that are not finite or repeat a time", len(seconds) - len(frames))
        if len(frames):
            between = np.full(len(frames), STEP if kind == "STEP" else LINEAR)
            tracks[node][channel] = Track(frames, values[sound][rows], None, between)
    return {node: TPath.from_tracks(own) for node, own in tracks.items()}
