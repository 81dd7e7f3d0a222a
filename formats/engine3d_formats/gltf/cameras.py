"""glTF's cameras as ours."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache

import numpy as np

from engine3d import T3DObject, TCamera, TPath, TWorld
from engine3d.animation.curves import Curves
from engine3d.animation.track import LINEAR, STEP, Track
from engine3d.maths.aiming import roll_of
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import compose
from engine3d.scene.clips import Clip
from engine3d.scene.node import Node
from engine3d_formats.gltf.items import Item
from engine3d_formats.limits import memory_for_keys

_TURNING = ("rotation", "scale")  # the channels that can tilt a camera
_SHARES_OF_A_TURN = np.arange(1, 16) / 16
_MOMENT = 1e-5  # in frames: less than any two keys are apart


def read_camera(item: Item, holder: T3DObject) -> TCamera:
    """Return a camera that rides on its node's object, and looks along what was the node's -Z."""
    camera = TCamera((0, 0, 0), (0, 1, 0), parent=holder, target_parent=holder)
    if "perspective" in item:
        lens = item.child("perspective")
        camera.fov, aspect = math.degrees(lens.number("yfov")), lens.number("aspectRatio", 0)
    else:
        lens = item.child("orthographic")
        camera.ortho_height = height = 2 * abs(lens.number("ymag"))
        aspect = 2 * lens.number("xmag") / height
    near, far = (lens.number(key, 0) for key in ("znear", "zfar"))
    camera.near, camera.far = near if near > 0 else None, far if far > max(near, 0) else None
    if aspect:
        camera.size = round(camera.size[1] * min(max(abs(aspect), 0.1), 10)), camera.size[1]
    camera.roll = _rolls(holder.world_matrix()[None])[0]
    return camera


def roll_with_clips(world: TWorld, spend: Callable[[int], None]) -> None:
    """Our cameras keep Z up whatever their parent does, so in each clip the node's tilt becomes keys of roll."""
    turned_in: dict[Node, list[str]] = defaultdict(list)
    for name, clip in world.clips.items() if world.cameras else ():
        for node, path in clip.items():
            if not path.tracks.keys().isdisjoint(_TURNING):
                turned_in[node].append(name)
    frames_of, wanted = cache(_turning_frames), []
    for camera in world.cameras.values():  # all is counted before the slow part, as cameras multiply with clips
        lineage = [node for node in camera.lineage() if isinstance(node, T3DObject)]
        for name in dict.fromkeys(name for node in lineage for name in turned_in[node]):
            clip = world.clips[name]
            frames = frames_of(*(clip[node] for node in lineage if node in clip))
            spend(len(lineage) * memory_for_keys(len(frames), 1, played=False))
            wanted.append((camera, clip, frames))
    for camera, clip, frames in wanted:
        if np.abs((rolls := _rolls(_turns(camera.parent, clip, frames))) - camera.roll).max() > 1e-3:
            keys = Track(frames, rolls[:, None], None, np.full(len(frames), LINEAR))
            clip[camera] = TPath.from_tracks({"roll": keys})


def _turns(node: Node | None, clip: Clip, frames: Floats) -> Floats:
    """Return an object's world matrix at each frame of a clip, without the translation."""
    matrices: Floats = np.tile(np.eye(4), (len(frames), 1, 1))
    while node is not None:
        tracks = clip[node].tracks if node in clip else {}
        parts = {key: Curves([tracks[key]]).sample(frames) if key in tracks else getattr(node, key) for key in _TURNING}
        matrices, node = compose(**parts) @ matrices, node.parent
    return matrices


def _rolls(matrices: Floats) -> Floats:
    return np.unwrap([roll_of(matrix[:3, 1], matrix[:3, 0]) for matrix in matrices], period=360)


def _turning_frames(*paths: TPath) -> Floats:
    """Return frames between which the paths turn about evenly: keys, the moment before a step, and some in a turn."""
    frames: list[Floats] = []
    for track in (path.tracks[channel] for path in paths for channel in _TURNING if channel in path.tracks):
        gaps, steps = np.diff(track.frames), track.interpolations[:-1] == STEP
        frames += [track.frames, track.frames[1:][steps] - _MOMENT]
        if track.is_rotation:
            slow = ~steps & (gaps > 2)
            frames.append((track.frames[:-1][slow] + np.outer(_SHARES_OF_A_TURN, gaps[slow])).ravel())
    return np.unique(np.concatenate(frames))
