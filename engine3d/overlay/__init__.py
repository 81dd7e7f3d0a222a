"""Drawing a world's overlays over its picture. Only a world that has some imports this."""

from engine3d.overlay.drawing import draw_overlays, margins_for

__all__ = ["draw_overlays", "margins_for"]
