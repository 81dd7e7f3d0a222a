"""Cutting meshes by a section's plane, and capping the cut.

`clipping` cuts single primitives. For a cap, `crossings` finds where faces meet the plane, `shells` and `solids` tell
which of those faces enclose anything, `loops` chains the pieces, `nesting` finds the holes, and `regions` fills the
rest. `caps` joins these steps; `cuts` takes them for a world, and `meshes` for a mesh.
"""
