"""Parts of scientific figures: values as colours, edges over shading, and a triad of axes."""

from engine3d.figures.coloring import colored
from engine3d.figures.triads import triad

__all__ = ["colored", "triad"]
