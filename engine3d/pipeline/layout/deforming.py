"""What the deforming kernel works on. Points are measured from their mesh's centre, before and after."""

from engine3d.jit.memory import span, struct
from engine3d.pipeline.layout.tasks import TASKS

WIDTHS = {"points": 3, "normals": 3, "tangents": 4}
"""The arrays that are deformed, and the numbers in a row of each. A morph's offsets always have three."""

POINTS_AT_ONCE = 2048
"""How many a task has: they stay in the cache from one morph to the next."""

ARRAYS = struct(**dict.fromkeys(WIDTHS, span("f4")))  # one that is absent is empty

JOINT = struct(columns=("f4", 16), normal_columns=("f4", 12))  # of its two matrices, each padded to four numbers

CHARACTER = struct(  # an object with a rig
    at_rest=ARRAYS,
    morphs=span(ARRAYS),
    joints=span("i4"),  # empty without a skin
    joint_weights=span("f4"),
    influences="i8",  # how many of those each point has
    point_count="i8",
    first_joint="i8",  # of the job's
    first_weight="i8",
    posed=ARRAYS,
)

DEFORMING_JOB = struct(
    tasks=TASKS,
    characters=span(CHARACTER),
    task_starts=span("i8"),  # each character's first task
    palettes=span("f8"),  # as in a `Stance`
    joints=span(JOINT),  # made from those
    weights=span("f8"),
)
