"""3DT, the engine's own format, which holds everything in a world. docs/3dt.md is its specification."""

from engine3d_formats.dot_3dt.reading import read
from engine3d_formats.dot_3dt.writing import write
from engine3d_formats.table import Format

FORMAT = Format("3DT", read, write, animated=True, plots=False)
