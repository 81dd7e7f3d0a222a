"""A frame's way from a world to pixels: `flatten`, `binning`, `raster`, `shade`. `job` runs the kernels."""
