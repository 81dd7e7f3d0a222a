"""glTF's cameras as ours."""

import math
from collections.abc import Iterable

import numpy as np

from engine3d import T3DObject, TCamera, TPath, TWorld
from engine3d.animation.track import LINEAR, STEP, Track
from engine3d.maths.aiming import roll_of
from engine3d.maths.arrays import Floats
from engine3d_formats.gltf.items import Item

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
    camera.roll = _rolls(holder, [0])[0]
    return camera


def roll_with_clips(camera: TCamera, holder: T3DObject, world: TWorld) -> None:
    """Our cameras keep Z up whatever their parent does, so in each clip the node's tilt becomes keys of roll."""
    lineage = list(holder.lineage())
    for clip in world.clips.values():
        if frames := _turning_frames(clip[node] for node in lineage if node in clip):
            for node in lineage:
                node.path = clip.get(node)
            if np.abs((rolls := _rolls(holder, frames)) - camera.roll).max() > 1e-3:
                keys = Track(frames, rolls[:, None], None, np.full(len(frames), LINEAR))
                clip[camera] = TPath.from_tracks({"roll": keys})
    for node in lineage:
        node.path = None


def _rolls(holder: T3DObject, frames: list[float]) -> Floats:
    return np.unwrap([roll_of(matrix[:3, 1], matrix[:3, 0]) for matrix in map(holder.world_matrix, frames)], period=360)


def _turning_frames(paths: Iterable[TPath]) -> list[float]:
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
