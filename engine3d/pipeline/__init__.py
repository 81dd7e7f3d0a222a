"""A frame's way from a world to pixels: `flatten`, `binning`, `raster`, `shade`. `frame` drives it."""
