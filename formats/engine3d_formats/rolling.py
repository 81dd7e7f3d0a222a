"""A camera's roll counts from Z. Where Z is to be another direction, the same view needs another roll at each frame."""

import numpy as np

from engine3d import TCamera, TPath
from engine3d.animation.track import LINEAR, Track
from engine3d.maths.aiming import roll_of
from engine3d.maths.arrays import Floats
from engine3d.scene.node import frames_to_sample

_STEADY = 1e-6  # degrees


def level_roll(camera: TCamera, frames: tuple[float, float], turn: Floats) -> tuple[float, TPath | None]:
    """Return the `roll` and `path` that give a camera's view, turned by a 3 × 3 matrix, if it is not mounted."""
    keyed = frames_to_sample(camera, frames)
    views = (turn @ camera.world_matrix(frame)[:3, :3] for frame in keyed.tolist())
    rolls = np.unwrap([roll_of(-view[:, 2], view[:, 0]) for view in views], period=360)
    tracks = (
        {channel: track for channel, track in camera.path.tracks.items() if channel != "roll"} if camera.path else {}
    )
    if np.ptp(rolls) > _STEADY:
        tracks["roll"] = Track(keyed - camera.path_offset, rolls[:, None], None, np.full(len(keyed), LINEAR))
    return float(rolls[0]), TPath.from_tracks(tracks) if tracks else None
