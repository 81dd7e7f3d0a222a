"""The kernels that work out where light is blocked. `passes` draws the maps that they read."""
