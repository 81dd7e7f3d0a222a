"""What the normals kernel works on. Corner 3f + k is the k-th of face f, and starts side 3f + k.

A *group* is some corners that are smoothed together. A *direction* is a face's unit normal, or a group's weighted mean
of those. A *pick* is `direction << 1 | parity`, where parity 1 takes the opposite.
"""

from engine3d.jit.memory import span, struct
from engine3d.pipeline.layout.tasks import TASKS

WELD, FACES, PAIR, JOIN, GROUP, MEANS, SPLIT, POINTS = range(8)
"""The steps, in order. A mesh at rest takes them all; a deformed one only `FACES`, `MEANS` and `POINTS`."""
SERIAL_STEPS = (WELD, PAIR, GROUP, SPLIT)
"""Those in which one thread takes a whole mesh."""

SMOOTHING = struct(  # one mesh
    singles=span("f4"),  # its points are in one of these two
    doubles=span("f8"),
    faces=span("i4"),
    given=span("f4"),  # its unit normals at rest, if it has any
    least_cosine="f8",
    point_count="i8",  # grows as points are split
    face_count="i8",
    group_count="i8",
    key_step="i8",  # 2³² over the number of points: spreads the edges' keys over the hash table
    # Decided at rest:
    members=span("i4"),  # the corners, group by group
    starts=span("i4"),  # by group: its first member
    weights=span("f4"),  # by corner; at first, its angle
    picks=span("i4"),  # by split point; -1 if no face uses it
    tilts=span("f4"),  # by point: how its given normal differs from its pick, in its anchor's tangent frame
    split_faces=span("i4"),
    sources=span("i4"),  # by split point
    # Made for each pose:
    directions=span("f4"),  # four numbers for each face, then for each group
    normals=span("f4"),  # by split point
    # Scratch, at rest:
    samples=span("f8"),
    keys=span("i8"),  # by point, then by side
    table=span("i4"),  # a hash table of those
    earlier=span("i4"),  # by point, then by side: the last one before it with the same key, or -1
    places=span("i4"),  # by point: the first that is welded to it
    areas=span("f8"),  # by face: doubled; 0 if it is degenerate
    links=span("i4"),  # a union-find forest of the corners, then of the faces; at last, each corner's pick
    marks=span("i4"),  # two for each point
)

PART = struct(mesh="i8", number="i8", count="i8")  # a task: one of `count` equal shares of a mesh

NORMALS_JOB = struct(tasks=TASKS, meshes=span(SMOOTHING), parts=span(PART), steps="i8", at_rest="i8")
