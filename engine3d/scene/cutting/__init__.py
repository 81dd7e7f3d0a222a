"""Cutting meshes by a section's plane, and capping the cut.

`clipping` cuts single primitives. For a cap, `crossings` finds where faces meet the plane, `shells` and `solids` tell
which of those faces enclose anything, `loops` chains the pieces, `nesting` finds the holes, `regions` fills the rest, and
`caps` joins these steps. `cuts` does so for a world, and `meshes` for a mesh.
"""
