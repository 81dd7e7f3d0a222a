"""Moved to `engine3d_formats.shading`."""

from engine3d_formats.shading import fractions, set_highlight, set_roughness

__all__ = ["fractions", "set_highlight", "set_roughness"]
