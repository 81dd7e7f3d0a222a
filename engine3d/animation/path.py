"""Keyframes."""


class TPath:
    """Keyframes for objects, cameras and lights."""

    revision = object()
    frame_range = None

    def at(self, frame):
        return {}
