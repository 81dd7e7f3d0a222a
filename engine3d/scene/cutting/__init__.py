"""Cutting meshes by a section's plane, and capping the cut. Each step takes all the objects at once.

`rims` finds the segments in which faces cross the plane, `shells` and `solids` tell which of those enclose anything,
`loops` chains them, and `nesting` tells outlines from holes. `caps` joins these steps. `meshes` is `Section.cut`.
"""
