"""COLLADA 1.4 and 1.5, in which robots' descriptions and SketchUp keep their meshes."""

from engine3d_formats.dot_dae.reading import read
from engine3d_formats.table import Format

FORMAT = Format("COLLADA", read)
