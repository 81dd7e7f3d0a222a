"""The registry of shading modes, and the built-in ones."""

from engine3d.modes import builtin as builtin
