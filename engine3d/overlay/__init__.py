"""Drawing a world's annotations over its picture. Only a world that has some imports this."""

from engine3d.overlay.drawing import draw_annotations, margins_for

__all__ = ["draw_annotations", "margins_for"]
