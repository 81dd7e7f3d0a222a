"""AutoCAD's DXF, through ezdxf: text and binary, R12 to 2018."""

from engine3d_formats.dot_dxf.reading import read
from engine3d_formats.dot_dxf.writing import write
from engine3d_formats.table import Format

FORMAT = Format("DXF", read, write, plots=False)
