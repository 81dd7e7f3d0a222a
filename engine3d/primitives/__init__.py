"""Ready-made meshes. The solids have normals and UVs, are centred on the origin with Z up, and by default fit in ±1."""

from engine3d.primitives.solids import cone, cube, cylinder, grid, plane, sphere, surface, torus
from engine3d.primitives.sweeps import arrows, tube

__all__ = ["arrows", "cone", "cube", "cylinder", "grid", "plane", "sphere", "surface", "torus", "tube"]
