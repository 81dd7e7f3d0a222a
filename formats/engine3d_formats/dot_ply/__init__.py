"""Stanford PLY: one mesh or point cloud, Z up. Text and binary are read, and binary is written."""

from engine3d_formats.dot_ply.reading import read
from engine3d_formats.dot_ply.writing import write
from engine3d_formats.table import Format

FORMAT = Format("PLY", read, write)
