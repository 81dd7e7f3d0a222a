"""The kernels that prepare meshes and textures for drawing. `flatten` runs them, on many at once."""
