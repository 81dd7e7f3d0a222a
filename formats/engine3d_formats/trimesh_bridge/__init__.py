"""Worlds to and from trimesh's objects in memory."""

from engine3d_formats.trimesh_bridge.exporting import to_trimesh
from engine3d_formats.trimesh_bridge.importing import from_trimesh

__all__ = ["from_trimesh", "to_trimesh"]
