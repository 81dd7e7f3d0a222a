"""Rays, and what they meet. Points are measured from the eye, along the world's axes."""

from engine3d.jit.memory import reference, span, struct
from engine3d.pipeline.layout.scene import SHAPE, SURFACE
from engine3d.pipeline.layout.trees import DEEPEST, PACK, SCENE_TREE, SHAPE_TREE

TRIPLE = "f4", 3
WALKERS = 64
"""How many rays a thread has under way."""

SEEN, STOPS_BOUNCES, STOPS_LIGHT = 1, 2, 4
"""Flags of an instance, of which a ray `needs` one."""
ONE_SIDED, HAS_ALPHA, IS_GLASS, IS_MEDIUM = (8 << bit for bit in range(4))
FACETED, PAINTED, TILTED, GLOW_VARIES, IS_FLAT = (128 << bit for bit in range(5))
"""The others. Solid glass `IS_MEDIUM`. What is `PAINTED` has a texture, a map, or colours at its points; what is
`TILTED` has a normal map; and what `IS_FLAT` lies in one plane, so it cannot see itself."""

FRONT = 1 << 32
"""What a face adds to its instance's priority if it is hit from the front."""
ABOVE_ALL, BELOW_ALL = 1 << 62, -1
"""Priorities that a ray has passed: with the first it meets the faces at its origin, and with the second none."""

INSTANCE = struct(  # a draw, as rays meet it
    flags="i4",
    root="i4",
    nodes=span(SHAPE_TREE.node),
    packs=span(PACK),
    origin=("f8", 3),
    tree_from_world=("f8", 9),
    rounding=("f8", 3),  # how far its faces may be off, along each axis of its tree
    priority="i8",  # of coincident faces, the highest is hit
    size="f8",
    world_from_shape=("f8", 9),
    shape=reference(SHAPE),
    surface=reference(SURFACE),
    key="i4",  # its surface's row, from 1
    first_emitter="i4",  # -1 if its faces are not among them
    handedness="f4",
)

SCENE = struct(  # the tree over the instances, which is made for each picture
    instances=span(INSTANCE),
    nodes=span(SCENE_TREE.node),
    root="i4",
    scale="f8",
    unit="f8",  # 1 over that
)

SPOT = struct(instance="i4", face="i4", second="f4", third="f4")  # the last two are the weights of those corners

RAY = struct(
    origin=("f8", 3),
    direction=TRIPLE,
    needs="i4",
    culls="i4",  # the flag of instances whose backs it passes
    in_order="i4",  # the flags of those that it must meet in order. Any other ends it, wherever that lies
    leaves=struct(instance="i4", face="i4"),  # what it cannot hit. -1 is no instance, or any face of a flat one
    far="f8",
    # Faces are met in order of distance and, where they coincide, of priority. This is how far it has got.
    passed="f8",
    passed_priority="i8",
    passed_tolerance="f8",
    # What it has hit, unless the instance is -1.
    spot=SPOT,
    flags="i4",  # of that instance
    normal=("f8", 3),  # by the winding, in the tree's space
    distance="f8",
    nearest="f8",  # of the faces that coincide there
    priority="i8",
    tolerance="f8",
    # The nearest back of a medium that it has met, which another face may hide by coinciding with it.
    exit=struct(distance="f8", key="i4"),
)

SLABS = struct(  # a ray in a tree's space, ready for its boxes. Distances are in the units of the scene's tree
    inverse=TRIPLE,  # of its direction
    far="f4",
    shift=TRIPLE,  # minus its start times that
    near="f4",
    sides=("i4", 3),  # where a node has those that it comes to first
)

_MOST_WAITING = (SCENE_TREE.branches + SHAPE_TREE.branches - 2) * (DEEPEST + 1)

WALKER = struct(  # a ray on its way through the trees
    in_scene=SLABS,
    in_shape=SLABS,
    waiting="i4",  # how many links are on its stack. The top one is its next step
    instance="i4",
    # The shear that makes it a point in that instance, the axes that this goes by, and what has got through.
    point=("f4", 2),
    slopes=("f4", 2),
    axes=("i4", 3),
    skipped_face="i4",
    candidates="i4",
    item="i4",  # which of its caller's it is, or -1
    start=("f8", 3),
    direction=("f8", 3),
    begin="f8",  # the distance along the ray at which that start lies
    ray=RAY,
    absorbing=struct(rate=TRIPLE, since="f4"),  # of a shadow ray: the media that it has entered, summed
    stack=(struct(link="i4", entry="f4"), _MOST_WAITING),  # each with where it enters that box
    spare=("i4", 26),  # up to an odd number of cache lines, so that walkers do not crowd a few of the cache's sets
)
