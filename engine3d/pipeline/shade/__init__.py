"""Stage 4: deferred shading. For each surface in a layer, a program runs over its visible faces, then its samples."""
