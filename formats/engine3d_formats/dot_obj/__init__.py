"""Wavefront OBJ with its MTL materials. The file is Y up."""

from engine3d_formats.dot_obj.reading import read
from engine3d_formats.dot_obj.writing import write
from engine3d_formats.table import Format

FORMAT = Format("OBJ", read, write)
