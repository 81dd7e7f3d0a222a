"""Setting a loaded model up to be seen: a camera, and the light, ground and background that its file leaves open."""

from engine3d_tools.staging.cameras import camera_for
from engine3d_tools.staging.choosing import turntable_view, view_for, with_own_camera
from engine3d_tools.staging.dressing import dress
from engine3d_tools.staging.focus import focused
from engine3d_tools.staging.look import ANTIALIAS, LIGHTS, Look
from engine3d_tools.staging.sections import cut_open
from engine3d_tools.staging.view import View

__all__ = [
    "ANTIALIAS",
    "LIGHTS",
    "Look",
    "View",
    "camera_for",
    "cut_open",
    "dress",
    "focused",
    "turntable_view",
    "view_for",
    "with_own_camera",
]
