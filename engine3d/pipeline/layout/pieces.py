"""What the kernels that prepare shapes work on."""

from engine3d.jit.memory import span, struct
from engine3d.pipeline.layout import CLUSTER_FACES
from engine3d.pipeline.layout.scene import ATTRIBUTES, SHAPE
from engine3d.pipeline.layout.tasks import TASKS

RUNS = (CLUSTER_FACES, 2 * CLUSTER_FACES, *(CLUSTER_FACES << 2 * level for level in range(1, 14)))
"""Clustering sorts runs of these lengths, level by level from the longest, so that each falls into runs of the next."""

CACHED_LEVEL = RUNS.index(4096)
"""An even level. From here down, one thread takes a run through all the levels, in memory of its own."""

CLUSTERS_AT_ONCE = 64
"""How many a task of making vertices has."""

PIECE = struct(  # some primitives of a mesh, on their way to being a shape
    # What is given.
    primitives=span("i4"),
    corner_count="i8",  # of each: 3 or 4
    sources=span("i4"),  # the mesh's point for each that those name; empty if they name the mesh's own
    attributes=struct(**dict.fromkeys(ATTRIBUTES, span("f4"))),  # the mesh's; normals go by the corners' points
    double_positions=span("f8"),  # in place of the float32 ones
    origin=("f8", 3),
    has_sides="i4",
    has_balls="i4",
    # The survey's.
    measures_box="i4",
    box=("f8", 6),  # of the whole mesh: its lowest corner, then its highest
    close_up="f8",
    # Clustering's.
    is_new="i8",  # else it has its topology already
    level="i8",  # of the first of the `RUNS` that holds it whole; 0 to keep its order
    first_centre="i8",
    vertex_starts=span("i4"),  # where each cluster's vertices begin, and where the last one's end
    vertex_count="i8",
    # What is made.
    shape=SHAPE,
    stored_shape=span(SHAPE),
)

SUMMARY = struct(low=("f4", 3), high=("f4", 3), spread="f8")  # a task's box, and its clusters' squared sizes

PREPARATION = struct(
    pieces=span(PIECE),
    task_starts=span("i8"),  # each piece's first task
    tasks=TASKS,
    # Clustering's. A task is a run at the `highest` level, which it takes down to the `lowest`; 0 makes the clusters.
    # With no level between those, it finds the centres.
    runs=span("i8"),
    even_centres=span("f4"),  # x, y, z and number of each primitive, as they are before an even level
    odd_centres=span("f4"),
    highest="i8",
    lowest="i8",
    # The vertices'.
    summaries=span(SUMMARY),
)
