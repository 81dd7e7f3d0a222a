"""Flat regions that are bounded by loops, cut into triangles. The loops may nest, touch and cross."""

from collections.abc import Sequence

import numpy as np
import pyclipper
from mapbox_earcut import triangulate_float64

from engine3d.maths.arrays import Floats, box_around

_STEPS = 2.0**40  # Clipper works in whole numbers: so many across the region


def filled(loops: Sequence[Floats], *, nonzero: bool = False) -> Floats:
    """Return (t, 3, 2) counter-clockwise triangles for what (n, 2) loops enclose.

    That is what lies inside an odd number of them or, with `nonzero`, what they wind round, as in a font.
    """
    if not (loops := [loop for loop in loops if len(loop) > 2]):
        return np.empty((0, 3, 2))
    low, high = box_around(np.concatenate(loops))
    if not np.isfinite(extent := (high - low).max()):
        raise ValueError("a loop is not finite")
    step, clipper = extent / _STEPS or 1.0, pyclipper.Pyclipper()
    try:
        clipper.AddPaths(
            [np.rint((loop - low) / step).astype(np.int64).tolist() for loop in loops], pyclipper.PT_SUBJECT
        )
    except pyclipper.ClipperException:  # none has an area
        return np.empty((0, 3, 2))
    rule = pyclipper.PFT_NONZERO if nonzero else pyclipper.PFT_EVENODD
    outlines, triangles = list(clipper.Execute2(pyclipper.CT_UNION, rule, rule).Childs), [np.empty((0, 3, 2))]
    for outline in outlines:
        outlines += [island for hole in outline.Childs for island in hole.Childs]
        rings = [outline.Contour, *(hole.Contour for hole in outline.Childs)]
        corners, ends = np.concatenate(rings).astype(np.float64), np.cumsum(list(map(len, rings)), dtype=np.uint32)
        triangles.append(corners[triangulate_float64(corners, ends).reshape(-1, 3)])
    return np.asarray(np.concatenate(triangles) * step + low)
