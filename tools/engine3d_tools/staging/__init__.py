"""Setting a loaded model up to be seen: a camera, and the light, ground and background that its file leaves open."""

from engine3d_tools.staging.cameras import camera_for, turntable_camera
from engine3d_tools.staging.dressing import dress
from engine3d_tools.staging.look import ANTIALIAS, LIGHTS, Look

__all__ = ["ANTIALIAS", "LIGHTS", "Look", "camera_for", "dress", "turntable_camera"]
