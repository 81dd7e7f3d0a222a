"""A world's motion and clips as glTF's animations, and the pose that its nodes rest in."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from engine3d import T3DObject, TWorld
from engine3d.animation.track import STEP, Track
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import decompose
from engine3d.scene.clips import driven
from engine3d.scene.node import Node, copies_of
from engine3d_formats.gltf.axes import PATHS
from engine3d_formats.gltf.channels import Channels
from engine3d_formats.gltf.document import Document
from engine3d_formats.gltf.takes import Take, takes_of
from engine3d_formats.report import Report

AnyNode = TypeVar("AnyNode", bound=Node)


class Motion:
    """Makes glTF nodes follow ours, in every animation."""

    def __init__(self, world: TWorld, frame: float, document: Document, report: Report) -> None:
        self._frame, self._document, self._report = frame, document, report
        self._in_clips, self._playing = set(driven(world.clips)), world.playing
        self._all = [Channels(take, world.fps, document, report) for take in takes_of(world)]
        self._moving: dict[Node, list[Channels]] = defaultdict(list)
        for channels in self._all:
            for node in channels.take.paths:
                self._moving[node].append(channels)

    def resting(self, node: Node) -> dict[str, Any]:
        """Return the keyed values that a node rests with: none if clips move it, as each counts on its own fields."""
        return {} if node in self._in_clips else node.keyed(self._frame)

    def moves(self, node: Node) -> bool:
        """Tell whether a node has a path in any animation."""
        return node in self._moving

    def changes(self, node: Node, channel: str) -> bool:
        """Tell whether a node's keys for a channel differ, within an animation or between them."""
        values = [track.values for _, track in self._tracks(node, channel)]
        return bool(values) and bool(np.ptp(np.concatenate(values), axis=0).any())

    def blinks(self, obj: T3DObject) -> bool:
        """Tell whether any animation keys an object's visibility."""
        return any(self._tracks(obj, "visible"))

    def rests_shown(self, obj: T3DObject) -> bool:
        """Tell whether an object is seen while no animation plays."""
        keyed = {} if obj in self._in_clips or obj.path is None else obj.path.at(self._frame - obj.path_offset)
        return bool(keyed.get("visible", True))

    def resting_place(self, node: AnyNode, matrix_of: Callable[[AnyNode, float], Floats]) -> Floats:
        """Return the world transform of a node while no animation plays."""
        return matrix_of(self._twin(node, None), self._frame)

    def follow_path(self, index: int, obj: T3DObject) -> None:
        """Move the glTF node `index` as the paths of an object say."""
        for channel in PATHS:
            for channels, track in self._tracks(obj, channel):
                channels.add_track(index, channel, obj, track)

    def follow_weights(self, index: int, obj: T3DObject, own: Floats) -> None:
        """Morph the mesh of the glTF node `index`. Morphs that a path does not key keep their `own` weights."""
        for channels, track in self._tracks(obj, "weights"):
            self._report.lost("keys for morphs that a mesh lacks", track.values.shape[1] > len(own))
            channels.add_track(index, "weights", obj, _fitted(track, own))

    def follow_visibility(self, index: int, obj: T3DObject) -> None:
        """Shrink the glTF node `index` to nothing while an object is hidden, which glTF has no other way to say."""
        for channels, track in self._tracks(obj, "visible"):
            frames, values = channels.sampled(obj, track)
            channels.add_samples(index, "scale", frames, np.repeat(values > 0, 3, axis=1) * 1.0, STEP)

    def follow_place(self, index: int, node: AnyNode, matrix_of: Callable[[AnyNode, float], Floats]) -> None:
        """Move the glTF node `index`, which nothing else moves, by a world transform that changes as `node` moves."""
        lineage = list(node.lineage())
        for channels in self._all:
            if moving := [each for each in lineage if each in channels.take.paths]:
                frames, twin = channels.frames(moving), self._twin(node, channels.take)
                matrices = np.array([matrix_of(twin, frame) for frame in frames.tolist()])
                for channel, values in zip(PATHS, decompose(matrices), strict=True):
                    channels.add_samples(index, channel, frames, values)

    def finish(self, idle_node: Callable[[], int]) -> None:
        """Add the animations. Each must have a channel, so a clip that moves nothing holds an `idle_node` still."""
        kept = [channels for channels in self._all if channels.take.is_clip or channels.animation["channels"]]
        if kept and (first := kept[0].take).is_clip and first.paths and first.name != self._playing:
            self._report.note(f"glTF cannot say that no clip plays, so players may start with {first.name[:60]!r}")
        for channels in kept:
            if not channels.animation["channels"]:
                frames = channels.frames([])
                channels.add_samples(idle_node(), "position", frames, np.zeros((len(frames), 3)))
            if (take := channels.take).is_clip and take.zero:
                self._report.note(f"the clip {take.name[:60]!r} was delayed by {-take.zero:g} frames, to start at 0")
            self._document.add("animations", channels.animation)

    def _tracks(self, node: Node, channel: str) -> Iterator[tuple[Channels, Track]]:
        for channels in self._moving.get(node, ()):
            if (track := channels.take.paths[node].tracks.get(channel)) is not None:
                yield channels, track

    def _twin(self, node: AnyNode, take: Take | None) -> AnyNode:
        """Return a copy of a node and of all that it hangs from, as in a take or at rest. The world is not touched."""
        twins = copies_of([node])
        for each, copy in twins.items():
            copy.path, copy.path_offset = (take.paths.get(each), take.delay(each)) if take else (None, 0)
            for field, value in self.resting(each).items():
                setattr(copy, field, value)
        twin: AnyNode = twins[node]
        return twin


def _fitted(track: Track, own: Floats) -> Track:
    """Return a track of weights with one for each morph."""
    values, keyed = np.tile(own, (len(track.frames), 1)), slice(min(track.values.shape[1], len(own)))
    slopes = np.zeros((len(values), 2, len(own)))
    values[:, keyed] = track.values[:, keyed]
    if track.slopes is not None:
        slopes[..., keyed] = track.slopes[..., keyed]
    return replace(track, values=values, slopes=slopes, is_rotation=False)
