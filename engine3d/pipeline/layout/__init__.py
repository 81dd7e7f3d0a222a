"""All that Python and the compiled stages share. Each struct is declared once, for both sides.

Screen positions are in samples, with sample centres at whole numbers. The depth buffer holds *inverse depth*, which is
linear on the screen and grows towards the eye: 1 / depth in perspective, so there is no far plane, and -depth if
orthographic.
"""

TILE_BITS = 6
TILE_SIDE = 1 << TILE_BITS
TILE_AREA = TILE_SIDE * TILE_SIDE
CLUSTER_BITS = 6
CLUSTER_FACES = 1 << CLUSTER_BITS
SHADED_AT_ONCE = 16
"""The lanes of a mode's pixel stage, and of the kernels that it calls."""
SUBPIXEL_BITS = 8
SUBPIXELS = 1 << SUBPIXEL_BITS
GUARD_BAND = 8192
"""Corners are rasterised only within this many samples of the tile, so that edge functions fit 32 bits."""

FACES, SEGMENTS, DOTS, BALLS, CREASES, OUTLINES = range(6)
"""Primitives. A segment is stored as the corners (a, b, a), and a dot or a ball as (a, a, a). The last two are winged
edges, and have four: the ends, and the third corner of the face on either side."""

Z_SORTED, OPAQUE, CUT_OUT, LINES, BLENDED = range(5)
"""Render queues, in the order that they are rasterised. LINES has the opaque segments, dots and balls."""
