"""Bounding volume hierarchies, and what the kernels that build them work on.

A tree's coordinates are scaled by a power of two to lie within ±1, so float32 has room for their products at any size.
A *link* is the index of a node, an instance or a pack, above some bits that say which.
"""

from typing import Any

import numpy as np

from engine3d.jit.memory import reference, span, struct
from engine3d.pipeline.layout.scene import SHAPE
from engine3d.pipeline.layout.tasks import TASKS

PACKED = 4
"""How many faces a leaf has. Like a node's children, they are tested side by side."""
DEEPEST = 72
SCENE_NODE, SHAPE_NODE, INSTANCE_LEAF, PACK_LEAF, END = range(5)
"""The kinds of link. Those within a shape have the bit of `SHAPE_NODE`."""
KIND_BITS = 3
KIND_MASK = (1 << KIND_BITS) - 1
PADDING = 2.0**-20
"""What a box is grown by, as a share of its coordinates. It covers the rounding of a ray to float32."""
MARK = 1 << 30
"""It is set in an item's number, which then reads as a float that does not slow the processor down."""
FACES_AT_ONCE, LEAVES_AT_ONCE = 8192, 1024
LEAST_PUT_OFF = 16384  # boxes

BOX = struct(low=("f4", 3), number="i4", high=("f4", 3), spare="f4")  # round an item

PACK = struct(  # the faces of a leaf
    corners=("f4", 9 * PACKED),  # corner by corner, and axis by axis
    slack=("f4", PACKED),  # more than float32 can get their edge functions wrong by
    faces=("i4", PACKED),
    spare=("i4", PACKED),
)

RANGE = struct(  # boxes that are to become one subtree
    bounds=("f4", 16),  # in fours: the low and the high corner round them, and round their doubled centres
    first="i8",
    end="i8",
    slot="i8",  # of its link, counted over the links of all nodes
    depth="i8",
)


class TreeKind:
    """The tree over a scene's instances, or one over a shape's faces."""

    def __init__(self, name: str, branches: int, leaf_size: int, node_link: int) -> None:
        self.kernel, self.branches, self.leaf_size, self.node_link = f"{name} tree", branches, leaf_size, node_link
        self.node: np.dtype[Any] = struct(
            bounds=("f4", 6 * branches),  # the children's low x and high x, then y and z. A missing one is inside out
            links=("i4", branches),
            spare=("i4", branches),
        )
        self.job = struct(
            tasks=TASKS,
            boxes=span("f4"),  # `BOX`es
            ranges=span(RANGE),  # one for each task
            put_off=span(RANGE),  # those that are large enough to share out in another round
            nodes=span(self.node),
            leaves=span("i4"),  # the numbers of each pack's faces, padded with -1
            counts=struct(put_off=("i8", 1), nodes=("i8", 1), leaves=("i8", 1)),
        )


# Wider nodes take fewer steps in a scene, whose boxes overlap; in a shape, the memory that they take costs more.
SCENE_TREE, SHAPE_TREE = TreeKind("scene", 8, 1, SCENE_NODE), TreeKind("shape", 4, PACKED, SHAPE_NODE)

FACES_JOB = struct(  # the faces of some shapes, numbered end to end
    tasks=TASKS,
    shapes=span(struct(shape=reference(SHAPE), scale="f8")),
    starts=span("i8"),  # from 0 to the total
    boxes=span(BOX),
    leaves=span("i4"),
    packs=span(PACK),
)
