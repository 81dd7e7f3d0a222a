"""Setting a loaded model up to be seen: a camera, and the light, ground and background that its file leaves open."""

from collections.abc import Sequence

from engine3d import TCamera, TWorld
from engine3d_tools.staging.cameras import camera_for
from engine3d_tools.staging.dressing import dress
from engine3d_tools.staging.look import ANTIALIAS, LIGHTS, Look

__all__ = ["ANTIALIAS", "LIGHTS", "Look", "camera_for", "dress", "stage"]


def stage(world: TWorld, look: Look, frames: Sequence[float] = (0,)) -> TCamera:
    """Return the camera that shows `world` at all of `frames`, and `dress` the world for it."""
    camera = camera_for(world, look, frames)
    dress(world, camera, look, frames)
    return camera
