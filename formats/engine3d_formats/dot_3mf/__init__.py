"""3MF, the format of 3D printers: a zip archive of XML, with the materials and production extensions."""

from engine3d_formats.dot_3mf.reading import read
from engine3d_formats.table import Format

FORMAT = Format("3MF", read)
