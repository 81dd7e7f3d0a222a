"""What the kernel that measures a cloud works on."""

from engine3d.jit.memory import span, struct
from engine3d.pipeline.layout.scene import SHAPE
from engine3d.pipeline.layout.tasks import TASKS

MEASURED_AT_ONCE = 64
"""How many clusters a task has."""

NEIGHBOURHOOD = struct(  # of a typical point of a cluster
    spacing="f4",  # the side of the square that it would have to itself on a surface
    flatness="f4",  # 1 on a plane, about a half in a volume, and 0 on a line
)

CLOUD_JOB = struct(
    shape=span(SHAPE),
    neighbourhoods=span(NEIGHBOURHOOD),
    step="i8",  # from one cluster that is measured to the next
    stride="i8",  # one point in so many counts as a neighbour, so that they reach further
    gives_normals="i8",
    tasks=TASKS,
)
