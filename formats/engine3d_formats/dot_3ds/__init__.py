"""3D Studio's .3ds files: meshes, materials, lights, cameras and the keyframer."""

from engine3d_formats.dot_3ds.read_scene import read
from engine3d_formats.dot_3ds.write_scene import write
from engine3d_formats.table import Format

FORMAT = Format("3DS", read, write, animated=True)
