"""Bounding volume hierarchies, four wide, and what the kernels that build them work on.

A tree's coordinates are scaled by a power of two to lie within ±1, so float32 has room for their products at any size.
A *link* is the index of a node, an instance or a pack, above some bits that say which.
"""

from engine3d.jit.memory import reference, span, struct
from engine3d.pipeline.layout.scene import SHAPE
from engine3d.pipeline.layout.tasks import TASKS

BRANCHES = 4
"""How many children a node has, and how many faces a leaf. They are tested side by side, in as many lanes."""
DEEPEST = 72
SCENE_NODE, SHAPE_NODE, INSTANCE_LEAF, PACK_LEAF, END = range(5)
"""The kinds of link. Those within a shape have the bit of `SHAPE_NODE`."""
KIND_BITS = 3
PADDING = 2.0**-20
"""What a box is grown by, as a share of its coordinates. It covers the rounding of a ray to float32."""
MARK = 1 << 30
"""It is set in an item's number, which then reads as a float that does not slow the processor down."""
FACES_AT_ONCE, LEAVES_AT_ONCE = 8192, 1024

BOX = struct(low=("f4", 3), number="i4", high=("f4", 3), spare="f4")  # round an item

NODE = struct(
    bounds=("f4", 6 * BRANCHES),  # the children's low x and high x, then y and z. A missing one's are inside out
    links=("i4", BRANCHES),
    spare=("i4", BRANCHES),
)

PACK = struct(  # the faces of a leaf
    corners=("f4", 9 * BRANCHES),  # corner by corner, and axis by axis
    slack=("f4", BRANCHES),  # more than float32 can get their edge functions wrong by
    faces=("i4", BRANCHES),
    spare=("i4", BRANCHES),
)

RANGE = struct(  # boxes that are to become one subtree
    bounds=("f4", 16),  # in fours: the low and the high corner round them, and round their doubled centres
    first="i8",
    end="i8",
    slot="i8",  # of its link, counted over the links of all nodes
    depth="i8",
)

TREE_JOB = struct(
    tasks=TASKS,
    boxes=span("f4"),  # `BOX`es
    ranges=span(RANGE),  # one for each task
    put_off=span(RANGE),  # those that are large enough to share out in another round
    least_put_off="i8",
    nodes=span(NODE),
    leaves=span("i4"),  # the numbers of each pack's faces, padded with -1; empty for a tree of instances
    leaf_size="i8",
    counts=struct(put_off=("i8", 1), nodes=("i8", 1), leaves=("i8", 1)),
)

FACES_JOB = struct(  # the faces of some shapes, numbered end to end
    tasks=TASKS,
    shapes=span(struct(shape=reference(SHAPE), scale="f8")),
    starts=span("i8"),  # from 0 to the total
    boxes=span(BOX),
    leaves=span("i4"),
    packs=span(PACK),
)
