"""Which animations a world is written with: its clips, and its present motion if that is none of them."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine3d import TPath, TWorld
from engine3d.scene.clips import span_of
from engine3d.scene.node import Node, anchors_first


@dataclass(frozen=True, eq=False)
class Take:
    """What one glTF animation is made from."""

    name: str
    paths: Mapping[Node, TPath]
    first: float
    last: float
    is_clip: bool

    @property
    def zero(self) -> float:
        """The frame at time 0. A clip keeps its times, but glTF has no negative ones."""
        return min(self.first, 0) if self.is_clip else self.first

    def delay(self, node: Node) -> float:
        """Return how many frames late a node follows its path."""
        return 0 if self.is_clip else node.path_offset


def takes_of(world: TWorld) -> list[Take]:
    """Return them with the one that the world plays first, since that is what players start with."""
    clips = [Take(name, clip, *span_of(clip), is_clip=True) for name, clip in world.clips.items()]
    joints = [joint for skin in dict.fromkeys(obj.skin for obj in world.objects) if skin for joint in skin.joints]
    nodes = anchors_first([*world.objects, *world.lights, *world.cameras.values(), *joints])
    if not (paths := {node: node.path for node in nodes if node.path is not None}):
        return clips
    playing = world.playing
    if played := next((clip for clip in clips if clip.name == playing and _is_all(clip, paths, world.frames)), None):
        return [played, *(clip for clip in clips if clip is not played)]

    name, (first, last) = world.name or "animation", world.frame_range()
    while name in world.clips:
        name += " as played"
    if world.frames is None:  # joints and parents outside the world may go on for longer
        last = max([last, *(end + node.path_offset for node, path in paths.items() for end in path.frame_range or ())])
    return [Take(name, paths, first, last, is_clip=False), *clips]


def _is_all(clip: Take, paths: Mapping[Node, TPath], frames: tuple[float, float] | None) -> bool:
    """Tell whether the clip that a world plays is all of its motion: with no other path, delay or choice of frames."""
    if frames not in (None, (clip.first, clip.last), (clip.zero, clip.last)):
        return False
    return all(node in clip.paths and not node.path_offset and _one_lap(clip, node, paths[node]) for node in paths)


def _one_lap(clip: Take, node: Node, played: TPath) -> bool:
    """Tell whether any loop that a node's path was given leaves it as it is while the clip lasts."""
    return all(
        track.loop == clip.paths[node].tracks[channel].loop
        or len(track.frames) == 1
        or (track.loop != "cycle" and (track.frames[0], track.frames[-1]) == (clip.first, clip.last))
        for channel, track in played.tracks.items()
    )
