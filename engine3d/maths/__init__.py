"""Vectors, rotations and transforms, on arrays of any leading shape."""
