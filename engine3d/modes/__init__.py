"""The registry of shading modes, and the built-in ones."""

from engine3d.modes import builtin as builtin
from engine3d.modes import registry

BUILT_IN = frozenset(registry.revision())
"""The modes that the engine's sources define. A later one with the same name or function is not among them."""
