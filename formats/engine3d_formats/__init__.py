"""Model files. Each format is one module or package here, named `dot_` and its suffix."""

from engine3d_formats.files import load, save
from engine3d_formats.limits import Limits
from engine3d_formats.report import Report
from engine3d_formats.table import Format, format_for, suffixes, written_suffixes

__all__ = ["Format", "Limits", "Report", "format_for", "load", "save", "suffixes", "written_suffixes"]
