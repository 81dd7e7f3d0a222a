"""3D Studio's project files: a 3DS file's scene and keyframer, with the editor's settings around them."""

from engine3d_formats.dot_3ds.read_scene import read
from engine3d_formats.table import Format

FORMAT = Format("3D Studio project", read, animated=True)
